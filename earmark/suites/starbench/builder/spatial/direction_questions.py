"""Spatial questions about sounds of known direction, asked only where the answer is clear."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from earmark.audio.geometry import Position
from earmark.audio.store import ClipPlan
from earmark.benchmark.planned import PlannedItem
from earmark.language.wording import Wording
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind

#: The phrases of each kind's options, in their fixed order. A relation's first two are its sounds.
_OPTIONS = {
    "localisation": ("left", "ahead", "right"),
    "relation": ("same_direction",),
    "trajectory": ("left_to_right", "right_to_left", "still"),
}


@dataclass(frozen=True)
class Track:
    name: str
    #: The sound's positions at equal steps of time.
    positions: Sequence[Position]

    @property
    def laterals_deg(self) -> list[float]:
        return [position.lateral_deg for position in self.positions]

    def stays_near(self, position: Position, within_deg: float) -> bool:
        return all(position.angle_to(each) <= within_deg for each in self.positions)


class WordedQuestion(NamedTuple):
    kind: SpatialKind
    text: str
    choices: tuple[str, ...]
    answer_index: int

    def item(self, id_: str, clip: ClipPlan, origin: str, **fields: Any) -> PlannedItem:
        return PlannedItem(
            id=id_,
            task="spatial",
            question=self.text,
            choices=self.choices,
            answer=self.choices[self.answer_index],
            audio=(clip,),
            tags={"category": SPATIAL_CATEGORIES[self.kind], "origin": origin},
            **{"group": id_, **fields},
        )


class DirectionQuestion(NamedTuple):
    kind: SpatialKind
    #: The sounds that it is about.
    tracks: Sequence[Track]
    answer_index: int
    #: For a relation, "left" or "right".
    side: str | None = None

    @property
    def is_about_a_still_sound(self) -> bool:
        return self.kind == "trajectory" and _OPTIONS[self.kind][self.answer_index] == "still"

    def item(
        self,
        id_: str,
        clip: ClipPlan,
        origin: str,
        names: Sequence[str],
        wording: Wording,
        generator: random.Random,
        **fields: Any,
    ) -> PlannedItem:
        """`names` are what the question calls its tracks, such as "the applause"."""
        choices = list(map(wording.say, _OPTIONS[self.kind]))
        if self.side:
            words = {
                "first": names[0],
                "second": names[1],
                "side": wording.say(f"{self.side}_side"),
            }
            choices[:0] = (name[0].upper() + name[1:] for name in names)
        else:
            words = {"sound": names[0]}
        text = wording.say(self.kind, generator, **words)
        worded = WordedQuestion(self.kind, text, tuple(choices), self.answer_index)
        return worded.item(id_, clip, origin, **fields)


def localisation(track: Track, margin_deg: float) -> DirectionQuestion | None:
    """ "Ahead" is within a third of the margin. A side begins one whole margin beyond that."""
    ahead_deg, laterals = margin_deg / 3, track.laterals_deg
    is_ahead = all(
        abs((each.azimuth_deg + 180) % 360 - 180) <= ahead_deg for each in track.positions
    )
    side_deg = ahead_deg + margin_deg
    holds = (max(laterals) <= -side_deg, is_ahead, min(laterals) >= side_deg)
    return _asked("localisation", [track], holds)


def relation(first: Track, second: Track, side: str, margin_deg: float) -> DirectionQuestion | None:
    sign = 1 if side == "right" else -1
    ones, others = ([sign * each for each in track.laterals_deg] for track in (first, second))
    holds = (
        min(ones) - max(others) >= margin_deg,
        min(others) - max(ones) >= margin_deg,
        all(track.stays_near(first.positions[0], margin_deg / 3) for track in (first, second)),
    )
    return _asked("relation", [first, second], holds, side)


def trajectory(track: Track, margin_deg: float) -> DirectionQuestion | None:
    """A crossing must begin and end half a margin off the midline, and never turn back far."""
    laterals = track.laterals_deg
    fifth = max(1, len(laterals) // 5)

    def crosses(path: list[float]) -> bool:
        farthest = [max(path[: index + 1]) for index in range(len(path))]
        is_steady = all(
            far - now <= margin_deg / 3 for far, now in zip(farthest, path, strict=True)
        )
        return is_steady and min(-fmean(path[:fifth]), fmean(path[-fifth:])) >= margin_deg / 2

    holds = (
        crosses(laterals),
        crosses([-lateral for lateral in laterals]),
        track.stays_near(track.positions[0], margin_deg / 6),
    )
    return _asked("trajectory", [track], holds)


def _asked(
    kind: SpatialKind, tracks: Sequence[Track], holds: Sequence[bool], side: str | None = None
) -> DirectionQuestion | None:
    return DirectionQuestion(kind, tracks, holds.index(True), side) if sum(holds) == 1 else None
