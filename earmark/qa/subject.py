"""What the checks look at. Whatever is costly is worked out once, and only if one asks."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.cache import Cache
from earmark.core.parallel import Workers
from earmark.evaluate.run_folder import Run
from earmark.models.runner import Runner
from earmark.qa.audio import Audio, Collection

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Subject:
    benchmark: Benchmark
    cache: Cache
    workers: Workers
    #: Other benchmarks and training audio, which should share no sound with it.
    against: Sequence[Collection] = ()
    runs: Sequence[Run] = ()
    recogniser: Runner | None = None

    @property
    def items(self) -> Sequence[Item]:
        return self.benchmark.items

    @cached_property
    def tasks(self) -> Mapping[str, Sequence[Item]]:
        return grouped(self.items, lambda item: item.task)

    @cached_property
    def audio(self) -> Audio:
        return Audio(self.benchmark, self.cache, self.workers)

    def task_settings(self, task: str) -> Mapping[str, Any]:
        """The task's section of the manifest. An imported benchmark has none."""
        manifest: Any = self.benchmark.header.manifest or {}
        return dict(manifest.get("tasks", {}).get(task) or {})


def grouped(things: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups
