"""Turning annotators' edits into lines of the corrections log. Lines are only ever added."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from earmark.annotation.verdict_log import VerdictLog
from earmark.annotation.verdicts import Step, Verdict
from earmark.benchmark.corrections import Correction, Edit, in_force, undoing
from earmark.benchmark.item import Item

_EMPTY: dict[str, Any] = {"thinking": "", "cue": (), "rubrics": ()}


class ReviewCorrections:
    """Finds the lines that the log does not have yet."""

    def __init__(
        self, items: Sequence[Item], logged: Sequence[Correction], shown: Mapping[Step, Item | None]
    ) -> None:
        self._items = {item.id: item for item in items}
        self._logged_ids = {correction.id for correction in logged}
        self._in_force = {correction.id: correction for correction in in_force(logged)}
        self._shown = shown
        #: By the verdict's id, why a part of an update was not applied.
        self.conflicts: dict[str, str] = {}

    def missing_lines(self, verdict_log: VerdictLog) -> Iterator[Correction]:
        for verdict in verdict_log.effective:
            if verdict.id not in self._logged_ids:
                versions = verdict_log.versions[verdict.annotation]
                yield from self._lines(verdict, [v for v in versions if v.id in self._in_force])

    def _lines(self, verdict: Verdict, earlier: Sequence[Verdict]) -> Iterator[Correction]:
        """`earlier` has the versions of the same annotation that made a correction."""
        item = self._items.get(verdict.step.item)
        chain = (item and item.corrections) or ()
        applied = [version for version in earlier if version.id in chain]
        own = {version.id for version in earlier}
        since = chain[chain.index(applied[0].id) :] if applied else ()
        by_others = [self._in_force[i] for i in since if i in self._in_force and i not in own]
        if verdict.edit is None and not by_others:
            applied = []  # the annotator took the whole edit back
        for version in earlier:
            if version not in applied:
                yield undoing(self._in_force[version.id], reason="updated by the annotator")
        if item and applied:
            edit, base_digest = self._on_top(verdict, applied[-1], by_others), item.digest
        else:
            edit, base_digest = verdict.edit or Edit(), verdict.step.digest
        if edit != Edit():
            yield Correction(
                id=verdict.id, item=verdict.step.item, base_digest=base_digest, edit=edit
            )

    def _on_top(self, verdict: Verdict, applied: Verdict, by_others: Sequence[Correction]) -> Edit:
        """What the update changes, except for fields that somebody else has corrected since."""
        if verdict.objects:
            self._report(verdict, "decision")
            return Edit()
        shown = self._shown.get(verdict.step)
        changes = {}
        for name, value in verdict.edit or Edit():
            if value == getattr(applied.edit, name):
                continue
            if value is None:  # back to what the page showed at first
                value = getattr(shown, name, None) or _EMPTY.get(name)
            if any(Edit(**{name: value}).overlaps(other.edit) for other in by_others):
                self._report(verdict, name)
            else:
                changes[name] = value
        return Edit(**changes)

    def _report(self, verdict: Verdict, what: str) -> None:
        self.conflicts[verdict.id] = (
            f"{verdict.annotator} updated the {what} of {verdict.step.item} after somebody else "
            "had corrected the item. That change is in the verdict log, but was not applied"
        )
