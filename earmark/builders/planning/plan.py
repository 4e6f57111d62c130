"""Planning every task, and checking the items that the tasks return."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Omission
from earmark.builders.builder import PlanContext, Services, Task
from earmark.builders.manifest import Manifest
from earmark.builders.planning.item_spool import ItemOutline, ItemSpool, SpooledItem, loaded
from earmark.builders.planning.task_entries import parts_of
from earmark.builders.planning.task_plans import WHOLE_TASK, Part, PartRecord, plan_part
from earmark.builders.splits.splitting import Splitter
from earmark.core.errors import EarmarkError, InputError, listing
from earmark.core.remarks import remark
from earmark.core.storage.jsonl import stream_records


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
    #: By task, the parts of the last plan whose settings and inputs have not changed.
    unchanged_parts: Mapping[str, PartRecord] = field(default_factory=dict)

    @classmethod
    def read(
        cls,
        earlier: Benchmark | None,
        manifest: Manifest,
        unchanged_parts: Mapping[str, PartRecord],
    ) -> "Pins":
        if earlier is None or (before := earlier.header.manifest) is None:
            return cls()
        if (before["builder"], before["seed"]) != (manifest.builder, manifest.seed):
            return cls()
        settings: Any = before["tasks"]
        keep_splits = before["splits"] == manifest.splits
        return cls(BenchmarkFolder(earlier.root), keep_splits, settings, unchanged_parts)

    def unchanged_part(self, task: str, services: Services, spool: ItemSpool) -> Part | None:
        """The task's part of the last plan, if the task need not be planned again."""
        record = self.unchanged_parts.get(task)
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
            return tuple(item for item in lines if item.planned_by == task)
        except InputError as error:
            raise InputError(
                f"{error}\nOr build with --replan, which may give the items other recordings."
            ) from error


@dataclass(frozen=True)
class Plan:
    #: By the task's name in the manifest.
    parts: Mapping[str, Part]
    notes: Sequence[str]

    @property
    def items(self) -> list[SpooledItem]:
        return [item for part in self.parts.values() for item in part.items]

    @property
    def left_out(self) -> list[Omission]:
        return [omission for part in self.parts.values() for omission in part.left_out]


def make_plan(manifest: Manifest, services: Services, pins: Pins, spool: ItemSpool) -> Plan:
    parts: dict[str, Part] = {}
    splitter = Splitter(manifest.splits, manifest.seed)
    if pins.keep_splits and splitter.divides:
        for name, task in manifest.tasks.items():
            splitter.keep(pins.of(name), _is_tied_by_recordings(task))
    for name, task in manifest.tasks.items():
        services.sources.locations.shelve()
        # With several splits, what one task may join depends on what the others planned.
        part = None if splitter.divides else pins.unchanged_part(name, services, spool)
        if part is None:
            context = PlanContext(name, manifest.seed, services, pins.of(name), splits=splitter)
            part = plan_part(task, pins.settings.get(name, {}), context, spool)
            del context  # frees its pins before the next task reads its own
        if splitter.divides:
            splitter.add(list(loaded(part.items)), _is_tied_by_recordings(task))
        for text in part.remarks:
            remark(text)
        parts[name] = part
    plan = Plan(parts, [note for part in parts.values() for note in part.notes])
    outlines = [item.outline for item in plan.items]
    _check_has_items(plan)
    _check_ids_differ(outlines, manifest)
    splits = splitter.splits_of(outline.id for outline in outlines)
    parts = {name: _with_splits(part, splits, spool) for name, part in parts.items()}
    return Plan(parts, [*plan.notes, *splitter.notes(splits)])


def _is_tied_by_recordings(task: Task) -> bool:
    return not parts_of(task)[0].REUSES_RECORDINGS


def _with_splits(part: Part, splits: Mapping[str, str], spool: ItemSpool) -> Part:
    def placed(item: SpooledItem) -> SpooledItem:
        split = splits[item.outline.id]
        return item if item.outline.split == split else spool.add(item.load().replace(split=split))

    return replace(part, items=list(map(placed, part.items)))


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
