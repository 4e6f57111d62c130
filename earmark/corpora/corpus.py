"""What a corpus reader is, and what it yields."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.core.errors import InputError
from earmark.core.plugins import check_plugin_name, load_plugin
from earmark.core.text import natural_order

#: The annotation that asks a reader for transcripts rather than for some kind of label.
TEXT = "text"

CorpusName = Annotated[
    str, AfterValidator(lambda name: check_plugin_name("corpora", name, "corpus"))
]


class MissingCorpus(InputError):  # noqa: N818
    """A task's input is not on this machine. The manifest's other tasks can still be built."""


@dataclass(frozen=True, slots=True)
class Recording:
    """A file, or a span of one, with what the corpus says about it."""

    path: Path
    #: The path relative to the corpus, with forward slashes.
    name: str
    label: str | None = None
    text: str | None = None
    #: The speaker or location, where the corpus has one.
    group: str | None = None
    #: A chapter or session within the group, which a joined clip does not run beyond.
    sequence: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    #: Where the user can find it listed, such as "clips.csv, row 7".
    listed_at: str | None = None

    @property
    def key(self) -> str:
        """What tells it from the corpus's other recordings."""
        if not self.start_s and self.end_s is None:
            return self.name
        end = "" if self.end_s is None else f"{self.end_s:.3f}"
        return f"{self.name}[{self.start_s or 0:.3f}:{end}]"


@dataclass(frozen=True)
class Corpus:
    """The object behind an `earmark.corpora` entry point."""

    #: Given the manifest's path and the annotation wanted: TEXT, or a kind of label ("scene").
    read: Callable[[Path, str], Iterable[Recording]]
    #: Completes the sentence "Expected ...", and says where to get a public corpus.
    layout: str


def read_corpus(name: str, path: Path, annotation: str) -> list[Recording]:
    """A corpus's recordings, in an order that does not depend on the file system or the table."""
    corpus: Corpus = load_plugin("corpora", name, "corpus")
    if not path.exists():
        raise MissingCorpus(f"{path} does not exist. Expected {corpus.layout}.")
    recordings = list(corpus.read(path, annotation))
    if not recordings:
        raise MissingCorpus(f"{path} has no recordings. Expected {corpus.layout}.")
    return sorted(recordings, key=lambda recording: natural_order(recording.key))


def audio_files(root: Path) -> Iterator[Path]:
    """Every audio file below `root`, through links, without the clutter that archives bring."""
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (real_folder := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX"))
        )
        for name in sorted(names):
            path = Path(folder, name)
            if not name.startswith(".") and path.suffix.lower() in AUDIO_SUFFIXES:
                yield path


def name_within(root: Path, path: Path) -> str:
    """The same name on every system: macOS stores accents apart, and old archives hold Latin-1."""
    name = os.fsencode(Path(os.path.relpath(path, root)).as_posix())
    return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))
