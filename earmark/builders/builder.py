"""A builder is a set of named tasks, and each task plans items."""

import random
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, Field

from earmark.audio.sources import Sources
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Omission, OmissionKind
from earmark.builders.splits.splitting import Splitter
from earmark.builders.taxonomy.coverage import Coverage
from earmark.core.digests import seeded_random, seeded_rank
from earmark.core.parallel import Workers
from earmark.core.records import Settings
from earmark.core.storage.cache import Cache
from earmark.corpora.videos import Videos
from earmark.models.replies.store import ReplyStore

#: The limit for one task. The largest task of the four benchmarks has 1,614 items.
MOST_ITEMS = 100_000
#: The reason for leaving out what uses such a recording.
WITHDRAWN = "it was withdrawn with `earmark fix --withdraw`"


def within_item_limit(count: int) -> int:
    """For a validator: refuse a number of items that could not be planned."""
    if count > MOST_ITEMS:
        raise ValueError(
            f"this asks for {count:,} items, and the limit for one task is {MOST_ITEMS:,}; lower it"
        )
    return count


#: A setting that gives a number of items.
ItemCount = Annotated[int, Field(ge=0), AfterValidator(within_item_limit)]
PositiveItemCount = Annotated[int, Field(gt=0), AfterValidator(within_item_limit)]


@dataclass(frozen=True)
class Services:
    """The cache, workers and source files that planning can use. All results are cached."""

    cache: Cache
    workers: Workers
    sources: Sources
    #: If true, slow or paid work is estimated instead of done.
    dry_run: bool = False
    #: How many items the build will keep. See `PlanContext.worth_planning`.
    limit: int | None = None
    #: The ids of items that must be rendered from a video that is no longer in the cache.
    lacking_sources: set[str] = field(default_factory=set)
    #: The folder that is being built. It keeps models' replies, so that a stopped build resumes.
    folder: Path | None = None
    #: If true, models are asked again although their replies are stored.
    fresh: bool = False
    #: The digests of the files that hold a withdrawn recording. Probing a copy adds its digest.
    withdrawn: set[str] = field(default_factory=set)

    @cached_property
    def last_reading(self) -> dict[str, Any]:
        """The corpus that was read last, because the next task often reads the same one."""
        return {}

    @cached_property
    def replies(self) -> ReplyStore:
        if self.folder is None or self.dry_run:
            return ReplyStore(self.cache)
        return ReplyStore(self.cache, self.folder, fresh=self.fresh, rechecks=False)

    @cached_property
    def videos(self) -> Videos:
        return Videos(self.cache)


@dataclass(frozen=True)
class PlanContext:
    """What one task needs to know about the build, and where it reports notes and omissions."""

    task: str
    seed: int
    services: Services
    #: What this task planned in the last build into the same folder, with the same seed.
    pinned: tuple[PlannedItem, ...] = ()
    left_out: list[Omission] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: A task that combines recordings asks `splits.sides` which of them may share an item.
    splits: Splitter = field(default_factory=Splitter)
    #: The name of the sheet that is being planned, if the task has several.
    sheet: str | None = None
    reasons_to_give_up: list[str] = field(default_factory=list)

    def random(self, *names: str | int) -> random.Random:
        """Return a random generator that depends only on the seed, the task and the names."""
        return seeded_random(self.seed, self.task, *names)

    def rank(self, *names: str | int) -> str:
        """Return a value to sort by, which gives a random order that the seed determines."""
        return seeded_rank(self.seed, self.task, *names)

    def worth_planning(self, ids: Sequence[str]) -> set[str]:
        """Choose the ids that are worth downloading or drafting for.

        With `--limit`, these are the items of the last build and enough others to reach the limit.
        """
        limit, previous = self.services.limit, {item.id for item in self.pinned}.intersection(ids)
        if limit is None or limit >= len(ids):
            return set(ids)
        others = sorted(set(ids) - previous, key=self.rank)
        chosen = previous.union(others[: max(0, limit - len(previous))])
        if len(chosen) < len(ids):
            self.note(f"limited to {len(chosen):,} of {len(ids):,} rows")
        return chosen

    def leave_out(self, name: str, reason: str, kind: OmissionKind) -> None:
        self.left_out.append(
            Omission(task=self.task, name=self._in_sheet(name), reason=reason, kind=kind)
        )

    def give_up(self, reason: str) -> None:
        """Say why no item can be made from this input, and what the user can change."""
        self.reasons_to_give_up.append(self._in_sheet(reason))

    def note(self, text: str) -> None:
        """Add a note to the build's summary and to `benchmark.json`."""
        self.notes.append(f"{self.task}: {self._in_sheet(text)}")

    def _in_sheet(self, text: str) -> str:
        return f"{self.sheet}: {text}" if self.sheet else text


class Task(Settings):
    """One entry of a manifest's `tasks`: its settings, and the code that plans its items."""

    #: Raise this when the task plans other items from the same settings. A folder then keeps its
    #: older items until it is built with `--replan`. If a default changes too, put its old value
    #: in `FORMER_DEFAULTS`, a dictionary on the class that has the setting.
    DESIGN: ClassVar[int] = 1
    #: Whether `plan` itself keeps those of `context.pinned` that are still valid.
    CHECKS_PREVIOUS_ITEMS: ClassVar[bool] = False
    #: Whether its items use the same few recordings on purpose, so that splits may share them.
    REUSES_RECORDINGS: ClassVar[bool] = False

    @abstractmethod
    def plan(self, context: PlanContext) -> Iterable[PlannedItem]:
        """Plan the task's items. All randomness must come from `context`."""

    def design_of(self, item: PlannedItem) -> int:
        """The newest design for this kind of item. Override it if only some kinds changed."""
        return self.DESIGN

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        """How the task's items fill its taxonomy, if it has one."""
        return ()


@dataclass(frozen=True)
class Builder:
    """A suite's `builder`, or the object behind an `earmark.builders` entry point."""

    tasks: Mapping[str, type[Task]]
    #: The commented manifest that `earmark init` writes.
    template: str
    #: The name of the protocol that scores its items. A suite's own protocol is found without it.
    protocol: str = "standard"


@dataclass(frozen=True)
class Demo:
    """A small benchmark that `earmark demo` builds, scores and checks, with no download."""

    #: The text of its manifest.
    manifest: str
    #: The specs of the models to score on it.
    models: tuple[str, ...] = ("random",)
    #: Writes the files that the manifest names into the given folder, where the manifest is.
    write_sources: Callable[[Path], None] | None = None
    judge: str | None = None
