"""What the last build into a folder decided, which the next one keeps."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from blake3 import blake3

from earmark.benchmark.decisions.placeholders import restored
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.builders.builder import PlanContext, Task
from earmark.builders.manifest import Manifest
from earmark.core.errors import InputError
from earmark.core.storage.jsonl import as_line, stream_records

#: Takes what a task plans today, the task, its last settings and its context. It puts back the
#: items of the last build that have another design.
DesignKeeper = Callable[
    [Iterable[PlannedItem], Task, Mapping[str, Any], PlanContext], Iterable[PlannedItem]
]


@dataclass(frozen=True)
class LastBuild:
    keep_designs: DesignKeeper
    #: The old plan is read one task at a time, because it is as large as the new one.
    folder: BenchmarkFolder | None = None
    keep_splits: bool = False
    #: The settings that each task had.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: By their digests, texts that a release's plan had only as placeholders.
    removed_texts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: BenchmarkFolder, manifest: Manifest, keeper: DesignKeeper) -> "LastBuild":
        if not folder.is_finished:
            return cls(keeper)
        # Git brings the definition together with the plan, whereas the header may be older.
        headers = [each.header for each in folder.read_definitions()] or [folder.read_header()]
        before: Any = headers[-1].manifest
        if not before or (before["builder"], before["seed"]) != (manifest.builder, manifest.seed):
            return cls(keeper)
        return cls(keeper, folder, before["splits"] == manifest.splits, before["tasks"])

    def of(self, task: str) -> tuple[PlannedItem, ...]:
        items = planned_in(self.folder, task) if self.folder else ()
        if not (texts := self.removed_texts):
            return items
        return tuple(PlannedItem.model_validate_json(restored(as_line(i), texts)) for i in items)

    def digest_of(self, task: str) -> str:
        """The digest of the task's lines in the plan."""
        hasher, mark = blake3(), f'"planned_by":{json.dumps(task, ensure_ascii=False)}'
        for line in self.folder.items.plan_lines() if self.folder else ():
            if mark in line:
                hasher.update(line.encode())
        return hasher.hexdigest()


def planned_in(folder: BenchmarkFolder, task: str) -> tuple[PlannedItem, ...]:
    if not folder.plan_path.exists():
        return ()
    name = json.dumps(task, ensure_ascii=False)
    lines = stream_records(folder.plan_path, PlannedItem, holding=name)
    try:
        # A merge in git may have left two lines for one item.
        return tuple({item.id: item for item in lines if item.planned_by == task}.values())
    except InputError as error:
        raise InputError(
            f"{error}\nOr build with --replan, which may give the items other recordings."
        ) from error
