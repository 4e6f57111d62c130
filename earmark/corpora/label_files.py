"""Finding a downloaded corpus's label files, and the audio that they name."""

import re
from collections.abc import Iterable
from pathlib import Path

from earmark.corpora.corpus import MissingCorpus, audio_files, files_below

_LISTING_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx"}


def listings_at(path: Path, name_pattern: str) -> list[Path]:
    """Return `path` if it is a file, or else the label files below it whose names match."""
    if path.is_file():
        return [path]
    found = files_below(path, _LISTING_SUFFIXES)
    return [file for file in found if re.fullmatch(name_pattern, file.name, re.IGNORECASE)]


def required_listings(path: Path, name_pattern: str, layout: str) -> list[Path]:
    if listings := listings_at(path, name_pattern):
        return listings
    raise MissingCorpus(f"{path} has no label file. Expected {layout}.")


class AudioIndex:
    """Finds audio by file stem, because mirrors often move or convert a corpus's files."""

    def __init__(self, root: Path, layout: str) -> None:
        self.root = root
        self._paths: dict[str, Path] = {}
        for path in audio_files(root):
            self._paths.setdefault(_portable(path.stem), path)
        if not self._paths:
            raise MissingCorpus(f"{root} has no audio. Expected {layout}.")

    def find(self, stems: Iterable[str], expected: Path) -> Path:
        """Return the file with one of these stems, or `expected` if there is none."""
        return next(filter(None, (self._paths.get(_portable(stem)) for stem in stems)), expected)


def _portable(stem: str) -> str:
    """Replace colons. Windows forbids them in file names, so unpacking tools replace them there."""
    return re.sub("[:\uf03a\uf022]", "_", stem)
