"""Corrections, kept apart from the generated items so that a rebuild or a new import keeps them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from earmark.benchmark.item import ItemOf, Tag
from earmark.benchmark.rubrics.rubric import Rubric
from earmark.core.digests import digest_of
from earmark.core.records import Record
from earmark.core.storage.jsonl import Log

ItemT = TypeVar("ItemT", bound=ItemOf[Any])
Recut = Callable[[ItemT, Sequence[Sequence[float]]], ItemT]

REVIEW_FOLDER = "review"
ID_LENGTH = 10


class Edit(Record):
    """The fields that a correction changes. None leaves a field as it is."""

    question: str | None = None
    choices: tuple[str, ...] | None = None
    answer: str | None = None
    thinking: str | None = None
    cue: tuple[str, ...] | None = None
    rubrics: tuple[Rubric, ...] | None = None
    #: The start and end of each part of a temporal item, within its uncut clip.
    parts_s: tuple[tuple[float, float], ...] | None = None
    split: str | None = None
    #: Only the tags that change. A value of None removes the tag.
    tags: dict[str, Tag | None] | None = None

    @property
    def texts(self) -> dict[str, Any]:
        """The fields of the item that are replaced as a whole."""
        skipped = ("parts_s", "tags")
        return {name: value for name, value in self if value is not None and name not in skipped}

    @property
    def field_names(self) -> list[str]:
        """What it changes, as a person would name it."""
        return [*self.texts, *(self.tags or ()), *(["cuts"] if self.parts_s else [])]

    def overlaps(self, other: "Edit") -> bool:
        return not _touched(self).isdisjoint(_touched(other))


class Correction(Record):
    """A line of `review/corrections.jsonl`. It edits an item, drops it, or undoes another line."""

    #: Review writes version 1, and `earmark fix` version 2.
    format_version: Literal[1, 2] = 1
    #: For a correction from review, this is the id of the verdict that made it.
    id: str
    item: str
    #: The digest of the version of the item that its author saw.
    base_digest: str
    edit: Edit = Edit()
    drop: Literal[True] | None = None
    #: The id of the correction that this line takes back.
    undoes: str | None = None
    #: The earlier ids of this correction, from when it applied to other versions of the item.
    replaces: tuple[str, ...] | None = None
    #: The model that made it, if no person did. Its fields are then marked as drafted.
    model: str | None = None
    author: str | None = None
    created_at: str | None = None
    reason: str | None = None

    @property
    def summary(self) -> str:
        return "drop" if self.drop else ", ".join(self.edit.field_names)


def corrections_log(benchmark_root: Path) -> Log[Correction]:
    return Log(benchmark_root / REVIEW_FOLDER / "corrections.jsonl", Correction)


def in_force(corrections: Iterable[Correction]) -> list[Correction]:
    """Those that were not undone, each once. A merge in git may have repeated a line."""
    by_id = {correction.id: correction for correction in corrections}
    undone = {correction.undoes for correction in by_id.values()}
    return [each for each in by_id.values() if not each.undoes and each.id not in undone]


def with_corrections(
    items: Iterable[ItemT], corrections: Iterable[Correction], recut: Recut[ItemT] | None = None
) -> list[ItemT]:
    """Apply each edit that matches its item. Without `recut`, moved cuts stay pending.

    Dropped items are still among the result. `without_dropped` removes them.
    """
    of_item = defaultdict(list)
    for correction in in_force(corrections):
        if not correction.drop:
            of_item[correction.item].append(correction)
    return [
        _corrected(item, of_item[item.id], recut) if item.id in of_item else item for item in items
    ]


def without_dropped(items: Sequence[ItemT], corrections: Iterable[Correction]) -> list[ItemT]:
    """An item stays dropped even if it changes later.

    Published metadata may repeat an id. Then the digest says which of those items was dropped.
    """
    dropped: set[int] = set()
    drops = [correction for correction in in_force(corrections) if correction.drop]
    positions_of = defaultdict(list)
    for position, item in enumerate(items if drops else ()):
        positions_of[item.id].append(position)
    for drop in drops:
        positions = positions_of[drop.item]
        exact = [each for each in positions if items[each].digest == drop.base_digest]
        dropped.update(exact[-1:] or positions)
    return [item for position, item in enumerate(items) if position not in dropped]


def not_applied(items: Iterable[ItemOf[Any]], corrections: Iterable[Correction]) -> dict[str, str]:
    """By their ids, why some corrections have no effect on these corrected items."""
    corrections = in_force(corrections)
    dropped = {correction.item for correction in corrections if correction.drop}
    versions = defaultdict(list)
    for item in items:
        versions[item.id].append(item)
    reasons = {}
    for correction in (each for each in corrections if each.item not in dropped):
        if not versions[correction.item]:
            reasons[correction.id] = "the item is not in this build"
        elif not any(
            correction.id in (item.corrections or ()) or correction.base_digest == item.digest
            for item in versions[correction.item]
        ):
            reasons[correction.id] = "the item has changed since then"
    return reasons


def lapsed(items: Iterable[ItemOf[Any]], corrections: Sequence[Correction]) -> list[str]:
    """A sentence for each correction that no longer applies to these corrected items."""
    reasons = not_applied(items, corrections)
    return [
        f"the correction of {each.item} ({each.summary}) no longer applies: {reasons[each.id]}"
        for each in in_force(corrections)
        if each.id in reasons
    ]


def rebased(item: ItemOf[Any], chain: Iterable[Correction]) -> list[Correction]:
    """Log lines that replace a chain of corrections by equal ones for this version of the item."""
    lines = []
    for old in chain:
        if old.base_digest != item.digest:
            new_id = digest_of([old.id, item.digest])[:ID_LENGTH]
            moved = old.replace(
                format_version=2,
                id=new_id,
                base_digest=item.digest,
                replaces=(*(old.replaces or ()), old.id),
            )
            lines += [undoing(old, reason=f"replaced by {new_id}"), moved]
        item = edited(item, old.edit)
    return lines


def undoing(correction: Correction, **signature: str | None) -> Correction:
    """The line that takes a correction back. Two people who undo it write the same id."""
    return Correction(
        format_version=2,
        id=digest_of(["undo", correction.id])[:ID_LENGTH],
        item=correction.item,
        base_digest=correction.base_digest,
        undoes=correction.id,
        **signature,
    )


def edited(item: ItemT, edit: Edit) -> ItemT:
    """The item with the edit's texts, split and tags."""
    tags = {**item.tags, **(edit.tags or {})}
    return item.replace(**edit.texts, tags={k: v for k, v in tags.items() if v is not None})


def _corrected(item: ItemT, corrections: list[Correction], recut: Recut[ItemT] | None) -> ItemT:
    pending = [each for each in corrections if each.id not in (item.corrections or ())]
    # For each version that the item has had, the fields that were corrected after it.
    changed_since: dict[str, set[str]] = {item.digest: set()}
    while correction := next((c for c in pending if _fits(c, item, changed_since)), None):
        pending.remove(correction)
        if parts_s := correction.edit.parts_s:
            if recut is None:
                break
            item = recut(item, parts_s)
        item = edited(item, correction.edit)
        item = item.replace(corrections=(*(item.corrections or ()), correction.id))
        if correction.model:
            marks = dict.fromkeys(correction.edit.texts, correction.model)
            item = item.replace(drafted=(item.drafted or {}) | marks)
        for fields in changed_since.values():
            fields |= _touched(correction.edit)
        changed_since[item.digest] = set()
    return item


def _fits(correction: Correction, item: ItemOf[Any], changed_since: dict[str, set[str]]) -> bool:
    """Two people may each fix another field of one version, for example on two git branches.

    A reviewer vouches for the whole item, so a correction from review needs the exact version.
    """
    if correction.base_digest == item.digest:
        return True
    changed = changed_since.get(correction.base_digest)
    is_from_fix = correction.format_version > 1
    return is_from_fix and changed is not None and changed.isdisjoint(_touched(correction.edit))


def _touched(edit: Edit) -> set[str]:
    """The options and the answer count as one field, because each depends on the other."""
    return {"answer" if name == "choices" else name for name in edit.field_names}
