"""What the checks look at. Costly data is computed once, and only when a check needs it."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.traits import Traits
from earmark.benchmark.variants import without_variants
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.runs.folder import Run
from earmark.models.runner import Runner
from earmark.qa.audio import BenchmarkAudio
from earmark.qa.files import AudioCollection
from earmark.qa.run_answers import Answers
from earmark.qa.spans import stated_duration_s

T = TypeVar("T")
Label = TypeVar("Label", bound=Hashable)


@dataclass(frozen=True)
class Subject:
    benchmark: Benchmark
    cache: Cache
    workers: Workers
    #: Other benchmarks and training audio, which should share no sound with it.
    against: Sequence[AudioCollection] = ()
    runs: Sequence[Run] = ()
    recogniser: Runner | None = None

    @property
    def items(self) -> Sequence[Item]:
        return self.benchmark.items

    @cached_property
    def without_variants(self) -> "Subject":
        items = without_variants(self.items)
        if len(items) == len(self.items):
            return self
        return replace(self, benchmark=replace(self.benchmark, items=items))

    @cached_property
    def tasks(self) -> Mapping[str, Sequence[Item]]:
        return grouped(self.items, lambda item: item.task)

    @cached_property
    def audio(self) -> BenchmarkAudio:
        return BenchmarkAudio(self.benchmark, self.cache, self.workers)

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.benchmark, self.runs)

    def traits(self, item: Item) -> Traits:
        return self.benchmark.traits(item)

    def durations_s(self, item: Item) -> list[float]:
        """The clips' lengths: measured if possible, or else from the metadata or the timestamp."""
        measured = [file.shape.duration_s for _, file in self.audio.heard(item)]
        recorded = [clip.duration_s for clip in item.audio if clip.duration_s]
        return measured or recorded or list(filter(None, [stated_duration_s(item)]))

    def task_settings(self, task: str) -> Mapping[str, Any]:
        """The task's section of the manifest. An imported benchmark has none."""
        manifest: Any = self.benchmark.header.manifest or {}
        return dict(manifest.get("tasks", {}).get(task) or {})


def grouped(things: Iterable[T], key: Callable[[T], Label]) -> dict[Label, list[T]]:
    groups: dict[Label, list[T]] = {}
    for thing in things:
        groups.setdefault(key(thing), []).append(thing)
    return groups
