"""A format reads and writes the layout of files in which a benchmark is published."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.core.plugins import load_plugin, plugin_names
from earmark.core.records import Settings, parse_options
from earmark.core.storage.files import copy_file, path_inside


class Export:
    """The folder that a format writes to."""

    def __init__(self, benchmark: Benchmark, folder: Path) -> None:
        self.benchmark = benchmark
        self.folder = folder
        #: The clips that the benchmark names, but whose files are missing.
        self.missing_audio: set[str] = set()

    def path(self, relative: str) -> Path:
        """Return a path inside the folder. An id or imported path that leads outside is refused."""
        return path_inside(self.folder, relative)

    def copy_audio(self, clip: Clip, relative: str) -> None:
        source, destination = self.benchmark.own_audio_path(clip), self.path(relative)
        if not source.is_file():
            self.missing_audio.add(relative)
        elif not destination.exists():
            copy_file(source, destination)


class Format(ABC):
    """The class behind an `earmark.formats` entry point."""

    #: What `earmark import --option NAME=VALUE` may set.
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
        """Open the benchmark where it is, even if it has faults or its audio is missing.

        Each clip's `published_path` is the path as the file spells it, so `write` can restore it.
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
