"""What a published layout is, and how one is recognised."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.core.files import copy_file, path_inside
from earmark.core.plugins import load_plugin, plugin_names
from earmark.core.records import Settings, parse_options


class Export:
    """The folder that a format writes to."""

    def __init__(self, benchmark: Benchmark, folder: Path) -> None:
        self.benchmark = benchmark
        self.folder = folder
        #: The clips that the benchmark names but does not hold.
        self.missing_audio: set[str] = set()

    def path(self, relative: str) -> Path:
        """Refuses a path that an item's id or an imported row would lead out of the folder."""
        return path_inside(self.folder, relative)

    def copy_audio(self, clip: Clip, relative: str) -> None:
        source, destination = self.benchmark.own_audio_path(clip), self.path(relative)
        if not source.is_file():
            self.missing_audio.add(relative)
        elif not destination.exists():
            copy_file(source, destination)


class Format(ABC):
    """The class behind an `earmark.formats` entry point."""

    #: What `earmark import --option KEY=VALUE` may set.
    OPTIONS: ClassVar[type[Settings]] = Settings
    #: The files of a Hub repository whose content `read` needs. `*` does not match a slash.
    METADATA: ClassVar[tuple[str, ...]] = ("*.json", "*.jsonl", "*/*.json")

    def __init__(self, options: Mapping[str, object] | None = None) -> None:
        self.options = parse_options(self.OPTIONS, options or {})

    @classmethod
    @abstractmethod
    def recognises(cls, path: Path) -> bool:
        """Whether the file or folder is in this layout, judged by its content."""

    @abstractmethod
    def read(self, path: Path) -> Benchmark:
        """The benchmark in place, faults and all, whether or not its audio is there.

        Each clip's `published_path` is the path as the file spells it, for `write` to restore.
        """

    @abstractmethod
    def write(self, export: Export) -> Iterable[str]:
        """Write `export.benchmark`. Returns notes on whatever the layout cannot hold."""


def load_format(name: str) -> type[Format]:
    kind: type[Format] = load_plugin("formats", name, "format")
    return kind


def recognise_format(path: Path) -> type[Format] | None:
    kinds = map(load_format, plugin_names("formats"))
    return next((kind for kind in kinds if kind.recognises(path)), None)
