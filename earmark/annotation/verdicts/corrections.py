"""Turning annotators' edits into lines of the corrections log. Lines are only ever added."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import Any

from earmark.annotation.verdicts.verdict import Step, Verdict
from earmark.annotation.verdicts.verdict_log import VerdictLog
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import Correction, Edit, Subject, undoing
from earmark.benchmark.item import Item

_EMPTY: dict[str, Any] = {"thinking": "", "cue": (), "rubrics": ()}


class ReviewCorrections:
    """Finds the lines that the log does not have yet."""

    def __init__(self, decisions: Decisions[Item], shown: Mapping[Step, Item | None]) -> None:
        self._decisions = decisions
        self._items = {item.id: item for item in decisions.corrected}
        self._logged_ids = {id_ for correction in decisions.log for id_ in correction.ids}
        self._in_force = {id_: each for each in decisions.in_force for id_ in each.ids}
        self._shown = shown
        #: By the verdict's id, why a part of an update was not applied.
        self.conflicts: dict[str, str] = {}

    def next_lines(self, verdict_log: VerdictLog) -> Iterator[Correction]:
        """The lines of at most one verdict for each item. Apply them, and then ask again.

        Updates come last, because they fit any later version of the item and new edits do not.
        """
        versions, changed = verdict_log.versions, set()
        for verdict in sorted(verdict_log.effective, key=lambda v: len(versions[v.annotation]) > 1):
            if verdict.id not in self._logged_ids and verdict.step.item not in changed:
                for line in self._lines(verdict, versions[verdict.annotation]):
                    changed.add(line.item)
                    yield line

    def _lines(self, verdict: Verdict, versions: Sequence[Verdict]) -> Iterator[Correction]:
        item = self._items.get(verdict.step.item)
        own = [self._in_force[each.id] for each in versions if each.id in self._in_force]
        since = self._applied_since(verdict.step, item) if item and len(versions) > 1 else []
        by_others = [correction for correction in since if correction not in own]
        # If the annotator took the whole edit back, the item returns to its earlier version.
        kept = [each for each in own if each in since and (verdict.edit or by_others)]
        for correction in own:
            if correction not in kept:
                yield undoing(correction, reason="updated by the annotator")
        seen: Item | None
        if item and (kept or by_others):
            edits = {version.id: version.edit for version in versions}
            before = (edits[kept[-1].ids[0]] if kept else None) or Edit()
            edit, seen = self._on_top(verdict, before, by_others), item
        else:
            edit, seen = verdict.edit or Edit(), self._shown.get(verdict.step)
        if edit != Edit():
            yield self._correction(verdict, edit, seen)

    def _correction(self, verdict: Verdict, edit: Edit, seen: Item | None) -> Correction:
        fields: dict[str, Any] = {"id": verdict.id, "verdict": verdict.id, "edit": edit}
        if seen:
            return self._decisions.about(seen, **fields)
        step = verdict.step  # its ticket is lost, so only that very version can be recognised
        return Correction(item=step.item, base_digest=step.digest, subject=Subject(), **fields)

    def _applied_since(self, step: Step, item: Item) -> list[Correction]:
        """The corrections that lead from the version that the step showed to the present one."""
        chain = (self._in_force[id_] for id_ in item.corrections or () if id_ in self._in_force)
        return list(dropwhile(lambda correction: correction.base_digest != step.digest, chain))

    def _on_top(self, verdict: Verdict, before: Edit, by_others: Sequence[Correction]) -> Edit:
        """What the update changes, except for fields that were corrected again since."""
        if verdict.objects:
            self._report(verdict, "decision")
            return Edit()
        shown = self._shown.get(verdict.step)
        changes = {}
        for name, value in verdict.edit or Edit():
            if value == getattr(before, name):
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
            f"{verdict.annotator} updated the {what} of {verdict.step.item} after a later "
            "correction of the item. That change is in the verdict log, but was not applied"
        )
