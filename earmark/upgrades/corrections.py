"""Corrections of format 1 and 2, which named their item only by its id and its digest.

Each one gets the subject that it had under the rules of that time, so that it stays in force. One
that had lapsed gets none, so that it never revives.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.approvals import InheritedReview
from earmark.benchmark.decisions.corrections import (
    ID_LENGTH,
    Correction,
    Subject,
    in_force,
    old_values,
    with_values,
)
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import ItemOf
from earmark.core.digests import digest_of

_TODAY = Correction.model_fields["format_version"].default


def has_earlier_lines(log: Iterable[Correction]) -> bool:
    return any(line.format_version < _TODAY for line in log)


def upgraded_log(
    log: Sequence[Correction],
    reviews: Iterable[InheritedReview],
    items: Sequence[ItemOf[Any]],
    recordings: Recordings,
    in_place: Collection[str] = (),
) -> list[Correction]:
    """`items` are uncorrected. `in_place` has the ids of corrections that are known to apply."""
    current = [line for line in log if line.format_version == _TODAY]
    # A correction was moved to a new version by undoing it, and writing it again with a new id.
    moved = (line for line in log if line.format_version < _TODAY)
    superseded = {id_ for line in moved for id_ in line.replaces or ()}
    skipped = superseded | {line.id for line in current}  # git may have brought a line back
    earlier = {
        line.id: line for line in log if line.id not in skipped and line.undoes not in superseded
    }.values()
    binder = _Binder(in_force(earlier), items, recordings, in_place)
    lines = [*map(binder.upgraded, earlier), *current]
    known = {line.ids[0] for line in lines}
    outcomes = {(each.item, each.digest): each.outcome for each in reviews}
    rejected = (version for version, outcome in outcomes.items() if outcome == "rejected")
    return [*lines, *(line for line in binder.rejections(rejected) if line.id not in known)]


class _Binder:
    def __init__(
        self,
        standing: Sequence[Correction],
        items: Sequence[ItemOf[Any]],
        recordings: Recordings,
        in_place: Collection[str],
    ) -> None:
        self._decisions = Decisions(items, (), recordings)
        self._in_place = {*in_place, *(id_ for item in items for id_ in item.corrections or ())}
        edits = defaultdict(list)
        for correction in (each for each in standing if not each.drop):
            edits[correction.item].append(correction)
        #: The version of its item that each correction was applied to.
        self._applied_to: dict[str, ItemOf[Any]] = {}
        #: Every version of the items with that id.
        self._versions: dict[str, list[ItemOf[Any]]] = defaultdict(list)
        for item in items:
            self._versions[item.id] += self._chain(item, edits.get(item.id, []))

    def upgraded(self, line: Correction) -> Correction:
        is_from_review = line.format_version == 1 and not line.model
        is_from_review |= bool(line.replaces and not (line.author or line.created_at or line.model))
        verdict = line.ids[0] if is_from_review else None
        line = line.replace(format_version=_TODAY, verdict=verdict)
        if line.undoes:
            return line
        if item := self._dropped_item(line) if line.drop else self._applied_to.get(line.id):
            return self._bound(line, item)
        has_lapsed = self._versions.get(line.item) and line.id not in self._in_place
        return line if has_lapsed else line.replace(subject=Subject())

    def rejections(self, versions: Iterable[tuple[str, str]]) -> Iterator[Correction]:
        for id_, digest in versions:
            line_id = digest_of(["rejection", id_, digest])[:ID_LENGTH]
            line = Correction(id=line_id, item=id_, base_digest=digest, rejected=True)
            if not (found := self._versions.get(id_)):
                yield line.replace(subject=Subject())
            elif found[-1].digest == digest:
                yield self._bound(line, found[-1])

    def _bound(self, line: Correction, item: ItemOf[Any]) -> Correction:
        return line.replace(
            item=item.id,
            base_digest=item.digest,
            subject=self._decisions.about(item, id=line.id).subject,
            old_values=old_values(item, line.edit),
        )

    def _dropped_item(self, drop: Correction) -> ItemOf[Any] | None:
        """A new first row of a table used to move a drop, so the digest goes before the id."""
        named = self._versions.get(drop.item, [])
        if exact := [item for item in named if item.digest == drop.base_digest]:
            return exact[-1]
        return self._by_digest.get(drop.base_digest) or (named[-1] if named else None)

    @cached_property
    def _by_digest(self) -> dict[str, ItemOf[Any]]:
        return {item.digest: item for versions in self._versions.values() for item in versions}

    def _chain(self, item: ItemOf[Any], corrections: list[Correction]) -> Iterator[ItemOf[Any]]:
        """The item's versions. One from `fix` also fitted after corrections of other fields."""
        pending = [each for each in corrections if each.id not in (item.corrections or ())]
        since: dict[str, list[Correction]] = {item.digest: []}

        def fits(correction: Correction) -> bool:
            later = since.get(correction.base_digest)
            return correction.base_digest == item.digest or (
                correction.format_version == 2
                and later is not None
                and not any(correction.edit.overlaps(each.edit) for each in later)
            )

        yield item
        while correction := next(filter(fits, pending), None):
            pending.remove(correction)
            self._applied_to[correction.id] = item
            if correction.edit.parts_s:
                return
            yield (item := with_values(item, correction.edit.values))
            for later in since.values():
                later.append(correction)
            since[item.digest] = []
