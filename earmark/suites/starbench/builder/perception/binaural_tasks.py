"""The six binaural tasks: where one sound is, and how two positions of it differ."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, PositiveFloat, model_validator

from earmark.audio.geometry import Position
from earmark.builders.builder import ItemCount
from earmark.suites.starbench.builder.perception.placed_task import Layout, PlacedTask

Azimuth = Annotated[float, Field(ge=0, lt=360)]
Elevation = Annotated[float, Field(ge=-90, le=90)]
Angle = Annotated[float, Field(ge=0, le=180)]
Distance = Annotated[float, Field(ge=0.1, le=100)]

_PAIR = "The two recordings hold the same sound in the same room."
# Straight ahead, both ears hear the same, and only a listener who knows the sound's own spectrum
# can hear its height. To one side, the difference between the ears shows the height of any sound.
_AZIMUTHS_FOR_HEIGHT_DEG = (30, 60, 300, 330)


def _grid(values: Sequence[float], count: int) -> dict[float, int]:
    return dict.fromkeys(map(float, values), count)


class AzimuthRange(PlacedTask):
    TASK, TAG = "range_azimuth", "azimuth_deg"
    CHOICES = (
        "Front-right (0°-90°)",
        "Back-right (90°-180°)",
        "Back-left (180°-270°)",
        "Front-left (270°-360°)",
    )

    #: The number of items for each angle. 90° is to the right.
    grid: dict[Azimuth, ItemCount] = _grid((30, 60, 120, 150, 210, 240, 300, 330), 12)
    #: The distance of the source.
    distance_m: Distance = 1

    @model_validator(mode="after")
    def _within_quadrants(self) -> Self:
        if between := [azimuth for azimuth in self.grid if azimuth % 90 == 0]:
            raise ValueError(f"{between[0]:g}° lies between two quadrants; take it out of the grid")
        return self

    @property
    def question(self) -> str:
        return (
            "Straight ahead is 0°, and angles grow clockwise as seen from above. "
            "From which quadrant does the sound come?"
        )

    def layouts(self, value: float) -> Sequence[Layout]:
        return [(Position(value, 0, self.distance_m),)]

    def answer_index(self, layout: Layout) -> int:
        return int(layout[0].azimuth_deg // 90)


class ElevationRange(PlacedTask):
    TASK, TAG = "range_elevation", "elevation_deg"
    CHOICES = ("Above the ears", "Below the ears", "Level with the ears")
    FORMER_DEFAULTS: ClassVar = {"level_within_deg": 20}

    #: The number of items for each angle.
    grid: dict[Elevation, ItemCount] = _grid((-75, -45, -15, 15, 45, 75), 12)
    #: The distance of the source.
    distance_m: Distance = 1
    #: A source within this angle counts as level. KEMAR was measured every 10°, so 15° is heard as
    #: 20° and 45° as 40°.
    level_within_deg: Angle = 30

    @property
    def borders(self) -> Sequence[float]:
        return (-self.level_within_deg, self.level_within_deg) if self.level_within_deg else ()

    @property
    def question(self) -> str:
        return (
            "How high is the source of the sound? "
            f"Up to {self.level_within_deg:g}° above or below the ears counts as level."
        )

    def layouts(self, value: float) -> Sequence[Layout]:
        return [
            (Position(azimuth, value, self.distance_m),) for azimuth in _AZIMUTHS_FOR_HEIGHT_DEG
        ]

    def answer_index(self, layout: Layout) -> int:
        elevation_deg = layout[0].elevation_deg
        return 2 if abs(elevation_deg) <= self.level_within_deg else int(elevation_deg < 0)


class DistanceRange(PlacedTask):
    TASK, TAG = "range_distance", "distance_m"
    CHOICES = ("Near (up to 3 m)", "Medium (between 3 m and 8 m)", "Far (8 m or more)")
    ASKS_DISTANCE = True
    FORMER_DEFAULTS: ClassVar = {"grid": _grid(range(1, 8), 6) | _grid((8, 9, 10), 3)}

    #: The number of items for each distance in metres. The options meet at 3 and 8.
    grid: dict[Distance, ItemCount] = Field(
        {1: 6, 1.5: 6, 2: 5, 4: 6, 5: 6, 6: 5, 9.5: 5, 10: 6, 10.5: 6}, validate_default=True
    )

    @property
    def borders(self) -> Sequence[float]:
        return 3, 8

    @property
    def question(self) -> str:
        return "How far away is the source of the sound?"

    def layouts(self, value: float) -> Sequence[Layout]:
        return [(Position(0, 0, value),)]

    def answer_index(self, layout: Layout) -> int:
        return (layout[0].distance_m > 3) + (layout[0].distance_m >= 8)


class PlacedPairs(PlacedTask):
    """The grid holds differences. One below the threshold is a control, whose answer is "same"."""

    SAME_BELOW: ClassVar[float]

    @property
    def borders(self) -> Sequence[float]:
        return (self.SAME_BELOW,)

    def counts(self, balanced: bool) -> Mapping[float, int]:
        controls = [
            value for value, count in self.grid.items() if count and value < self.SAME_BELOW
        ]
        if not (balanced and controls):
            return self.grid
        different = sum(count for value, count in self.grid.items() if value not in controls)
        share = -(-different // ((len(self.CHOICES) - 1) * len(controls)))
        return self.grid | {value: max(self.grid[value], share) for value in controls}

    def greater(self, first: float, second: float) -> int:
        return 2 if abs(first - second) < self.SAME_BELOW else int(second > first)


class AzimuthPairs(PlacedPairs):
    TASK, TAG, SAME_BELOW = "sensitivity_azimuth", "difference_deg", 45
    CHOICES = ("The same direction", "Different directions")
    FORMER_DEFAULTS: ClassVar = {"grid": _grid((30, 60, 90, 120, 150, 180), 20)}

    #: The number of items for each difference in degrees. Under 45 counts as the same.
    grid: dict[Angle, ItemCount] = _grid([30], 60) | _grid((60, 90, 120, 150, 180), 12)
    #: The distance of the sources.
    distance_m: Distance = 2

    @property
    def question(self) -> str:
        return (
            f"{_PAIR} Does it come from the same direction in both? "
            f"Less than {self.SAME_BELOW}° apart counts as the same."
        )

    def layouts(self, value: float) -> Sequence[Layout]:
        # The midline is avoided, because there the ears cannot show whether a sound is in front.
        return [
            tuple(Position(azimuth % 360, 0, self.distance_m) for azimuth in (base, base + value))
            for base in range(15, 180 if value == 180 else 360, 30)
        ]

    def answer_index(self, layout: Layout) -> int:
        return int(round(layout[0].angle_to(layout[1]), 2) >= self.SAME_BELOW)


class ElevationPairs(PlacedPairs):
    TASK, TAG, SAME_BELOW = "sensitivity_elevation", "difference_deg", 45
    CHOICES = ("Higher in Audio 1", "Higher in Audio 2", "The same height")

    #: The number of items for each difference in degrees. Under 45 counts as the same.
    grid: dict[Angle, ItemCount] = _grid([15], 18) | _grid([90, 120], 17) | _grid([150], 12)
    #: The distance of the sources.
    distance_m: Distance = 1

    @property
    def question(self) -> str:
        return (
            f"{_PAIR} In which is its source higher above the floor? "
            f"Less than {self.SAME_BELOW}° of elevation apart counts as the same."
        )

    def layouts(self, value: float) -> Sequence[Layout]:
        highest_deg = 80 if value <= 170 else 90  # straight overhead, both ears hear the same again
        return [
            tuple(Position(azimuth, height, self.distance_m) for height in (lower, lower + value))
            for azimuth in _AZIMUTHS_FOR_HEIGHT_DEG
            for lower in range(-90, 91, 10)
            if lower + value <= highest_deg
        ]

    def answer_index(self, layout: Layout) -> int:
        return self.greater(layout[0].elevation_deg, layout[1].elevation_deg)


class DistancePairs(PlacedPairs):
    TASK, TAG, SAME_BELOW = "sensitivity_distance", "difference_m", 3
    CHOICES = ("Farther in Audio 1", "Farther in Audio 2", "The same distance")
    ASKS_DISTANCE = True

    #: The number of items for each difference in metres. Under 3 counts as the same.
    grid: dict[Distance, ItemCount] = _grid((1, 2, 4, 5, 6, 7), 6) | _grid([8], 5) | _grid([9], 4)
    #: The greatest distance of a source.
    farthest_m: PositiveFloat = Field(10, le=100)

    @property
    def question(self) -> str:
        return (
            f"{_PAIR} In which is its source farther away? "
            f"Less than {self.SAME_BELOW} m apart counts as the same."
        )

    def layouts(self, value: float) -> Sequence[Layout]:
        nearer = range(1, int(self.farthest_m - value) + 1)
        return [(Position(0, 0, near), Position(0, 0, near + value)) for near in nearer]

    def answer_index(self, layout: Layout) -> int:
        return self.greater(layout[0].distance_m, layout[1].distance_m)
