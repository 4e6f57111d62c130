"""What one entry of the manifest's `tasks` planned."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from blake3 import blake3

from earmark.audio.edits import Convert, Span
from earmark.audio.recipe import Locations
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Omission
from earmark.builders.builder import WITHDRAWN, PlanContext, Task
from earmark.builders.planning.item_spool import ItemOutline, ItemSpool, SpooledItem
from earmark.builders.planning.task_entries import variants_of
from earmark.core.errors import InputError, counted
from earmark.core.limits import LONGEST_CLIP_S
from earmark.core.records import Record
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.file_changes import noting_inputs
from earmark.core.text import read_lines
from earmark.corpora.corpus import MissingCorpus

WHOLE_TASK = "the whole task"

#: Takes what a task plans today, the task, its last settings and its context. It puts back the
#: items of the last build that have another design.
DesignKeeper = Callable[
    [Iterable[PlannedItem], Task, Mapping[str, Any], PlanContext], Iterable[PlannedItem]
]


@dataclass(frozen=True)
class TaskPlan:
    items: Sequence[SpooledItem]
    left_out: Sequence[Omission]
    notes: Sequence[str]
    remarks: Sequence[str]
    #: The files and folders that planning read.
    inputs: Collection[str] = ()
    #: The record that it came from, if it was not planned in this build.
    record: "TaskPlanRecord | None" = None

    @property
    def is_complete(self) -> bool:
        return all(omission.kind != "undone" for omission in self.left_out)


class TaskPlanRecord(Record):
    """What the cache keeps of a task's plan. Its items are in the folder's `plan.jsonl`."""

    #: The index in that file of its first item.
    first_line: int
    lines_digest: str
    outlines: list[ItemOutline]
    left_out: list[Omission]
    notes: list[str]
    remarks: list[str]
    #: The sources that `audio_notes` may name, by digest.
    named_sources: dict[str, str]

    @classmethod
    def of(cls, task_plan: TaskPlan, first_line: int, locations: Locations) -> "TaskPlanRecord":
        if task_plan.record:
            return task_plan.record.model_copy(update={"first_line": first_line})
        noted = (item.load() for item in task_plan.items if item.outline.needs_audio_note)
        digests = (digest for item in noted for digest in item.files if digest in locations)
        return cls(
            first_line=first_line,
            lines_digest=_lines_digest(task_plan.items),
            outlines=[item.outline for item in task_plan.items],
            left_out=task_plan.left_out,
            notes=task_plan.notes,
            remarks=task_plan.remarks,
            named_sources={digest: str(locations[digest]) for digest in digests},
        )

    def restored(self, plan_path: Path, spool: ItemSpool) -> TaskPlan | None:
        """Return None if the plan no longer holds the task's lines."""
        lines = islice(read_lines(plan_path), self.first_line, None)
        items = [
            spool.add_line(line.removesuffix("\n"), outline)
            for outline, line in zip(self.outlines, lines, strict=False)
        ]
        if _lines_digest(items) != self.lines_digest:
            return None
        return TaskPlan(items, self.left_out, self.notes, self.remarks, record=self)


def plan_task(
    task: Task,
    stored_settings: Mapping[str, Any],
    context: PlanContext,
    spool: ItemSpool,
    keep_designs: DesignKeeper,
) -> TaskPlan:
    with noting_inputs() as inputs, collecting_remarks() as remarks:
        try:
            planned = keep_designs(_planned(task, context), task, stored_settings, context)
            items = spool.add_all(_checked(planned, context))
        except MissingCorpus as error:
            if context.pinned:  # if a disk is not mounted, the items built from it must not be lost
                raise InputError(
                    f"{context.task}: {error} The folder holds items of this task and was left as "
                    "it is. Restore the corpus, or take the task out of the manifest."
                ) from error
            context.leave_out(WHOLE_TASK, str(error), "undone")
            items = []
    if not items and not any(omission.kind == "undone" for omission in context.left_out):
        context.leave_out(WHOLE_TASK, "no item could be made from its input", "undone")
    return TaskPlan(items, context.left_out, context.notes, remarks, inputs)


def _planned(task: Task, context: PlanContext) -> Iterator[PlannedItem]:
    kind = variants_of(task)[0]
    for item in task.plan(context):
        yield item.replace(planned_by=context.task, design=kind.design_of(item))


def _checked(items: Iterable[PlannedItem], context: PlanContext) -> Iterator[PlannedItem]:
    """Refuse clips that are too long, and at the end note which recordings are converted."""
    converted: dict[str, set[Span]] = {}
    withdrawn = context.services.withdrawn
    for item in items:
        if withdrawn and not withdrawn.isdisjoint(item.files):
            context.leave_out(item.id, WITHDRAWN, "unused")
            continue
        if any(clip.recipe.shape.duration_s > LONGEST_CLIP_S for clip in item.clips):
            raise InputError(
                f"{context.task}: a clip of {item.id} would last over {LONGEST_CLIP_S // 3600} "
                "hours. Check the task's lengths, which are in seconds."
            )
        for step in (step for clip in item.clips for step in clip.recipe.find(Convert)):
            for change in _changes_in(step):
                converted.setdefault(change, set()).update(step.find(Span))
        yield item
    for change, sources in converted.items():
        if sources:
            context.note(f"{counted(len(sources), 'recording')} {change}")


def _changes_in(step: Convert) -> Iterator[str]:
    before = step.of.shape
    if before.rate_hz != step.rate_hz:
        yield f"resampled to {step.rate_hz} Hz"
    if before.channels not in (1, step.channels):
        yield "mixed down to mono"


def _lines_digest(items: Iterable[SpooledItem]) -> str:
    hasher = blake3()
    for item in items:
        hasher.update(item.line().encode())
    return hasher.hexdigest()
