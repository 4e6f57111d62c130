"""A benchmark in memory, wherever it came from."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from earmark.benchmark.header import Header
from earmark.benchmark.item import Clip, Item
from earmark.core.errors import InputError, suggestion
from earmark.core.files import path_inside


@dataclass(frozen=True)
class Benchmark:
    #: The folder that the clips' paths are relative to.
    root: Path
    header: Header = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)

    @property
    def name(self) -> str:
        return self.header.name

    def audio_path(self, clip: Clip) -> Path:
        """Where the clip's file is, or would be. A path that leaves the benchmark is refused."""
        return path_inside(self.root, clip.path)

    def only_split(self, split: str | None) -> Self:
        """The items of one split, or all of them for None."""
        if split is None:
            return self
        if split not in (splits := {item.split for item in self.items}):
            raise InputError(f"{self.name} has no split '{split}'. {suggestion(split, splits)}")
        return replace(self, items=tuple(item for item in self.items if item.split == split))
