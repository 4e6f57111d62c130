"""What a build did, or would do."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import Omission
from earmark.builders.taxonomy.coverage import Coverage


@dataclass(frozen=True)
class TaskSize:
    task: str
    items: int
    duration_s: float


@dataclass(frozen=True)
class Changes:
    """How the items differ from those that the folder held before, judged by id and digest."""

    added: int
    removed: int
    changed: int
    unchanged: int

    @classmethod
    def between(cls, old: Mapping[str, str], after: Sequence[Item]) -> Self:
        """`old` has the digests from before the build, by id."""
        new = {item.id: item.digest for item in after}
        kept, unchanged = len(old.keys() & new.keys()), len(old.items() & new.items())
        return cls(len(new) - kept, len(old) - kept, kept - unchanged, unchanged)


@dataclass(frozen=True)
class BuildSummary:
    name: str
    path: Path
    dry_run: bool
    tasks: tuple[TaskSize, ...]
    clips: int
    size_bytes: int
    #: Clips that had to be rendered, or in a dry run would be.
    rendered_clips: int
    rendered_bytes: int
    left_out: tuple[Omission, ...]
    notes: tuple[str, ...]
    changes: Changes | None
    #: By task, for the tasks that have a taxonomy.
    coverage: Mapping[str, Sequence[Coverage]]
    #: A line for each item that is held back, as it is unclear whether a decision still applies.
    held: tuple[str, ...] = ()

    @property
    def items(self) -> int:
        return sum(task.items for task in self.tasks)

    @property
    def is_complete(self) -> bool:
        return not self.held and all(omission.kind != "undone" for omission in self.left_out)


def task_sizes(items: Sequence[Item]) -> tuple[TaskSize, ...]:
    durations_s = defaultdict(list)
    for item in items:
        durations_s[item.task].append(sum(clip.duration_s or 0 for clip in item.audio))
    return tuple(TaskSize(task, len(each), sum(each)) for task, each in durations_s.items())
