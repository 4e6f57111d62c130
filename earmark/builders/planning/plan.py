"""Loading or planning every task, and checking the items that the tasks return."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from earmark.audio.edits import Convert, Span
from earmark.benchmark.decisions.placeholders import (
    has_placeholder,
    placeholders_in,
    text_digest,
    texts_in,
)
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Omission
from earmark.builders.builder import WITHDRAWN, PlanContext, Services, Task
from earmark.builders.manifest import Manifest
from earmark.builders.planning.last_build import LastBuild
from earmark.builders.planning.plan_store import PlanStore
from earmark.builders.planning.task_entries import tasks_in
from earmark.builders.planning.task_plan import PlanFacts, StoredItem, TaskPlan, write_items
from earmark.builders.splits.splitting import Splitter
from earmark.core.errors import EarmarkError, InputError, counted, listing
from earmark.core.limits import LONGEST_CLIP_S
from earmark.core.own_code import OwnCode, blaming_own_code
from earmark.core.plugins import plugin_names
from earmark.core.remarks import collecting_remarks, remark
from earmark.core.storage.file_changes import noting_inputs
from earmark.core.storage.jsonl import as_line
from earmark.corpora.corpus import MissingCorpus


@dataclass(frozen=True)
class Plan:
    #: By the task's name in the manifest.
    task_plans: Mapping[str, TaskPlan]
    #: The split of each item, if there are several.
    splits: Mapping[str, str]
    notes: Sequence[str]
    #: For each task whose corpus is not on this machine, the error.
    missing_corpora: Mapping[str, MissingCorpus]

    def __iter__(self) -> Iterator[StoredItem]:
        return chain.from_iterable(self.task_plans.values())

    def lines(self) -> Iterator[str]:
        """The content of `plan.jsonl`."""
        for item in self:
            split = self.splits.get(item.id)
            yield as_line(item.load().replace(split=split)) if split else item.planned

    @property
    def left_out(self) -> list[Omission]:
        """What the tasks left out, and each task that has no items."""
        omissions: list[Omission] = []
        for task, facts in ((task, each.facts) for task, each in self.task_plans.items()):
            omissions += facts.left_out
            reasons = facts.reasons_to_give_up
            if not reasons and not facts.ids and facts.is_complete:
                reasons = (
                    str(self.missing_corpora.get(task, "no item could be made from its input")),
                )
            omissions += [
                Omission(task=task, name="the whole task", reason=reason, kind="undone")
                for reason in reasons
            ]
        return omissions

    def check_has_items(self) -> None:
        if not any(each.facts.ids for each in self.task_plans.values()):
            reasons = sorted(self.left_out, key=lambda omission: omission.kind != "undone")
            is_complete = all(each.facts.is_complete for each in self.task_plans.values())
            error = InputError if is_complete else EarmarkError
            raise error(listing("No item could be planned", list(map(str, reasons))))


def make_plan(
    manifest: Manifest, services: Services, last_build: LastBuild, store: PlanStore, reuse: bool
) -> Plan:
    """With `reuse`, a task is planned only if the store has no valid plan for it."""
    task_plans, missing_corpora = {}, dict[str, MissingCorpus]()
    splitter = Splitter(manifest.splits, manifest.seed)
    if last_build.keep_splits and splitter.divides:
        for name, task in manifest.tasks.items():
            splitter.keep(last_build.of(name), _is_tied_by_recordings(task))

    def plan(name: str, file: IO[bytes]) -> PlanFacts:
        with noting_inputs():  # The kept items are a part of the key, and no input.
            pinned = last_build.of(name)
        context = PlanContext(name, manifest.seed, services, pinned, splits=splitter)
        try:
            return plan_task(manifest.tasks[name], last_build, context, file)
        except MissingCorpus as error:
            missing_corpora[name] = error
            return write_items((), {}, file)

    for name, task in manifest.tasks.items():
        kept = last_build.digest_of(name)
        # With several splits, what one task may join depends on what the others planned.
        stored = store.load(name, kept) if reuse and not splitter.divides else None
        if stored is None or not services.lacking_sources.isdisjoint(stored.facts.ids):
            stored = store.make(name, kept, partial(plan, name))
        if splitter.divides:
            splitter.add([item.load() for item in stored], _is_tied_by_recordings(task))
        for text in stored.facts.remarks:
            remark(text)
        task_plans[name] = stored
    services.sources.forget()
    _check_ids_differ(task_plans)
    ids = (id_ for each in task_plans.values() for id_ in each.facts.ids)
    splits = splitter.splits_of(ids) if splitter.divides else {}
    notes = [note for each in task_plans.values() for note in each.facts.notes]
    return Plan(task_plans, splits, [*notes, *splitter.notes(splits)], missing_corpora)


def plan_task(
    task: Task, last_build: LastBuild, context: PlanContext, file: IO[bytes]
) -> PlanFacts:
    kind, settings = tasks_in(task)[0], last_build.settings.get(context.task, {})

    is_own = isinstance(getattr(task, "type", None), OwnCode)

    def planned() -> Iterator[PlannedItem]:
        for item in task.plan(context):
            if is_own:
                _check_stands_alone(item, context.task)
            yield item.replace(planned_by=context.task, design=kind.design_of(item))

    with collecting_remarks() as remarks, blaming_own_code():
        items = _checked(last_build.keep_designs(planned(), task, settings, context), context)
        facts = write_items(items, context.services.sources.locations.entries, file)
    return facts.replace(
        left_out=context.left_out,
        reasons_to_give_up=context.reasons_to_give_up,
        notes=context.notes,
        remarks=remarks,
    )


def _check_stands_alone(item: object, task: str) -> None:
    """Every command must be able to read the plan without the user's file."""
    if not isinstance(item, PlannedItem):
        raise InputError(
            f"{task}: `plan` yields a {type(item).__name__}. Yield PlannedItem records."
        )
    for step in (step for clip in item.clips for step in clip.recipe.walk()):
        is_ours = type(step).__module__.startswith("earmark.")
        if not (is_ours or step.STEP.partition("/")[0] in plugin_names("steps")):
            raise InputError(
                f"{task}: the audio step {type(step).__name__} is not installed, so the benchmark "
                "could not be read without your code. Write its audio to files and use those as "
                "recordings, or put the step in a suite (docs/maintainer/suites.md)."
            )


def with_removed_texts(last_build: LastBuild, manifest: Manifest, services: Services) -> LastBuild:
    """Find the texts behind a plan's placeholders in the sources, by planning once without them.

    A dropped item then keeps its recordings and its drafts, so the other items stay as they are.
    """
    lines = last_build.folder.items.plan_lines() if last_build.folder else ()
    if not (wanted := {digest for line in lines for digest in placeholders_in(line)}):
        return last_build
    trial = replace(services, dry_run=True, limit=None)
    with collecting_remarks(), PlanStore(manifest, services.folder or Path(), trial) as store:
        plan = make_plan(manifest, trial, last_build, store, reuse=False)
        met = (text for item in plan for text in texts_in(json.loads(item.planned)))
        texts = chain(met, (each.name for each in plan.left_out))
        found = {text_digest(text): text for text in texts if not has_placeholder(text)}
    return replace(last_build, removed_texts={key: found[key] for key in wanted & found.keys()})


def _is_tied_by_recordings(task: Task) -> bool:
    return not tasks_in(task)[0].REUSES_RECORDINGS


def _checked(items: Iterable[PlannedItem], context: PlanContext) -> Iterator[PlannedItem]:
    """Refuse clips that are too long, and at the end note which recordings are converted."""
    converted: dict[str, set[Span]] = {}
    withdrawn, split = context.services.withdrawn, next(iter(context.splits.shares))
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
        yield item if item.split == split else item.replace(split=split)
    for change, sources in converted.items():
        if sources:
            context.note(f"{counted(len(sources), 'recording')} {change}")


def _changes_in(step: Convert) -> Iterator[str]:
    before = step.of.shape
    if before.rate_hz != step.rate_hz:
        yield f"resampled to {step.rate_hz} Hz"
    if before.channels not in (1, step.channels):
        yield "mixed down to mono"


def _check_ids_differ(task_plans: Mapping[str, TaskPlan]) -> None:
    counts = Counter(id_ for each in task_plans.values() for id_ in each.facts.ids)
    if not (repeated := [id_ for id_, count in counts.items() if count > 1]):
        return
    if (
        len(tasks := [task for task, each in task_plans.items() if repeated[0] in each.facts.ids])
        > 1
    ):
        raise InputError(
            f"The tasks {' and '.join(tasks)} both make an item with the id '{repeated[0]}'. Give "
            "their rows different ids, or let the tasks use different sources."
        )
    raise EarmarkError(listing(f"The task '{tasks[0]}' repeats ids", repeated))
