"""Finding what somebody has changed directly in `items.jsonl`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from earmark.benchmark.decisions.corrections import Correction, with_corrections
from earmark.benchmark.item import Item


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


def find_hand_edits(
    uncorrected: Sequence[Item], stored: Sequence[Item], corrections: Sequence[Correction]
) -> Iterator[HandEdit]:
    """Compares each stored item with its uncorrected form plus the corrections that it lists."""
    by_id = {correction.id: correction for correction in corrections}
    unmatched = defaultdict(list)
    for position, item in enumerate(uncorrected):
        unmatched[item.id].append(position)

    def as_written(position: int, item: Item) -> Item:
        listed = [by_id[id_] for id_ in item.corrections or () if id_ in by_id]
        return with_corrections([uncorrected[position]], listed)[0]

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
    dropped = {correction.item for correction in corrections if correction.drop}
    for id_, positions in unmatched.items():
        for position in () if id_ in dropped else positions:
            yield HandEdit(
                with_corrections([uncorrected[position]], corrections)[0], None, position
            )
