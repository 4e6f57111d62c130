"""Finding what somebody has changed directly in `items.jsonl`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import Correction, corrected
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, listing


@dataclass(frozen=True)
class HandEdit:
    #: The item as Earmark wrote it. It is None for an added line.
    before: Item | None
    #: The item as the file has it now. It is None for a deleted line.
    after: Item | None
    #: The position of `before` among the uncorrected items.
    position: int | None = None

    @property
    def id(self) -> str:
        return next(item.id for item in (self.after, self.before) if item)

    @property
    def fields(self) -> list[str]:
        if not (self.before and self.after):
            return []
        return [name for name, value in self.after if value != getattr(self.before, name)]

    @property
    def summary(self) -> str:
        if not self.fields:
            return "added by hand" if self.after else "deleted by hand"
        return f"{', '.join(self.fields)} changed by hand"

    def __str__(self) -> str:
        return f"{self.id}: {self.summary}"


def refuse_hand_edits(root: Path, edits: Sequence[HandEdit]) -> None:
    """Stop while `items.jsonl` has changes that no correction records."""
    if edits:
        headline = f"{root / 'items.jsonl'} was edited by hand, so nothing was written"
        raise InputError(
            listing(headline, [*map(str, edits)], most=10)
            + f"\nTo keep these changes, run: earmark fix {root} --adopt"
            + f"\nTo take them back, run: earmark fix {root} --discard"
        )


def with_hand_edits(live: Mapping[int, Item], edits: Sequence[HandEdit]) -> list[Item]:
    instead = {edit.position: edit.after for edit in edits if edit.before}
    items = [instead.get(position, item) for position, item in live.items()]
    return [*filter(None, [*items, *(edit.after for edit in edits if not edit.before)])]


def find_hand_edits(stored: Sequence[Item], decisions: Decisions[Item]) -> Iterator[HandEdit]:
    """Compares each stored item with its source plus the corrections that it lists.

    Git may have changed the log since the file was written, and that is no hand edit.
    """
    by_id = {correction.id: correction for correction in decisions.log}
    unmatched = defaultdict(list)
    for position, item in enumerate(decisions.sources):
        unmatched[item.id].append(position)

    def as_written(position: int, item: Item) -> Item:
        if (current := decisions.corrected[position]).corrections == item.corrections:
            return current
        return _with_listed(decisions.sources[position], item.corrections or (), by_id)

    differing = []
    for item in stored:  # exact matches go first, because published metadata may repeat an id
        same = [each for each in unmatched[item.id] if as_written(each, item) == item]
        if same:
            unmatched[item.id].remove(same[0])
        else:
            differing.append(item)
    for item in differing:
        if unmatched[item.id]:
            position = unmatched[item.id].pop(0)
            yield HandEdit(as_written(position, item), item, position)
        else:
            yield HandEdit(None, item)
    once_dropped = {correction.item for correction in decisions.log if correction.drop}
    deleted = (n for id_ in unmatched.keys() - once_dropped for n in unmatched[id_])
    yield from (
        HandEdit(decisions.live[n], None, n) for n in sorted(deleted) if n in decisions.live
    )


def _with_listed(item: Item, ids: Sequence[str], by_id: Mapping[str, Correction]) -> Item:
    for id_ in ids:
        if id_ in by_id and id_ not in (item.corrections or ()):
            item = corrected(item, by_id[id_], by_id[id_].edit.values)
    return item
