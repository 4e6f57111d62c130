"""The splits of a whole benchmark. No group and no recording is in two of them.

A *tie* is the digest of a group or of a source file. Items that have a tie in common, directly or
through other items, go to the same split.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from earmark.audio.edits import Span
from earmark.benchmark.planned import PlannedItem, group_digest
from earmark.builders.splits.stratifying import Cluster, Stratum, stratified
from earmark.core.digests import digest_of, seeded_rank
from earmark.core.errors import counted

if TYPE_CHECKING:
    from earmark.builders.pieces import Piece

_MOST_NAMED = 5


class _Member(NamedTuple):
    ties: Sequence[str]
    sizes: Cluster


class Splitter:
    """Collects the items of all tasks, and divides them as late as possible."""

    def __init__(self, shares: Mapping[str, float] | None = None, seed: int = 0) -> None:
        self.shares = shares or {"test": 1.0}
        self._seed = seed
        self._members: dict[str, _Member] = {}
        self._split_of_tie: dict[str, str] = {}
        self._split_of_item: dict[str, str] = {}
        #: The split and the `_sources_digest` of each item of the last build.
        self._previous: dict[str, tuple[str, str]] = {}

    @property
    def divides(self) -> bool:
        return len(self.shares) > 1

    def keep(self, previous: Iterable[PlannedItem], ties_by_recording: bool) -> None:
        """Let the items of the last build, and whatever is tied to them, stay in their splits."""
        for item in previous:
            self._previous[item.id] = item.split, _sources_digest(item)
            for tie in _ties_of(item, ties_by_recording):
                self._split_of_tie.setdefault(tie, item.split)

    def add(self, items: Sequence[PlannedItem], ties_by_recording: bool) -> None:
        """Add the items of one entry of the manifest."""
        if not self.divides:
            return
        classes = _answer_classes(items)
        for item in items:
            split, sources_digest = self._previous.get(item.id, ("", ""))
            if split and sources_digest == _sources_digest(item):
                self._split_of_item[item.id] = split
            strata = {(item.task, None), (item.task, item.answer)} & classes
            ties = _ties_of(item, ties_by_recording)
            self._members[item.id] = _Member(ties, dict.fromkeys(sorted(strata, key=str), 1))

    def sides(self, pieces: Sequence["Piece"]) -> dict[str, str]:
        """For a task that combines recordings: which of them may share an item.

        Returns a name for each piece's `key`. Combine only pieces that have the same name. It is
        the name of their split, or "" if the pieces are tied to nothing and may go anywhere.
        """
        ties = [_ties_of_piece(piece) for piece in pieces] if self.divides else []
        uses = Counter(tie for each in ties for tie in each)
        known = {tie for member in self._members.values() for tie in member.ties}
        if all(n == 1 and t not in known and t not in self._split_of_tie for t, n in uses.items()):
            return {piece.key: "" for piece in pieces}
        self._settle()
        members = [
            _Member(each, {("", piece.recording.label or ""): piece.span.shape.duration_s})
            for piece, each in zip(pieces, ties, strict=True)
        ]
        splits = self._divided(members, {})
        return {piece.key: split for piece, split in zip(pieces, splits, strict=True)}

    def splits_of(self, ids: Iterable[str]) -> dict[str, str]:
        """Return the split of each item, by its id."""
        self._settle()
        only = next(iter(self.shares))
        return {id_: self._split_of_item[id_] if self.divides else only for id_ in ids}

    def notes(self, splits: Mapping[str, str]) -> Iterator[str]:
        """Say where the finished items could not be divided as the manifest asks."""
        if not self.divides:
            return
        found: dict[str, set[Stratum]] = {split: set() for split in self.shares}
        splits_of_tie: dict[str, set[str]] = defaultdict(set)
        for id_, split in splits.items():
            found[split].update(self._members[id_].sizes)
            for tie in self._members[id_].ties:
                splits_of_tie[tie].add(split)
        strata = set[Stratum]().union(*found.values())
        for split, present in found.items():
            yield from _gaps(split, present, strata)
        if shared := sum(len(splits) > 1 for splits in splits_of_tie.values()):
            what = counted(shared, "recording or group", "recordings or groups")
            yield (
                f"several splits share {what}, because the items of the last build stay in their "
                "splits. `--replan` separates them"
            )

    def _settle(self) -> None:
        """Give a split to every item that has none yet."""
        ids = list(self._members)
        decided = {n: self._split_of_item[i] for n, i in enumerate(ids) if i in self._split_of_item}
        if len(decided) < len(ids):
            splits = self._divided(list(self._members.values()), decided)
            self._split_of_item |= dict(zip(ids, splits, strict=True))

    def _divided(self, members: Sequence[_Member], decided: Mapping[int, str]) -> list[str]:
        """Return each member's split, and remember it for the member's ties."""
        clusters = _clusters(members, [n for n in range(len(members)) if n not in decided])
        clusters.sort(key=lambda numbers: seeded_rank(self._seed, members[numbers[0]].ties[0]))
        fixed = {}
        for place, numbers in enumerate(clusters):
            ties = (tie for number in numbers for tie in members[number].ties)
            for split, _ in Counter(filter(None, map(self._split_of_tie.get, ties))).most_common(1):
                fixed[place] = split
        fixed |= dict(enumerate(decided.values(), len(clusters)))
        clusters += [[number] for number in decided]
        sizes = [_summed(members[number].sizes for number in numbers) for numbers in clusters]
        split_of = {}
        for numbers, split in zip(clusters, stratified(sizes, fixed, self.shares), strict=True):
            for number in numbers:
                split_of[number] = split
                for tie in members[number].ties:
                    self._split_of_tie.setdefault(tie, split)
        return [split_of[number] for number in range(len(members))]


def _ties_of(item: PlannedItem, by_recording: bool) -> list[str]:
    spans = (span for clip in item.clips for span in clip.recipe.find(Span) if by_recording)
    groups = (group_digest(item.group), *item.source_groups)
    return list(dict.fromkeys([*groups, *(span.digest for span in spans)]))


def _sources_digest(item: PlannedItem) -> str:
    """An item that got another group or other recordings follows them to their split."""
    return digest_of([item.group, sorted(item.files)])


def _ties_of_piece(piece: "Piece") -> list[str]:
    group = piece.recording.group
    return [group_digest(group), piece.span.digest] if group else [piece.span.digest]


def _answer_classes(items: Sequence[PlannedItem]) -> set[Stratum]:
    """Each whole task, and its answers if they repeat as the labels of a classification do."""
    sizes = Counter(item.task for item in items)
    answers = {(item.task, item.answer) for item in items if item.kind == "choice"}
    kinds = Counter(task for task, _ in answers)
    repeating = {(task, answer) for task, answer in answers if 2 * kinds[task] <= sizes[task]}
    return repeating | {(task, None) for task in sizes}


def _clusters(members: Sequence[_Member], numbers: Sequence[int]) -> list[list[int]]:
    """The connected sets among the members with these numbers."""
    sharing: dict[str, list[int]] = defaultdict(list)
    for number in numbers:
        for tie in members[number].ties:
            sharing[tie].append(number)
    clusters, seen = [], set()
    for first in numbers:
        if first in seen:
            continue
        seen.add(first)
        clusters.append(cluster := [first])
        for number in cluster:  # it grows while we walk through it
            for tie in members[number].ties:
                found = [other for other in sharing.pop(tie, ()) if other not in seen]
                seen.update(found)
                cluster += found
    return clusters


def _summed(sizes: Iterable[Cluster]) -> Cluster:
    total: Counter[Stratum] = Counter()
    for each in sizes:
        total.update(each)
    return total


def _gaps(split: str, present: set[Stratum], strata: set[Stratum]) -> Iterator[str]:
    reason = "because there are too few groups and recordings to divide"
    if not present:
        yield (
            f"the split '{split}' is empty, because there are too few groups to divide, or the "
            "items share their recordings"
        )
        return
    for task in sorted({task for task, _ in strata - present}):
        if (task, None) not in present:
            yield f"{task}: the split '{split}' has none of its items, {reason}"
            continue
        answers = sorted(f"'{answer}'" for each, answer in strata - present if each == task)
        more = f" or {len(answers) - _MOST_NAMED} others" if len(answers) > _MOST_NAMED else ""
        named = " or ".join(answers[:_MOST_NAMED]) + more
        yield f"{task}: the split '{split}' has no item with the answer {named}, {reason}"
