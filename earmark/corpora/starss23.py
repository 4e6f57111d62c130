"""`starss23`: STARSS23's ambisonic recordings, and where each labelled sound is in them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from earmark.audio.geometry import Position
from earmark.core.text import read_text
from earmark.corpora.corpus import Corpus, Recording, audio_files, name_within
from earmark.tables.rows import raise_for_rows

FRAME_S = 0.1

_AUDIO, _LABELS = "foa_dev", "metadata_dev"
# The names of the classes, in the order of their numbers. Each is worded to follow "the".
_SOUNDS = (
    "woman's voice",
    "man's voice",
    "clapping",
    "telephone",
    "laughter",
    "household noise",
    "sound of footsteps",
    "door",
    "music",
    "musical instrument",
    "water tap",
    "bell",
    "knocking",
)


class Sighting(NamedTuple):
    """One sound during one frame of the labels."""

    frame: int
    sound: str
    #: Identifies the person who makes the sound. It is 0 if the source is not a person.
    source: int
    #: Only the direction is known, not the distance.
    position: Position


def _read(root: Path, annotation: str) -> Iterator[Recording]:
    for path in audio_files(root):
        if _AUDIO in path.parts:  # mic_dev has four channels too, but they are not ambisonics
            room = re.search(r"room\d+", path.stem)
            yield Recording(path, name_within(root, path), group=room[0] if room else None)


def read_sightings(audio_path: Path) -> list[Sighting]:
    """Read the labels of a recording, and convert the azimuths to clockwise."""
    parts = [_LABELS if part == _AUDIO else part for part in audio_path.parts]
    path = Path(*parts).with_suffix(".csv")
    sightings: list[Sighting] = []
    problems: list[tuple[int, str]] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = [cell.strip(' "') for cell in re.split(r"[,;|\t]", line.replace("−", "-"))]
        is_heading = not (sightings or problems or re.match(r"-?\d", cells[0]))
        if any(cells) and not is_heading:
            try:
                sightings.append(_sighting(cells))
            except (ValueError, IndexError, OverflowError):
                expected = "expected frame, class (0-12), source, azimuth and elevation as numbers"
                problems.append(
                    (number, f"{expected}, not '{line:.60}'; correct or remove the row")
                )
    raise_for_rows(path, problems)
    return sightings


def _sighting(cells: list[str]) -> Sighting:
    frame, sound, source, azimuth_deg, elevation_deg = (round(float(cell)) for cell in cells[:5])
    if min(frame, sound) < 0 or abs(elevation_deg) > 90:
        raise ValueError
    return Sighting(frame, _SOUNDS[sound], source, Position(-azimuth_deg % 360, elevation_deg))


STARSS23 = Corpus(
    _read,
    layout=f"{_AUDIO}/<split>/*.wav beside {_LABELS}/<split>/*.csv, "
    "as unpacked from STARSS23 on Zenodo",
)
