"""Spatial questions about sounds of known direction, asked only where the answer is clear."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from earmark.audio.geometry import Position
from earmark.audio.store import ClipPlan
from earmark.benchmark.planned import PlannedItem
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind

SIDES = ("To the left", "Straight ahead", "To the right")
MOTIONS = ("From left to right", "From right to left", "It stays in one place")
SAME_DIRECTION = "Both are in the same direction"


@dataclass(frozen=True)
class Track:
    #: How a question names it: "the applause".
    name: str
    #: The sound's positions at equal steps of time.
    positions: Sequence[Position]

    @property
    def laterals_deg(self) -> list[float]:
        return [position.lateral_deg for position in self.positions]

    def stays_near(self, position: Position, within_deg: float) -> bool:
        return all(position.angle_to(each) <= within_deg for each in self.positions)


class DirectionQuestion(NamedTuple):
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


def localisation(track: Track, margin_deg: float) -> DirectionQuestion | None:
    """ "Ahead" is within a third of the margin. A side begins one whole margin beyond that."""
    ahead_deg, laterals = margin_deg / 3, track.laterals_deg
    is_ahead = all(
        abs((each.azimuth_deg + 180) % 360 - 180) <= ahead_deg for each in track.positions
    )
    side_deg = ahead_deg + margin_deg
    holds = (max(laterals) <= -side_deg, is_ahead, min(laterals) >= side_deg)
    return _asked("localisation", f"Where is {track.name}?", SIDES, holds)


def relation(first: Track, second: Track, side: str, margin_deg: float) -> DirectionQuestion | None:
    sign = 1 if side == "right" else -1
    ones, others = ([sign * each for each in track.laterals_deg] for track in (first, second))
    holds = (
        min(ones) - max(others) >= margin_deg,
        min(others) - max(ones) >= margin_deg,
        all(track.stays_near(first.positions[0], margin_deg / 3) for track in (first, second)),
    )
    text = f"Which is further to the {side}: {first.name} or {second.name}?"
    names = (track.name[0].upper() + track.name[1:] for track in (first, second))
    return _asked("relation", text, (*names, SAME_DIRECTION), holds)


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
    return _asked("trajectory", f"How does {track.name} move?", MOTIONS, holds)


def _asked(
    kind: SpatialKind, text: str, choices: tuple[str, ...], holds: Sequence[bool]
) -> DirectionQuestion | None:
    return DirectionQuestion(kind, text, choices, holds.index(True)) if sum(holds) == 1 else None
