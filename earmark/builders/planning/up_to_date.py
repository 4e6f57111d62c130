"""Detecting that a build would change nothing, or only some tasks, without planning it again."""

import functools
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

import earmark
from earmark.audio.recipe import Locations
from earmark.benchmark.stored.header import tool_versions
from earmark.builders.manifest import Manifest
from earmark.builders.planning.plan import Plan
from earmark.builders.planning.task_plans import TaskPlanRecord
from earmark.builders.summary import BuildSummary, Changes
from earmark.core.digests import digest_of
from earmark.core.plugins import has_outside_plugins
from earmark.core.storage.cache import Cache
from earmark.core.storage.file_changes import state_of
from earmark.core.text import ENCODING_VARIABLE

_CACHE_KIND = "receipt/2"
_CLOCK_TICK_NS = 20_000_000  # file times lag the clock by up to a tick

#: The digest of some settings, and the paths and the state of the inputs that go with them.
_Basis = dict[str, Any]


class UpToDateCheck:
    """Records the state of a build's inputs and output. Create it before the build starts."""

    def __init__(self, manifest: Manifest, folder: Path, options: object, cache: Cache) -> None:
        self._started_ns = time.time_ns() - _CLOCK_TICK_NS
        self._folder = folder
        self._cache = cache
        self._output = str(folder.resolve())
        self._ignored = (self._output, str(cache.root))
        # Several tasks may read one corpus.
        self._state_of = functools.cache(functools.partial(state_of, ignored=self._ignored))
        self._manifest = manifest
        self._settings = manifest.model_dump(mode="json", exclude={"tasks"})
        code = [tool_versions(), state_of(earmark.__path__).digest]
        self._request = digest_of([options, os.environ.get(ENCODING_VARIABLE), code])

    def unchanged_summary(self) -> BuildSummary | None:
        """Return the last build's summary if nothing has changed since then."""
        receipt = self._receipt
        if not receipt or not receipt["summary"]:
            return None
        if not list(self._manifest.tasks) == list(receipt["parts"]) == self._unchanged_tasks:
            return None
        summary = TypeAdapter(BuildSummary).validate_python(receipt["summary"])
        changes = Changes(added=0, removed=0, changed=0, unchanged=summary.items)
        return replace(
            summary, path=self._folder, rendered_clips=0, rendered_bytes=0, changes=changes
        )

    def unchanged_plans(self) -> dict[str, TaskPlanRecord]:
        """Return the last plan of each task whose settings and inputs have not changed."""
        task_plans = self._receipt.get("parts", {})
        return {
            name: TaskPlanRecord(**task_plans[name]["record"]) for name in self._unchanged_tasks
        }

    def record(
        self, summary: BuildSummary, plan: Plan, noted: Iterable[str], locations: Locations
    ) -> None:
        """Store the complete task plans whose inputs did not change during the build."""
        self._state_of.cache_clear()

        def basis_of(settings: object, given: object, noted: Iterable[str]) -> _Basis | None:
            inputs = self._inputs({*map(str, _paths_in(given)), *noted})
            state = self._state_of(inputs)
            if state.last_change_ns >= self._started_ns:
                return None
            return {"settings": digest_of(settings), "inputs": inputs, "state": state.digest}

        task_plans, first_line = {}, 0
        for name, task_plan in plan.task_plans.items():
            task = self._manifest.tasks[name]
            basis = (
                self._receipt["parts"][name]["basis"]
                if task_plan.record
                else basis_of(task.model_dump(mode="json"), task.model_dump(), task_plan.inputs)
            )
            if basis and task_plan.is_complete:
                record = TaskPlanRecord.of(task_plan, first_line, locations)
                task_plans[name] = {"basis": basis, "record": record.model_dump()}
            first_line += len(task_plan.items)
        is_whole = len(task_plans) == len(plan.task_plans)
        receipt = {
            "request": self._request,
            "output": state_of([self._output]).digest,
            "basis": basis_of(self._settings, self._manifest.model_dump(exclude={"tasks"}), noted),
            "parts": task_plans,
            "summary": is_whole and TypeAdapter(BuildSummary).dump_python(summary, mode="json"),
        }
        self._cache.put(_CACHE_KIND, self._output, receipt)

    @functools.cached_property
    def _receipt(self) -> dict[str, Any]:
        """The last build's record, or nothing if something has changed that affects every task."""
        receipt: dict[str, Any] | None = self._cache.get(_CACHE_KIND, self._output)
        # Another package's loader may read files in ways that we do not see.
        if (
            not receipt
            or receipt["request"] != self._request
            or has_outside_plugins("builders", "corpora")
            or receipt["output"] != state_of([self._output]).digest
            or not self._still_holds(receipt["basis"], self._settings)
        ):
            return {}
        return receipt

    @functools.cached_property
    def _unchanged_tasks(self) -> list[str]:
        task_plans = self._receipt.get("parts", {})
        return [
            name
            for name, task in self._manifest.tasks.items()
            if name in task_plans
            and self._still_holds(task_plans[name]["basis"], task.model_dump(mode="json"))
        ]

    def _still_holds(self, basis: _Basis | None, settings: object) -> bool:
        if not basis or basis["settings"] != digest_of(settings):
            return False
        return bool(self._state_of(tuple(basis["inputs"])).digest == basis["state"])

    def _inputs(self, paths: Iterable[str]) -> tuple[str, ...]:
        ours = tuple(f"{folder}{os.sep}" for folder in self._ignored)
        return tuple(sorted(path for path in paths if not path.startswith(ours)))


def _paths_in(settings: object) -> Iterator[Path]:
    if isinstance(settings, Path):
        yield settings
    elif isinstance(settings, dict | list | tuple):
        for each in settings.values() if isinstance(settings, dict) else settings:
            yield from _paths_in(each)
