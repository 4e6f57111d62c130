"""A benchmark in memory, wherever it came from."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from earmark.benchmark.header import Header
from earmark.benchmark.item import Clip, Item
from earmark.core.errors import InputError, suggestion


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
        root = Path(os.path.normpath(self.root.absolute()))
        path = Path(os.path.normpath(root / clip.path))
        if not path.is_relative_to(root):
            raise InputError(
                f"{self.name} names the audio file {clip.path}, which lies outside {root}. "
                "Move the file inside and give its path from there."
            )
        return path

    def only_split(self, split: str | None) -> Self:
        """The items of one split, or all of them for None."""
        if split is None:
            return self
        if split not in (splits := {item.split for item in self.items}):
            raise InputError(f"{self.name} has no split '{split}'. {suggestion(split, splits)}")
        return replace(self, items=tuple(item for item in self.items if item.split == split))
