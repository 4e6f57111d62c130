"""Finding the recording that a label file means."""

import difflib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.corpora.corpus import audio_files, name_within
from earmark.corpora.timed.label_file import BESIDE, LabelFile

#: What people add to a recording's name to name its label file. A number may be another take.
_ADDED_TO_A_NAME = re.compile(
    r"[_ -](?:labels?|annotations?|events?|sounds|speakers?|words?|phones?|transcript)"
    r"(?:[_ -]\D*)?$|\.\d*[^.\d][^.]*$|(?<=\.table)\.\d+$"
)
_MOST_NAMES_COMPARED = 2000


class RecordingIndex:
    """Names are compared without their case, their ending, or the way that accents are stored."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.paths = list(audio_files(root))
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths:
            self._by_stem[_stem(path.name)].append(path)

    def find(self, name: str, file: LabelFile) -> Path:
        """Raises ValueError, with a remedy, unless exactly one recording fits."""
        stated = PurePosixPath(name.replace("\\", "/"))
        stems = [_stem(stated.name)] if name != BESIDE else list(_stems_for(file.path))
        found = next(filter(None, map(self._by_stem.get, stems)), [])
        if len(found) > 1:
            found = self._nearest(found, stated, file.path)
        if len(found) == 1:
            return found[0]
        if found:
            names = " and ".join(name_within(self._root, path) for path in found[:2])
            raise ValueError(f"its labels fit both {names}; give the recordings different names")
        # Unlike `Path.is_file`, this does not fail on a name that is too long.
        if stated.suffix and os.path.isfile(elsewhere := file.path.parent / stated):  # noqa: PTH113
            return elsewhere.resolve()
        known = self._by_stem if len(self._by_stem) <= _MOST_NAMES_COMPARED else ()
        similar = difflib.get_close_matches(stems[0], known, n=len(known) or 1, cutoff=0.75)
        # Numbered recordings resemble each other, so only one with the same numbers is suggested.
        similar = [stem for stem in similar if _digits(stem) == _digits(stems[0])]
        remedy = (
            f"rename {self._by_stem[similar[0]][0].name} if it is meant" if similar else "add it"
        )
        raise ValueError(f"there is no recording called '{stated.name or stems[-1]}'; {remedy}")

    def _nearest(self, paths: list[Path], stated: PurePosixPath, label_path: Path) -> list[Path]:
        """Those whose folders, and then whose ending, best fit the label file and its words."""

        def fit(path: Path) -> tuple[int, bool, int, bool]:
            folders = path.parent.parts[::-1]
            return (
                sum(map(str.__eq__, folders, stated.parent.parts[::-1])),
                path.parent == label_path.parent,
                len(set(folders) & set(label_path.parent.parts)),
                path.name in (stated.name, label_path.stem) or f"{path.name}." in label_path.name,
            )

        best = max(map(fit, paths))
        return [path for path in paths if fit(path) == best]


def _stem(name: str) -> str:
    name = unicodedata.normalize("NFC", name).casefold()
    stem, dot, ending = name.rpartition(".")
    return stem if dot + ending in AUDIO_SUFFIXES else name


def _stems_for(label_path: Path) -> Iterator[str]:
    """`talk.en.vtt` may belong to `talk.en` or `talk`, and `talk_words.TextGrid` to `talk`."""
    stem, shorter = "", _stem(label_path.stem)
    while shorter != stem:
        yield (stem := shorter)
        shorter = _stem(_ADDED_TO_A_NAME.sub("", stem, count=1))


def _digits(name: str) -> list[str]:
    return re.findall(r"\d+", name)
