"""A benchmark in memory, wherever it came from."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.hand_edits import HandEdit
from earmark.benchmark.item import Clip, Event, Item
from earmark.benchmark.selection import filter_items
from earmark.benchmark.stored.header import PARENT_TAG, Header
from earmark.benchmark.stored.timelines import StoredTimelines
from earmark.benchmark.suite import Suite
from earmark.benchmark.suite_lookup import suite_of
from earmark.benchmark.traits import Traits
from earmark.core.errors import InputError
from earmark.core.plugins import loaded
from earmark.core.storage.files import path_inside

if TYPE_CHECKING:
    import pandas as pd


class AudioSupply(ABC):
    """Audio that is unpacked or downloaded only when something needs it."""

    #: Whether the clips' digests were computed while it was read, and so prove nothing.
    DIGESTS_ON_READING = False

    @abstractmethod
    def place(self, clip: Clip) -> Path:
        """Where the clip's file is once it has been fetched."""

    @abstractmethod
    def fetch(self, clips: Sequence[Clip]) -> None:
        """Put these clips in their places. One that the source does not hold stays missing."""


@dataclass(frozen=True)
class Benchmark:
    #: The folder that the clips' paths are relative to, unless there is a `supply`.
    root: Path
    header: Header = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)
    supply: AudioSupply | None = field(default=None, repr=False, compare=False)
    #: Where the timelines are, if the items were read without them.
    timelines: StoredTimelines | None = field(default=None, repr=False, compare=False)
    #: For a benchmark folder, what its log made of all its items, and what was edited by hand.
    decisions: Decisions[Item] = field(default_factory=Decisions, repr=False, compare=False)
    hand_edits: Sequence[HandEdit] = field(default=(), repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __getitem__(self, position: int) -> Item:
        return self.items[position]

    def __bool__(self) -> bool:
        """An empty benchmark is true too, so that `if benchmark` still tests for None."""
        return True

    def _repr_html_(self) -> str:
        from earmark.benchmark.notebook import benchmark_html

        return benchmark_html(self)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each item, with the paths of its clips and a column for each tag."""
        import pandas as pd

        from earmark.benchmark.notebook import item_row

        return pd.DataFrame([item_row(self, item) for item in self.items])

    @property
    def name(self) -> str:
        return self.header.name

    @cached_property
    def suite(self) -> Suite:
        """All that is particular to this kind of benchmark."""
        return suite_of(self.header)

    @cached_property
    def by_parent(self) -> tuple["Benchmark", ...]:
        """For a merged benchmark, the items of each parent. Any other has only itself."""
        if len(headers := self.header.parent_headers) == 1:
            return (self,)
        return tuple(
            replace(
                self,
                header=header,
                items=tuple(i for i in self.items if i.tags.get(PARENT_TAG) == name),
            )
            for name, header in headers.items()
        )

    def parent_of(self, item: Item) -> "Benchmark":
        return next(
            (each for each in self.by_parent if each.name == item.tags.get(PARENT_TAG)), self
        )

    def traits(self, item: Item) -> Traits:
        return self.parent_of(item)._traits_of(item)

    @cached_property
    def _traits_of(self) -> Callable[[Item], Traits]:
        return loaded(self.suite.traits) if self.suite.traits else _no_traits

    def timeline_of(self, item: Item) -> tuple[Event, ...]:
        return self.timelines.of(item) if self.timelines else item.timeline or ()

    def audio_path(self, clip: Clip, fetch: bool = True) -> Path:
        """Where the clip's file is, or would be. A path that leaves the benchmark is refused."""
        if self.supply is None:
            return path_inside(self.root, clip.path)
        if fetch:
            self.fetch_audio([clip])
        return self.supply.place(clip)

    def fetch_audio(self, clips: Iterable[Clip]) -> None:
        """Fetch many clips at once. This is faster than calling `audio_path` for each."""
        if (supply := self.supply) is None:
            return
        if missing := {clip.path: clip for clip in clips if not supply.place(clip).is_file()}:
            supply.fetch(list(missing.values()))

    def own_audio_path(self, clip: Clip) -> Path:
        """`audio_path` for a file that will be shared. Links out of the folder are refused."""
        path = self.audio_path(clip)
        return path if self.supply else file_within(self.root, clip.path)

    def only_split(self, split: str | None) -> Self:
        """The items of one split, or all of them for None."""
        if split is None:
            return self
        try:
            return replace(self, items=tuple(filter_items(self.items, {"split": [split]})))
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error


def _no_traits(_: Item) -> Traits:
    return Traits()


def file_within(root: Path, relative: str) -> Path:
    """`root / relative`, provided that it is still within `root` once links are followed."""
    path, boundary = path_inside(root, relative), root.resolve()
    for folder in boundary.parents:
        # In Hugging Face's cache, every file of a snapshot is a link to a blob beside it.
        if folder.name == "snapshots" and folder.parent.name.startswith("datasets--"):
            boundary = folder.parent.parent
    if not (target := path.resolve()).is_relative_to(boundary):
        raise InputError(
            f"{path} leads by a link to {target}, which is outside {root}, so it is not copied. "
            "If it belongs to the benchmark, put a copy in place of the link."
        )
    return path
