"""The interface of a corpus loader, and the recordings that it yields."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple, Protocol, TypeVar

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.core.errors import InputError, listing
from earmark.core.own_code import OwnCode, own_code_in_manifest
from earmark.core.plugins import check_plugin_name, load_plugin
from earmark.core.records import ManifestPath, Settings, added_field
from earmark.core.remarks import remark
from earmark.core.storage.file_changes import note_input
from earmark.core.storage.folders import own_folder_kind
from earmark.core.text import natural_order
from earmark.corpora.credits import Credit

#: Pass this annotation to ask a loader for transcripts instead of labels.
TEXT = "text"
#: The annotation whose labels are numbers of named entities.
ENTITIES = "entities"


class _Tagged(Protocol):
    @property
    def tags(self) -> Mapping[str, str]: ...


TaggedT = TypeVar("TaggedT", bound=_Tagged)

#: For each tag, the values that are wanted.
TagFilter = Mapping[str, Collection[str]]
#: A start and an end, in seconds.
Stretch = tuple[float, float]
#: A setting that takes one text or a list of them.
OneOrMore = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    Field(min_length=1),
]


class LabelSettings(Settings):
    """How to read a `timed` corpus. A task that takes a corpus has these as a base class."""

    #: For a `timed` corpus, the label file or a folder of them, if they are not beside the audio.
    labels: ManifestPath | None = added_field(None)
    #: For a `timed` corpus, the tiers to use. The default is all but those of words and phones.
    tier: OneOrMore | None = added_field(None)
    #: For a `timed` corpus, whether the labels are speakers. By default, the files decide.
    speakers: bool | None = added_field(None)


class MissingCorpus(InputError):  # noqa: N818
    """A task's input is not on this machine. The manifest's other tasks can still be built."""


class Mark(NamedTuple):
    """An event within a recording, such as a sound, a named entity or a synthetic segment."""

    label: str
    #: The times count from the start of the file, even if the recording is a span of it.
    start_s: float | None = None
    end_s: float | None = None
    #: The layer of the label file that has it, such as "words".
    tier: str = ""
    #: What is said, if that is known.
    text: str = ""
    #: Whether the label is a speaker's name or id, which a listener cannot hear.
    is_speaker: bool = False
    #: The two halves of `place`.
    listed_in: str = ""
    line: int = 0

    @property
    def times_s(self) -> Stretch:
        return self.start_s or 0.0, self.end_s or 0.0

    @property
    def place(self) -> str:
        """Where the user can find it, such as "talk.rttm, line 7"."""
        return f"{self.listed_in} {self.line}"


class Timing(NamedTuple):
    """What else is known about a whole recording with timed labels."""

    #: The tiers that the manifest chose. The recording has the marks of the others too.
    tiers: frozenset[str] = frozenset([""])
    #: The stretches that nobody labelled, in order. An end may be infinite.
    unlabelled: tuple[Stretch, ...] = ()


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
    #: A chapter or session within the group. A joined clip does not mix sequences.
    sequence: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    #: Where the user can find it listed, such as "clips.csv, row 7".
    listed_at: str | None = None
    marks: tuple[Mark, ...] = ()
    #: Why the recording must not be used even if its audio is intact, for example a missing age.
    excluded: str | None = None
    #: What is wrong with its labels, and the remedy. It is then reported as unusable.
    fault: str | None = None
    #: If this is set, a task that needs one label for each recording gets it cut into pieces.
    timing: Timing | None = None

    @property
    def labels(self) -> set[str]:
        """The recording's own label, and the labels of everything else that is heard in it."""
        return {mark.label for mark in self.marks} | ({self.label} if self.label else set())

    @property
    def key(self) -> str:
        """An id that is unique within the corpus: the name, plus the times if this is a span."""
        if not self.start_s and self.end_s is None:
            return self.name
        end = "" if self.end_s is None else f"{self.end_s:.3f}"
        return f"{self.name}[{self.start_s or 0:.3f}:{end}]"


@dataclass(frozen=True)
class Corpus:
    """The object behind an `earmark.corpora` entry point."""

    #: Takes the path from the manifest and the wanted annotation, which is TEXT or a kind of label
    #: such as "scene".
    read: Callable[[Path, str], Iterable[Recording]]
    #: Completes the sentence "Expected ...", and says where to get a public corpus.
    layout: str
    #: The annotations that the corpus has, with the default first. None means that it accepts any.
    annotations: tuple[str, ...] | None = None
    #: For each kind of label, the option text of each label, in their natural order.
    wordings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: Whether file names follow the order in which a group's recordings were made.
    is_chronological: bool = False
    #: Whether it is known to hold the same file under several names.
    has_copies: bool = False
    #: The credit for the dataset card. The credits of the built-in loaders are in `credits.yaml`.
    credit: Credit | None = None
    #: For a corpus that takes `LabelSettings`, this is called instead of `read`.
    read_timed: Callable[[Path, LabelSettings], Iterable[Recording]] | None = None


def _corpus_name(given: object, info: ValidationInfo) -> str:
    if (own := own_code_in_manifest(given, info)) is None:
        return check_plugin_name("corpora", str(given), "corpus")
    if isinstance(own.target, Corpus):
        return own
    if not callable(own.target) or isinstance(own.target, type):
        raise ValueError(f"{own} is no Corpus, and no function that yields recordings")
    return OwnCode.of(Corpus(own.target, layout=f"the recordings that {own} reads"), own)


#: The name of an installed reader, or `FILE.py:NAME` for your own.
CorpusName = Annotated[str, PlainValidator(_corpus_name, json_schema_input_type=str)]


def load_corpus(name: str) -> Corpus:
    corpus = load_plugin("corpora", name, "corpus")
    if not isinstance(corpus, Corpus):
        raise InputError(
            f"The corpus '{name}' holds text, not recordings. Use it for a comprehension task, "
            "such as scr."
        )
    return corpus


def read_corpus(
    name: str,
    path: Path,
    annotation: str,
    only: TagFilter | None = None,
    labels: LabelSettings | None = None,
) -> list[Recording]:
    """Return the recordings in an order that does not depend on the file system or the table."""
    corpus = load_corpus(name)
    if corpus.annotations and annotation not in corpus.annotations:
        raise InputError(
            f"The corpus '{name}' is annotated with {' and '.join(corpus.annotations)}, but this "
            f"task needs {annotation}. Choose another corpus, or list the files in a table."
        )
    given = [key for key in LabelSettings.model_fields if getattr(labels, key, None) is not None]
    if given and not corpus.read_timed:
        raise InputError(
            f"`{given[0]}` is only for `corpus: timed`. Remove it, or use that corpus."
        )

    def read(path: Path, annotation: str) -> Iterable[Recording]:
        if labels and corpus.read_timed:
            return corpus.read_timed(path, labels)
        return corpus.read(path, annotation)

    recordings = read_checked(path, corpus.layout, read, annotation, only or {})
    return sorted(recordings, key=lambda recording: natural_order(recording.key))


def read_checked(
    path: Path,
    layout: str,
    read: Callable[[Path, str], Iterable[TaggedT]],
    annotation: str,
    only: TagFilter,
) -> list[TaggedT]:
    """Return the entries that match `only`. The other entries are never kept in memory."""
    if not path.exists():
        raise MissingCorpus(f"{path} does not exist. Expected {layout}.")
    seen: dict[str, set[str]] = defaultdict(set)
    matching, is_empty = [], True
    for entry in read(path, annotation):
        is_empty = False
        if all(entry.tags.get(tag) in values for tag, values in only.items()):
            matching.append(entry)
        elif not matching:
            for tag, value in entry.tags.items():
                seen[tag].add(value)
    if is_empty:
        raise MissingCorpus(f"{path} has no recordings. Expected {layout}.")
    if not matching:
        tags = [f"{tag}: {', '.join(sorted(values)):.200}" for tag, values in seen.items()]
        raise InputError(
            listing(f"Nothing in {path} matches `only`. It has these tags", tags or ["none"])
        )
    return matching


def files_below(root: Path, suffixes: Collection[str], with_own: bool = False) -> Iterator[Path]:
    """Yield the files below `root` that have these suffixes.

    Links are followed, and hidden files and `__MACOSX` folders are skipped. So are the benchmarks,
    runs and caches that Earmark wrote there, unless `with_own` is true.
    """
    note_input(root)
    visited: set[str] = set()
    for folder, subfolders, names in os.walk(root, onerror=_remark_unlisted, followlinks=True):
        is_skipped = visited and not with_own and own_folder_kind(names)
        if is_skipped or (real_folder := os.path.realpath(folder)) in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(
            name for name in subfolders if not name.startswith((".", "__MACOSX"))
        )
        parent = Path(folder)
        for name in sorted(names):
            if not name.startswith(".") and name[name.rfind(".") :].lower() in suffixes:
                yield parent / name


def _remark_unlisted(error: OSError) -> None:
    if isinstance(error, PermissionError) and Path(error.filename).name != "lost+found":
        remark(f"the folder {error.filename} cannot be read, so its files were not used")


def audio_files(root: Path, with_own: bool = False) -> Iterator[Path]:
    return files_below(root, AUDIO_SUFFIXES, with_own)


def name_within(root: Path, path: Path) -> str:
    """Return the path relative to `root`, spelt in the same way on every system.

    macOS stores accents as separate characters, and old archives have Latin-1 names.
    """
    prefix, whole = f"{root}{os.sep}", str(path)
    is_plain = whole.startswith(prefix) and ".." not in whole  # relpath is ten times slower
    relative = whole[len(prefix) :] if is_plain else os.path.relpath(path, root)
    name = os.fsencode(relative.replace(os.sep, "/"))
    return unicodedata.normalize("NFC", name.decode(errors="backslashreplace"))
