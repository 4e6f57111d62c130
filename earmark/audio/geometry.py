"""Positions around a listener. The listener faces +x, the left ear points to +y, and +z is up."""

import math
from typing import NamedTuple, Self

SPEED_OF_SOUND_M_S = 343.0

Point = tuple[float, float, float]


class Position(NamedTuple):
    #: Clockwise seen from above: 0 is ahead and 90 is to the right.
    azimuth_deg: float = 0
    elevation_deg: float = 0
    distance_m: float = 1

    @classmethod
    def at(cls, offset_m: Point) -> Self:
        x, y, z = offset_m
        azimuth_deg = math.degrees(math.atan2(-y, x)) % 360
        return cls(azimuth_deg, math.degrees(math.atan2(z, math.hypot(x, y))), math.hypot(x, y, z))

    @property
    def offset_m(self) -> Point:
        azimuth, elevation = math.radians(self.azimuth_deg), math.radians(self.elevation_deg)
        ground_m = self.distance_m * math.cos(elevation)
        x, y = ground_m * math.cos(azimuth), -ground_m * math.sin(azimuth)
        # We round, so that tiny differences in the cosine between machines cannot change a recipe's
        # digest.
        return round(x, 6) + 0.0, round(y, 6) + 0.0, round(self.distance_m * math.sin(elevation), 6)

    @property
    def lateral_deg(self) -> float:
        """From -90 at the left ear to 90 at the right. Front, back and overhead are all 0."""
        return math.degrees(math.asin(-self._replace(distance_m=1).offset_m[1]))

    def angle_to(self, other: "Position") -> float:
        ours, theirs = (each._replace(distance_m=1).offset_m for each in (self, other))
        return math.degrees(2 * math.asin(min(1, math.dist(ours, theirs) / 2)))
