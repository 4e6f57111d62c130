"""Finding a corpus's label files, and reading each in its format."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from earmark.core.errors import InputError, counted
from earmark.core.limits import LARGEST_TEXT_BYTES
from earmark.core.remarks import remark
from earmark.core.storage.file_changes import note_input
from earmark.core.text import read_text
from earmark.corpora.corpus import MissingCorpus, files_below, name_within
from earmark.corpora.timed.formats import plain_lines
from earmark.corpora.timed.formats.manifests import read_json
from earmark.corpora.timed.formats.subtitles import read_subtitles
from earmark.corpora.timed.formats.tables import read_label_table
from earmark.corpora.timed.formats.textgrid import read_textgrid
from earmark.corpora.timed.label_file import BESIDE, LabelFile
from earmark.tables.rows import MissingColumnError

#: The file beside a recording in which the `label` queue saves its labels. They replace the others.
REVIEWED_SUFFIX = ".reviewed.tsv"

_READERS: dict[str, Callable[[str, LabelFile], None]] = {
    ".textgrid": read_textgrid,
    ".rttm": plain_lines.read_rttm,
    ".uem": plain_lines.read_uem,
    ".srt": read_subtitles,
    ".vtt": read_subtitles,
    ".json": read_json,
    ".jsonl": read_json,
}
_SUFFIXES = {*_READERS, ".txt", ".lab", ".ann", ".tsv", ".csv", ".xlsx", ".gz"}
_HEADER = re.compile(r"\D+\t\D+\t\D+")
_ABOUT_THE_CORPUS = ("readme", "licen", "copying", "notes")


def is_label_text(text: str) -> bool:
    """Whether a text file holds timed labels, so that it must not be taken for a transcript."""
    start = text.lstrip()[:2000]
    return (
        plain_lines.looks_like_audacity(start)
        or start.startswith(("WEBVTT", 'File type = "ooTextFile', "Selection\t"))
        or (start.startswith("SPEAKER ") and "<NA>" in start)
        or " --> " in start[:100]
    )


def label_files(root: Path, named: Path | None) -> Iterator[LabelFile]:
    """The label files below `root`, or else those at `named` and those of the `label` queue."""
    if named and not named.exists():
        note_input(named)
        raise MissingCorpus(f"{named} does not exist. Correct `labels`.")
    waiting = list(files_below(named, _SUFFIXES)) if named and named.is_dir() else []
    if named and named.is_file():
        note_input(map_path := named.with_suffix(".uem"))
        waiting = [named, *([map_path] if map_path.is_file() else [])]
    below = files_below(root, _SUFFIXES)
    waiting += [path for path in below if not named or path.name.endswith(REVIEWED_SUFFIX)]
    seen, skipped = set(), []
    for path in waiting:
        if path in seen or (path != named and path.name.lower().startswith(_ABOUT_THE_CORPUS)):
            continue
        seen.add(path)
        file = LabelFile(path, name_within(root, path) if path.is_relative_to(root) else path.name)
        try:
            _read(file)
        except MissingColumnError:
            if path == named or path.name.endswith(REVIEWED_SUFFIX):
                raise
            skipped.append(file.name)
            continue
        file.raise_problems()
        waiting += (_included(name, path) for name in file.includes)
        yield file
    if skipped:
        remark(
            f"{counted(len(skipped), 'file')} in {root.name} had no timed labels, such as "
            f"{skipped[0]}. To see what such a file lacks, name it in `labels`."
        )


def _read(file: LabelFile) -> None:
    """Raises MissingColumnError for a file of another kind."""
    path, suffix = file.path, file.path.suffix.lower()
    if suffix == ".gz":
        if not path.stem.endswith((".json", ".jsonl")):
            raise MissingColumnError(f"{path} is an archive. Unpack it.")
        read_json(_unpacked(path), file)
    elif suffix in _READERS:
        _READERS[suffix](read_text(path), file)
    elif path.name.endswith(REVIEWED_SUFFIX):
        file.entry(BESIDE, 1)  # Without any row, it says that nothing is heard.
        read_label_table(file)
    elif suffix == ".xlsx":
        read_label_table(file)
    elif not (text := read_text(path)).strip():
        raise MissingColumnError(f"{path} is empty. Export the labels again.")
    elif plain_lines.looks_like_audacity(text) and not _has_header(text):
        plain_lines.read_audacity(text, file)
    else:
        del text
        read_label_table(file)


def _has_header(text: str) -> bool:
    return any(_HEADER.fullmatch(line) for line in text[:2000].split("\n")[:10])


def _unpacked(path: Path) -> str:
    note_input(path)
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            text = file.read(LARGEST_TEXT_BYTES + 1)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise InputError(f"{path} cannot be unpacked ({error}). Copy it again.") from error
    if len(text) > LARGEST_TEXT_BYTES:
        raise InputError(f"{path} unpacks to over {LARGEST_TEXT_BYTES / 1e6:,.0f} MB. Split it.")
    return text


def _included(name: str, manifest: Path) -> Path:
    """A manifest often has the paths of another machine, while the file lies beside it."""
    stated = manifest.parent / name
    return stated if stated.is_file() else manifest.with_name(Path(name).name)
