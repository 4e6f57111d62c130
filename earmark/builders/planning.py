"""Planning every task, and checking the items that the tasks return."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from earmark.audio.edits import Convert, Span
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder
from earmark.benchmark.header import Omission
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Services, Task
from earmark.builders.manifest import Manifest
from earmark.builders.older_designs import with_older_items
from earmark.builders.splitting import Splitter
from earmark.builders.task_entries import parts_of
from earmark.core.errors import EarmarkError, InputError, counted, listing
from earmark.core.jsonl import stream_records
from earmark.core.limits import LONGEST_CLIP_S
from earmark.corpora.corpus import MissingCorpus

_WHOLE_TASK = "the whole task"


@dataclass(frozen=True)
class Pins:
    """The decisions of the last build into a folder, which a rebuild keeps.

    They are called pins.
    """

    #: The old plan is read one task at a time, because it is as large as the new one.
    folder: BenchmarkFolder | None = None
    keep_splits: bool = False
    #: The settings that each task had.
    settings: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, earlier: Benchmark | None, manifest: Manifest) -> "Pins":
        if earlier is None or (before := earlier.header.manifest) is None:
            return cls()
        if (before["builder"], before["seed"]) != (manifest.builder, manifest.seed):
            return cls()
        settings: Any = before["tasks"]
        return cls(BenchmarkFolder(earlier.root), before["splits"] == manifest.splits, settings)

    def of(self, task: str) -> tuple[PlannedItem, ...]:
        if self.folder is None or not self.folder.plan_path.exists():
            return ()
        lines = stream_records(
            self.folder.plan_path, PlannedItem, holding=json.dumps(task, ensure_ascii=False)
        )
        try:
            return tuple(item for item in lines if item.planned_by == task)
        except InputError as error:
            raise InputError(
                f"{error}\nOr build with --replan, which may give the items other recordings."
            ) from error


@dataclass(frozen=True)
class Plan:
    items: Sequence[PlannedItem]
    left_out: Sequence[Omission]
    notes: Sequence[str]


def make_plan(manifest: Manifest, services: Services, pins: Pins) -> Plan:
    items: list[PlannedItem] = []
    left_out: list[Omission] = []
    notes: list[str] = []
    splitter = Splitter(manifest.splits, manifest.seed)
    if pins.keep_splits and splitter.divides:
        for name, task in manifest.tasks.items():
            splitter.keep(pins.of(name), _is_tied_by_recordings(task))
    for name, task in manifest.tasks.items():
        context = PlanContext(name, manifest.seed, services, pins.of(name), splits=splitter)
        planned = _plan_task(task, pins.settings.get(name, {}), context)
        splitter.add(planned, _is_tied_by_recordings(task))
        items += planned
        left_out += context.left_out
        notes += context.notes
        del context  # frees its pins before the next task reads its own
    if not items:
        reasons = sorted(left_out, key=lambda omission: omission.kind != "undone")
        is_undone = any(each.kind == "undone" and each.name != _WHOLE_TASK for each in left_out)
        error = EarmarkError if is_undone else InputError
        raise error(listing("No item could be planned", list(map(str, reasons))))
    if repeated := [id_ for id_, count in Counter(item.id for item in items).items() if count > 1]:
        _check_tasks_differ(items, repeated[0])
        raise EarmarkError(listing(f"The builder '{manifest.builder}' repeats ids", repeated))
    items = splitter.with_splits(items)
    return Plan(items, left_out, [*notes, *splitter.notes(items)])


def _is_tied_by_recordings(task: Task) -> bool:
    return not parts_of(task)[0].REUSES_RECORDINGS


def _check_tasks_differ(items: Sequence[PlannedItem], repeated_id: str) -> None:
    if len(tasks := dict.fromkeys(str(i.planned_by) for i in items if i.id == repeated_id)) > 1:
        raise InputError(
            f"The tasks {' and '.join(tasks)} both make an item with the id '{repeated_id}'. Give "
            "their rows different ids, or let the tasks use different sources."
        )


def _plan_task(
    task: Task, stored_settings: Mapping[str, Any], context: PlanContext
) -> list[PlannedItem]:
    try:
        items = [item.replace(planned_by=context.task) for item in task.plan(context)]
    except MissingCorpus as error:
        if context.pinned:  # if a disk is not mounted, the items built from it must not be lost
            raise InputError(
                f"{context.task}: {error} The folder holds items of this task and was left as it "
                "is. Restore the corpus, or take the task out of the manifest."
            ) from error
        context.leave_out(_WHOLE_TASK, str(error), "undone")
        return []
    items = with_older_items(items, task, stored_settings, context)
    if not items and not any(omission.kind == "undone" for omission in context.left_out):
        context.leave_out(_WHOLE_TASK, "no item could be made from its input", "undone")
    for item in items:
        if any(clip.recipe.shape.duration_s > LONGEST_CLIP_S for clip in item.clips):
            raise InputError(
                f"{context.task}: a clip of {item.id} would last over {LONGEST_CLIP_S // 3600} "
                "hours. Check the task's lengths, which are in seconds."
            )
    _note_conversions(items, context)
    return items


def _note_conversions(items: Sequence[PlannedItem], context: PlanContext) -> None:
    changed: dict[str, set[Span]] = {}
    for step in (
        step for item in items for clip in item.clips for step in clip.recipe.find(Convert)
    ):
        before, sources = step.of.shape, set(step.find(Span))
        if before.rate_hz != step.rate_hz:
            changed.setdefault(f"resampled to {step.rate_hz} Hz", set()).update(sources)
        if before.channels not in (1, step.channels):
            changed.setdefault("mixed down to mono", set()).update(sources)
    for change, sources in changed.items():
        if sources:
            context.note(f"{counted(len(sources), 'recording')} {change}")
