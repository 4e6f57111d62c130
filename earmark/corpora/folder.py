"""`folder`: recordings in one sub-folder per label, or with a transcript file next to each."""

import sys
from collections.abc import Iterator
from pathlib import Path

from earmark.core.text import read_text
from earmark.corpora.corpus import TEXT, Corpus, Recording, audio_files, name_within
from earmark.corpora.timed.finding import is_label_text


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for path in audio_files(root):
        name = name_within(root, path)
        folders = map(sys.intern, name.split("/")[:-1])
        if annotation == TEXT:
            yield _transcribed(path, name, next(folders, None))
        else:
            yield Recording(path, name, label=next(folders, None), group=next(folders, None))


def transcript_beside(audio_path: Path) -> str | None:
    """The text in the .txt file of the same name, unless that holds timed labels."""
    path = audio_path.with_suffix(".txt")
    text = read_text(path) if path.is_file() else ""
    return None if is_label_text(text) else " ".join(text.split()) or None


def _transcribed(path: Path, name: str, group: str | None) -> Recording:
    text, beside = transcript_beside(path), path.with_suffix(".txt")
    if not text and beside.is_file() and is_label_text(read_text(beside)):
        fault = f"{beside.name} holds timed labels, not a transcript; use `corpus: timed`"
        return Recording(path, name, group=group, fault=fault)
    return Recording(path, name, text=text, group=group)


FOLDER = Corpus(
    _read,
    layout="a folder with one sub-folder of audio per label, or for transcription, "
    "audio files each beside a .txt of the same name",
)
