"""Planning every task, and checking the items that the tasks return."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from earmark.benchmark.decisions.placeholders import (
    has_placeholder,
    placeholders_in,
    restored,
    text_digest,
    texts_in,
)
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Omission
from earmark.builders.builder import PlanContext, Services, Task
from earmark.builders.manifest import Manifest
from earmark.builders.planning.item_spool import ItemOutline, ItemSpool, SpooledItem, loaded
from earmark.builders.planning.task_entries import variants_of
from earmark.builders.planning.task_plans import (
    WHOLE_TASK,
    DesignKeeper,
    TaskPlan,
    TaskPlanRecord,
    plan_task,
)
from earmark.builders.splits.splitting import Splitter
from earmark.core.errors import EarmarkError, InputError, listing
from earmark.core.remarks import collecting_remarks, remark
from earmark.core.storage.jsonl import as_line, stream_records


@dataclass(frozen=True)
class LastBuild:
    """The decisions of the last build into a folder, which a rebuild keeps."""

    keep_designs: DesignKeeper
    #: The old plan is read one task at a time, because it is as large as the new one.
    folder: BenchmarkFolder | None = None
    keep_splits: bool = False
    #: The settings that each task had.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: By task, the last plans whose settings and inputs have not changed.
    unchanged_plans: Mapping[str, TaskPlanRecord] = field(default_factory=dict)
    #: By their digests, texts that a release's plan had only as placeholders.
    removed_texts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        folder: BenchmarkFolder,
        manifest: Manifest,
        unchanged_plans: Mapping[str, TaskPlanRecord],
        keep_designs: DesignKeeper,
    ) -> "LastBuild":
        if not folder.is_finished:
            return cls(keep_designs)
        # Git brings the definition together with the plan, whereas the header may be older.
        headers = [each.header for each in folder.read_definitions()] or [folder.read_header()]
        before: Any = headers[-1].manifest
        if not before or (before["builder"], before["seed"]) != (manifest.builder, manifest.seed):
            return cls(keep_designs)
        keep_splits = before["splits"] == manifest.splits
        return cls(keep_designs, folder, keep_splits, before["tasks"], unchanged_plans)

    def unchanged_plan(self, task: str, services: Services, spool: ItemSpool) -> TaskPlan | None:
        """The task's last plan, if the task need not be planned again."""
        record = self.unchanged_plans.get(task)
        if self.folder is None or record is None:
            return None
        if any(outline.id in services.lacking_sources for outline in record.outlines):
            return None
        for digest, path in record.named_sources.items():
            services.sources.locations.add(digest, Path(path))
        return record.restored(self.folder.plan_path, spool)

    def of(self, task: str) -> tuple[PlannedItem, ...]:
        if self.folder is None or not self.folder.plan_path.exists():
            return ()
        lines = stream_records(
            self.folder.plan_path, PlannedItem, holding=json.dumps(task, ensure_ascii=False)
        )
        try:
            # A merge in git may have left two lines for one item.
            items = {item.id: item for item in lines if item.planned_by == task}.values()
        except InputError as error:
            raise InputError(
                f"{error}\nOr build with --replan, which may give the items other recordings."
            ) from error
        if not (texts := self.removed_texts):
            return tuple(items)
        return tuple(PlannedItem.model_validate_json(restored(as_line(i), texts)) for i in items)


@dataclass(frozen=True)
class Plan:
    #: By the task's name in the manifest.
    task_plans: Mapping[str, TaskPlan]
    notes: Sequence[str]

    @property
    def items(self) -> list[SpooledItem]:
        return [item for task_plan in self.task_plans.values() for item in task_plan.items]

    @property
    def left_out(self) -> list[Omission]:
        return [
            omission for task_plan in self.task_plans.values() for omission in task_plan.left_out
        ]


def make_plan(
    manifest: Manifest, services: Services, last_build: LastBuild, spool: ItemSpool
) -> Plan:
    task_plans: dict[str, TaskPlan] = {}
    splitter = Splitter(manifest.splits, manifest.seed)
    if last_build.keep_splits and splitter.divides:
        for name, task in manifest.tasks.items():
            splitter.keep(last_build.of(name), _is_tied_by_recordings(task))
    for name, task in manifest.tasks.items():
        services.sources.locations.shelve()
        # With several splits, what one task may join depends on what the others planned.
        task_plan = None if splitter.divides else last_build.unchanged_plan(name, services, spool)
        if task_plan is None:
            context = PlanContext(
                name, manifest.seed, services, last_build.of(name), splits=splitter
            )
            settings = last_build.settings.get(name, {})
            task_plan = plan_task(task, settings, context, spool, last_build.keep_designs)
            del context  # frees its previous items before the next task reads its own
        if splitter.divides:
            splitter.add(list(loaded(task_plan.items)), _is_tied_by_recordings(task))
        for text in task_plan.remarks:
            remark(text)
        task_plans[name] = task_plan
    plan = Plan(task_plans, [note for task_plan in task_plans.values() for note in task_plan.notes])
    outlines = [item.outline for item in plan.items]
    _check_has_items(plan)
    _check_ids_differ(outlines, manifest)
    splits = splitter.splits_of(outline.id for outline in outlines)
    task_plans = {
        name: _with_splits(task_plan, splits, spool) for name, task_plan in task_plans.items()
    }
    return Plan(task_plans, [*plan.notes, *splitter.notes(splits)])


def with_removed_texts(last_build: LastBuild, manifest: Manifest, services: Services) -> LastBuild:
    """Find the texts behind a plan's placeholders in the sources, by planning once without them.

    A dropped item then keeps its recordings and its drafts, so the other items stay as they are.
    """
    lines = last_build.folder.items.plan_lines() if last_build.folder else ()
    if not (wanted := {digest for line in lines for digest in placeholders_in(line)}):
        return last_build
    trial = replace(services, dry_run=True, limit=None)
    with collecting_remarks():
        plan = make_plan(manifest, trial, last_build, ItemSpool(trial))
    met = (text for item in plan.items for text in texts_in(json.loads(item.line())))
    texts = chain(met, (each.name for each in plan.left_out))
    found = {text_digest(text): text for text in texts if not has_placeholder(text)}
    return replace(last_build, removed_texts={key: found[key] for key in wanted & found.keys()})


def _is_tied_by_recordings(task: Task) -> bool:
    return not variants_of(task)[0].REUSES_RECORDINGS


def _with_splits(task_plan: TaskPlan, splits: Mapping[str, str], spool: ItemSpool) -> TaskPlan:
    def placed(item: SpooledItem) -> SpooledItem:
        split = splits[item.outline.id]
        return item if item.outline.split == split else spool.add(item.load().replace(split=split))

    return replace(task_plan, items=list(map(placed, task_plan.items)))


def _check_has_items(plan: Plan) -> None:
    if not plan.items:
        reasons = sorted(plan.left_out, key=lambda omission: omission.kind != "undone")
        is_undone = any(each.kind == "undone" and each.name != WHOLE_TASK for each in reasons)
        error = EarmarkError if is_undone else InputError
        raise error(listing("No item could be planned", list(map(str, reasons))))


def _check_ids_differ(items: Sequence[ItemOutline], manifest: Manifest) -> None:
    repeated = [id_ for id_, count in Counter(item.id for item in items).items() if count > 1]
    if not repeated:
        return
    if len(tasks := dict.fromkeys(str(i.planned_by) for i in items if i.id == repeated[0])) > 1:
        raise InputError(
            f"The tasks {' and '.join(tasks)} both make an item with the id '{repeated[0]}'. Give "
            "their rows different ids, or let the tasks use different sources."
        )
    raise EarmarkError(listing(f"The builder '{manifest.builder}' repeats ids", repeated))
