"""`had`: the Half-truth Audio Dataset, whose fake utterances have a few synthetic words.

We never cut an utterance. If only the fake ones were cut, the cuts would reveal the label.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from earmark.core.errors import InputError, counted, listing
from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, Mark, Recording, name_within
from earmark.corpora.label_files import AudioIndex, required_listings

_LAYOUT = (
    "HAD_<split>/HAD_<split>_label.txt with its audio anywhere below, as unpacked from "
    "https://zenodo.org/records/10377492"
)
_SPAN = r"(\d+(?:\.\d+)?)-(\d+(?:\.\d+)?)-([TF])"
_LINE = re.compile(rf"(?P<stem>\S+?)(?:\.wav)?\s+(?P<spans>(?:{_SPAN}/?)+)\s+(?P<flag>[01])")


def _read(path: Path, annotation: str) -> Iterator[Recording]:
    label_files = required_listings(path, r".*label.*\.txt", _LAYOUT)
    audio = AudioIndex(path.parent if path.is_file() else path, _LAYOUT)
    for file in label_files:
        tags = {"subset": file.stem.removeprefix("HAD_").removesuffix("_label")}
        for number, line in _lines(file):
            spans = re.findall(_SPAN, line["spans"])
            marks = tuple(Mark("fake", float(a), float(b)) for a, b, kind in spans if kind == "F")
            is_fake = line["flag"] == "0"
            found = audio.find([line["stem"]], file.parent / f"{line['stem']}.wav")
            yield Recording(
                found,
                name_within(audio.root, found),
                label="fake" if is_fake else "real",
                sequence=tags["subset"],
                tags=tags,
                listed_at=f"{file.name}, line {number}",
                marks=marks,
                excluded=None if is_fake == bool(marks) else "its spans contradict its label",
            )


def _lines(file: Path) -> list[tuple[int, re.Match[str]]]:
    numbered = enumerate(map(str.strip, read_text(file).split("\n")), 1)
    parsed = [(number, _LINE.fullmatch(line)) for number, line in numbered if line]
    if faulty := [f"line {number}" for number, match in parsed if not match]:
        form = "NAME 0.00-1.26-T/1.26-2.12-F 0"
        raise InputError(
            listing(f"{file} has {counted(len(faulty), 'line')} not in the form '{form}'", faulty)
        )
    return [(number, match) for number, match in parsed if match]


HAD = Corpus(
    _read,
    _LAYOUT,
    annotations=("authenticity",),
    wordings={"authenticity": {"real": "Real", "fake": "Fake"}},
)
