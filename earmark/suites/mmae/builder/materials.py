"""The labelled recordings that scenes and arrangements are mixed from."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from earmark.audio.edits import converted
from earmark.audio.everyday_sounds import EverydaySound, SoundName
from earmark.audio.samples import to_frames
from earmark.builders.pieces import Piece
from earmark.builders.scenes.stems import RawSound
from earmark.core.digests import digest_of

Kind = Literal["sound", "music", "speech"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_LONGEST_HEARD_S = 60
_SYNTHESISED_S = (0.8, 1.4, 2.0, 12.0)


@dataclass(frozen=True)
class Material(RawSound):
    kind: Kind = "sound"
    #: False if the label only repeats the name of the file, so that it describes nothing.
    is_named: bool = True
    #: The stems of one song are played together, from the same moment.
    song: str | None = None

    @property
    def identity(self) -> str:
        return digest_of([self.label, self.kind, self.source, self.recipe.model_dump(mode="json")])


def synthesised(rate_hz: int) -> list[Material]:
    return [
        Material(name, EverydaySound(name=name, seed=take, rate_hz=rate_hz, frames=frames))
        for name in get_args(SoundName)
        for take, frames in enumerate(to_frames(each, rate_hz) for each in _SYNTHESISED_S)
    ]


def recorded(piece: Piece, kind: Kind, rate_hz: int, longest_s: int = _LONGEST_HEARD_S) -> Material:
    span, recording = piece.span, piece.recording
    opening = span.cut(0, min(span.frames, longest_s * span.rate_hz))
    label = recording.label or ""
    is_an_id = any(mark.is_speaker and mark.label == label for mark in recording.marks)
    return Material(
        label.replace("_", " "),
        converted(opening, rate_hz, 1),
        recording.name,
        kind,
        is_named=not (is_an_id or _is_file_name(label, recording.path)),
    )


def _is_file_name(label: str, path: Path) -> bool:
    """`dog` is a good label for dog.wav, but `bd_808` and `dog.wav` describe no sound."""

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.casefold())

    has_digit = any(character.isdigit() for character in label)
    is_whole_name = label.casefold().endswith(path.suffix.casefold()) and bool(path.suffix)
    return is_whole_name or (has_digit and words(label) == words(path.stem))
