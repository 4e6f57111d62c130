"""`folder`: recordings in one sub-folder per label, or with a transcript file next to each."""

import sys
from collections.abc import Iterator
from pathlib import Path

from earmark.core.text import read_text
from earmark.corpora.corpus import TEXT, Corpus, Recording, audio_files, name_within


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for path in audio_files(root):
        name = name_within(root, path)
        folders = map(sys.intern, name.split("/")[:-1])
        if annotation == TEXT:
            yield Recording(path, name, text=transcript_beside(path), group=next(folders, None))
        else:
            yield Recording(path, name, label=next(folders, None), group=next(folders, None))


def transcript_beside(audio_path: Path) -> str | None:
    path = audio_path.with_suffix(".txt")
    return " ".join(read_text(path).split()) if path.is_file() else None


FOLDER = Corpus(
    _read,
    layout="a folder with one sub-folder of audio per label, or for transcription, "
    "audio files each beside a .txt of the same name",
)
