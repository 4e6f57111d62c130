"""The plan store. It alone decides whether a task, or a whole build, must be done again.

A task's plan is keyed by its settings, the seed, Earmark's code, the files that it read, and the
items that it had to keep. The store lies in the cache. `plan.jsonl` is the durable record.
A task that runs the user's own code is planned at every build.
"""

import functools
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pydantic import TypeAdapter

import earmark
from earmark.audio.errors import UnreachableAudio
from earmark.benchmark.stored.folder import AUDIO_FOLDER
from earmark.benchmark.stored.header import tool_versions
from earmark.builders.builder import Services
from earmark.builders.manifest import Manifest
from earmark.builders.planning.task_entries import own_code_in
from earmark.builders.planning.task_plan import PlanFacts, TaskPlan
from earmark.builders.summary import BuildSummary, Changes
from earmark.core.digests import digest_of, file_digest
from earmark.core.plugins import has_outside_plugins
from earmark.core.records import Record
from earmark.core.storage.file_changes import noting_inputs, state_of
from earmark.core.storage.files import naming, replacing
from earmark.core.storage.stamps import CLOCK_TICK_NS
from earmark.core.text import ENCODING_VARIABLE

_CACHE_KIND = "plans/1"


class _Basis(Record):
    """What a stored plan depends on."""

    key: str
    inputs: tuple[str, ...]
    inputs_state: str
    #: Why each recording could not be used. A read error may pass without any change to the file.
    failures: dict[str, str]
    #: Digests of the kept items for which it holds: those that it was given, and its own.
    kept: tuple[str, str]
    file_digest: str
    unreachable: tuple[str, ...]


class PlanStore(ExitStack):
    """The plans for one folder. They can be read until the store is closed."""

    def __init__(self, manifest: Manifest, folder: Path, services: Services) -> None:
        super().__init__()
        self._manifest, self._services, self._cache = manifest, services, services.cache
        self._folder = folder.resolve()
        self._ignored = (str(self._folder), str(self._cache.root))
        # Several tasks may read one corpus.
        self._state_of = functools.cache(functools.partial(state_of, ignored=self._ignored))
        self._shared_key = [
            manifest.model_dump(mode="json", include={"builder", "seed", "splits"}),
            [services.limit, sorted(services.withdrawn), os.environ.get(ENCODING_VARIABLE)],
            [tool_versions(), state_of(earmark.__path__).digest],
        ]
        # Another package's code, or the user's own, may read files in ways that we do not see.
        is_usable = not (services.dry_run or has_outside_plugins("builders", "corpora"))
        self._storable = {
            name
            for name, task in manifest.tasks.items()
            if is_usable and not any(own_code_in(task))
        }
        #: For each task whose items may change, the files and folders that it could not reach.
        self.unreachable: dict[str, list[Path]] = {}

    def load(self, task: str, kept_digest: str) -> TaskPlan | None:
        """The task's stored plan, if planning would give the same."""
        if (basis := self._valid_basis(task)) and kept_digest in basis.kept:
            with suppress(OSError):
                facts, path = self._get("facts", task, basis.file_digest), self._path(task)
                file = self.enter_context(path.open("rb"))
                if facts and file_digest(path, "blake3") == basis.file_digest:
                    if kept_digest != facts["lines_digest"]:  # The folder has other items.
                        self.unreachable[task] = list(map(Path, basis.unreachable))
                    return TaskPlan(PlanFacts(**facts), file, is_loaded=True)
        return None

    def make(self, task: str, kept_digest: str, plan: Callable[[IO[bytes]], PlanFacts]) -> TaskPlan:
        """Let `plan` write the items. Keep them if they are complete and no input has changed."""
        started_ns, sources = time.time_ns() - CLOCK_TICK_NS, self._services.sources
        self._cache.root.mkdir(parents=True, exist_ok=True)
        file = tempfile.TemporaryFile(dir=self._cache.root)  # noqa: SIM115
        self.callback(_discard, file)
        sources.forget()
        with noting_inputs() as noted, naming(self._cache.root):
            facts = plan(file)
        given = map(str, _paths_in(self._manifest.tasks[task].model_dump()))
        in_cache = f"{self._cache.root}{os.sep}"
        inputs = tuple(sorted(p for p in {*given, *noted} if not p.startswith(in_cache)))
        state = state_of(inputs if self._folder.exists() else (), self._ignored)
        failed = (p for p, error in sources.failures.items() if isinstance(error, UnreachableAudio))
        self.unreachable[task] = [*failed, *map(Path, state.unreachable)]
        if task not in self._storable:
            return TaskPlan(facts, file)
        self._put(None, "basis", task)
        if facts.ids and facts.is_complete and state.last_change_ns < started_ns:
            with replacing(self._path(task)) as scratch, scratch.open("wb") as copy:
                file.seek(0)
                shutil.copyfileobj(file, copy)
            basis = _Basis(
                key=self._key(task),
                inputs=inputs,
                inputs_state=state.digest,
                failures={str(path): error.reason for path, error in sources.failures.items()},
                kept=(kept_digest, facts.lines_digest),
                file_digest=file_digest(self._path(task), "blake3"),
                unreachable=list(map(str, self.unreachable[task])),
            )
            self._put([basis.file_digest, facts.model_dump()], "facts", task)
            self._put(basis.model_dump(), "basis", task)
        return TaskPlan(facts, file)

    def unchanged_summary(self, options: object) -> BuildSummary | None:
        """The last build's summary, if this one would change nothing."""
        last = self._storable and self._get("build", "", self._build_key(options))
        if not (
            last
            and all(map(self._valid_basis, self._manifest.tasks))
            and all(self._cache.holds(self._folder / name, sha) for name, sha in last["clips"])
        ):
            return None
        summary = TypeAdapter(BuildSummary).validate_python(last["summary"])
        changes = Changes(added=0, removed=0, changed=0, unchanged=summary.items)
        return replace(summary, rendered_clips=0, rendered_bytes=0, changes=changes)

    def keep_summary(
        self, options: object, summary: BuildSummary, clips: Mapping[str, str | None]
    ) -> None:
        """`clips` has the digest of each of the folder's clips, by its path."""
        content = TypeAdapter(BuildSummary).dump_python(summary, mode="json")
        last = {"summary": content, "clips": list(clips.items())}
        self._put([self._build_key(options), last], "build", "")

    def _valid_basis(self, task: str) -> _Basis | None:
        stored = task in self._storable and self._cache.get(_CACHE_KIND, self._slot("basis", task))
        if not stored or stored["key"] != self._key(task):
            return None
        basis = _Basis(**stored)
        if self._state_of(basis.inputs).digest != basis.inputs_state:
            return None
        self._services.sources.forget()
        self._services.sources.probe(map(Path, basis.failures))
        failures = {str(path): e.reason for path, e in self._services.sources.failures.items()}
        return basis if failures == basis.failures else None

    def _key(self, task: str) -> str:
        return digest_of([self._shared_key, self._manifest.tasks[task].model_dump(mode="json")])

    def _build_key(self, options: object) -> str:
        tasks = list(self._manifest.tasks)
        bases = [self._cache.get(_CACHE_KIND, self._slot("basis", task)) for task in tasks]
        records = state_of([str(self._folder)], [str(self._folder / AUDIO_FOLDER)]).digest
        return digest_of([options, self._manifest.model_dump(mode="json"), tasks, bases, records])

    def _get(self, part: str, task: str, key: str) -> Any:
        stored = self._cache.get(_CACHE_KIND, self._slot(part, task))
        return stored[1] if stored and stored[0] == key else None

    def _put(self, value: object, part: str, task: str) -> None:
        self._cache.put(_CACHE_KIND, self._slot(part, task), value)

    def _slot(self, part: str, task: str) -> str:
        """Each folder has its own plans, because a model's drafts must not reach another one."""
        return digest_of([str(self._folder), task, part])

    def _path(self, task: str) -> Path:
        return self._cache.path("plans", self._slot("items", task), ".jsonl")


def input_paths(manifest: Manifest) -> list[Path]:
    return list(_paths_in([task.model_dump() for task in manifest.tasks.values()]))


def _paths_in(settings: object) -> Iterator[Path]:
    if isinstance(settings, Path):
        yield settings
    elif isinstance(settings, dict | list | tuple):
        for each in settings.values() if isinstance(settings, dict) else settings:
            yield from _paths_in(each)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing repeats a write that failed, and that was already reported.
        file.close()
