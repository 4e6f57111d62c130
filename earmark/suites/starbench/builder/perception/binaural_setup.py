"""The head, rooms and dry (echo-free) sources from which binaural clips are rendered."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from earmark.audio.edits import Span, converted
from earmark.audio.everyday_sounds import EverydaySound, SoundName
from earmark.audio.geometry import Point, Position
from earmark.audio.hrtf import KEMAR, read_head
from earmark.audio.recipe import Recipe
from earmark.audio.rooms import InRoom, Room, shifted
from earmark.audio.samples import to_frames
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece, usable_pieces
from earmark.builders.scenes.stems import RawSound, make_stems
from earmark.core.errors import InputError, counted
from earmark.core.records import Grid, ManifestPath, Settings
from earmark.corpora.corpus import read_corpus

RATE_HZ = 44100
#: If a source were nearer to a wall, its reflection would merge with the direct sound.
WALL_CLEARANCE_M = 0.25

#: A sound is lowered by a random amount up to this, so that its level says nothing about its
#: direction. Hearing research calls this roving.
_ROVING_DB = 10
# The limits are far above real use. A larger room would need a very long response.
_MOST_ROOMS = _MOST_LISTENERS = 100
_LONGEST_WALL_M = 500
#: The user's sources get this loudness, as far as their peaks allow.
_SOURCE_LUFS, _HIGHEST_PEAK_DBFS = -20, -1
_SEARCHED_S = 60

_SYNTHESISED: tuple[SoundName, ...] = ("alarm", "applause", "telephone")


class FurnishedRoom(Room):
    #: The positions of up to 100 listeners. Each faces along the first axis.
    listeners_m: Annotated[Grid[Point], Field(max_length=_MOST_LISTENERS)]

    @model_validator(mode="after")
    def _can_be_simulated(self) -> Self:
        if max(self.size_m) > _LONGEST_WALL_M:
            raise ValueError(f"a wall may be at most {_LONGEST_WALL_M} m long; lower size_m")
        for listener_m in self.listeners_m:
            if not self.holds(listener_m):
                raise ValueError(f"the listener at {list(listener_m)} is outside the room; move it")
        return self


_ROOMS = {
    "small": FurnishedRoom(size_m=(4, 3.5, 2.8), listeners_m=((2.1, 1.6, 1.4), (1.4, 2.1, 1.5))),
    "medium": FurnishedRoom(size_m=(8, 6, 3.5), listeners_m=((3.8, 2.8, 1.5), (1.5, 3.4, 1.6))),
    "large": FurnishedRoom(size_m=(20, 15, 8), listeners_m=((9, 7, 1.6), (4, 9, 1.5))),
}


class BinauralSettings(Settings):
    #: The head's responses, as a SOFA file of the convention SimpleFreeFieldHRIR. The default is
    #: the KEMAR head.
    sofa: ManifestPath | None = None
    #: What to do with a direction that the head does not have. `nearest` uses the nearest one and
    #: records it as `heard_as` in the item's details. `error` stops.
    unmeasured: Literal["nearest", "error"] = "nearest"
    #: Up to 100 rooms, by name, with walls of up to 500 m. A source stays 0.25 m from the walls. A
    #: grid that fits in no room is an error.
    rooms: dict[str, FurnishedRoom] = Field(
        default_factory=_ROOMS.copy, min_length=1, max_length=_MOST_ROOMS
    )
    #: Recordings without reverberation, as a folder with a sub-folder for each label, or a table
    #: with `path` and `label`. The default is a synthesised alarm, applause and telephone.
    sources: ManifestPath | None = None
    #: The longest time that a source plays.
    source_s: PositiveFloat = Field(2.4, ge=0.5, le=60)
    #: The gain for both ears, before each sound's random lowering.
    gain_db: float = Field(-6, ge=-60, le=60)


@dataclass(frozen=True)
class DrySource:
    #: Its label, or else its file's name. A question must never show a file's name.
    name: str
    recipe: Recipe
    has_label: bool = True
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Spot:
    """A listener's place in a room."""

    room_name: str
    room: Room
    listener_m: Point

    @property
    def name(self) -> str:
        return f"{self.room_name} {self.listener_m}"

    def fits(self, positions: Sequence[Position]) -> bool:
        points_m = (shifted(self.listener_m, position.offset_m) for position in positions)
        return all(self.room.holds(point_m, WALL_CLEARANCE_M) for point_m in points_m)


class BinauralSetup:
    """The settings, with their files read."""

    def __init__(self, settings: BinauralSettings, context: PlanContext) -> None:
        self._settings = settings
        self.source_s = settings.source_s
        self._head_path = settings.sofa or KEMAR
        self._head = read_head(self._head_path, RATE_HZ)
        self._substitutes: dict[Position, Position] = {}
        sofa = settings.sofa
        self.head_digest = context.services.sources.register(sofa) if sofa else None
        self.sources = list(_dry_sources(settings, context))
        self.spots = [
            Spot(name, Room(**room.model_dump(exclude={"listeners_m"})), listener_m)
            for name, room in settings.rooms.items()
            for listener_m in room.listeners_m
        ]

    def is_measured(self, position: Position) -> bool:
        return self._substitute(position) == position

    def heard(self, position: Position) -> Position:
        """Return the measured position that is used for the direct sound."""
        substitute = self._substitute(position)
        if substitute != position and self._settings.unmeasured == "error":
            raise InputError(
                f"{self._head_path.name} has no measurement at azimuth {position.azimuth_deg:g}°, "
                f"elevation {position.elevation_deg:g}°. Change the grid, give another `sofa`, "
                "or set `unmeasured: nearest`."
            )
        return substitute

    def gain_db(self, nearest_m: float = 1) -> float:
        """One gain for all clips of a comparison.

        It leaves headroom for a source closer than 1 m.
        """
        return round(self._settings.gain_db + 20 * math.log10(min(1, nearest_m)), 2)

    def roved_gain_db(self, draw: random.Random, nearest_m: float = 1) -> float:
        return round(self.gain_db(nearest_m) - draw.uniform(0, _ROVING_DB), 2)

    def placed(self, dry: Recipe, spot: Spot, position: Position, gain_db: float) -> Recipe:
        return InRoom(
            of=dry,
            room=spot.room,
            listener_m=spot.listener_m,
            offset_m=position.offset_m,
            head_digest=self.head_digest,
            gain_db=gain_db,
        )

    def _substitute(self, position: Position) -> Position:
        if position not in self._substitutes:
            self._substitutes[position] = self._head.substitute(position) or position
        return self._substitutes[position]


def _dry_sources(settings: BinauralSettings, context: PlanContext) -> Iterator[DrySource]:
    if settings.sources is None:
        frames = to_frames(settings.source_s, RATE_HZ)
        for name in _SYNTHESISED:
            seed = context.random("take", name).getrandbits(32)
            yield DrySource(
                name, EverydaySound(name=name, seed=seed, rate_hz=RATE_HZ, frames=frames)
            )
        return
    sounds = {}
    for piece, opening in recordings_in(settings.sources, context):
        recording = piece.recording
        title = (recording.label or Path(recording.name).stem).replace("_", " ")
        sounds[RawSound(title, converted(opening, RATE_HZ, 1), recording.name)] = recording
    if not (stems := make_stems(sounds, context, settings.source_s)):
        raise InputError(f"All recordings in {settings.sources} are silent. Replace them.")
    if long := sum(sound.recipe.shape.duration_s > settings.source_s for sound in stems):
        context.note(
            f"{counted(long, 'dry source')} cut to {settings.source_s:g} s from the first sound"
        )
    for sound, stem in stems.items():
        loudness_lufs = min(_SOURCE_LUFS, stem.loudness_lufs + _HIGHEST_PEAK_DBFS - stem.peak_dbfs)
        yield DrySource(
            sound.label, stem.at(loudness_lufs), bool(sounds[sound].label), stem.sources
        )


def recordings_in(path: Path, context: PlanContext) -> list[tuple[Piece, Span]]:
    """The recordings of a folder or a table, each with its first minute."""
    corpus = "table" if path.is_file() else "folder"
    if not (pieces := usable_pieces(read_corpus(corpus, path, "sound"), None, context)):
        raise InputError(f"No recording in {path} can be read. Repair or replace them.")
    return [(p, p.span.cut(0, min(p.span.frames, _SEARCHED_S * p.span.rate_hz))) for p in pieces]
