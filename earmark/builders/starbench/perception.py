"""The `perception` task key: ten sub-tasks that need nothing but a seed."""

from collections.abc import Iterator
from functools import cache

from pydantic import Field, field_validator

from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.starbench import RANGE, SENSITIVITY
from earmark.builders.builder import PlanContext, Task
from earmark.builders.starbench import places, tones
from earmark.builders.starbench.keys import with_even_keys
from earmark.builders.starbench.placing import PlacedTask
from earmark.builders.starbench.staging import BinauralSettings, Stage
from earmark.core.records import Grid, reject_unknown_keys


class Perception(Task):
    #: The sub-tasks to build; all ten if there is no list.
    only: Grid[str] | None = None
    range_audiogram: tones.Audiogram = Field(default_factory=tones.Audiogram)
    range_azimuth: places.AzimuthRange = Field(default_factory=places.AzimuthRange)
    range_elevation: places.ElevationRange = Field(default_factory=places.ElevationRange)
    range_distance: places.DistanceRange = Field(default_factory=places.DistanceRange)
    sensitivity_pitch: tones.Pitch = Field(default_factory=tones.Pitch)
    sensitivity_loudness: tones.Loudness = Field(default_factory=tones.Loudness)
    sensitivity_duration: tones.Duration = Field(default_factory=tones.Duration)
    sensitivity_azimuth: places.AzimuthPairs = Field(default_factory=places.AzimuthPairs)
    sensitivity_elevation: places.ElevationPairs = Field(default_factory=places.ElevationPairs)
    sensitivity_distance: places.DistancePairs = Field(default_factory=places.DistancePairs)
    binaural: BinauralSettings = Field(default_factory=BinauralSettings)
    #: Makes a sub-task's keys equally common, by adding controls and then dropping any surplus.
    balance_keys: bool = False

    @field_validator("only")
    @classmethod
    def _are_subtasks(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        known = [name for name in cls.model_fields if name.startswith(("range", "sensitivity"))]
        reject_unknown_keys(dict.fromkeys(names or ()), known, "sub-task")
        return names

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        stage = cache(lambda: Stage(self.binaural, context))
        for name, subtask in self:
            if self.only and name not in self.only:
                continue
            match subtask:
                case tones.Audiogram():  # its halves are even, and its catch trials are a setting
                    items = subtask.items(context)
                case tones.TonePairs():
                    items = self._balanced(subtask.items(context, self.balance_keys), context)
                case PlacedTask():
                    items = self._balanced(
                        subtask.items(stage(), context, self.balance_keys), context
                    )
                case _:
                    continue
            category = RANGE if name.startswith("range") else SENSITIVITY
            yield from (item.replace(tags={"category": category, **item.tags}) for item in items)

    def _balanced(
        self, items: Iterator[PlannedItem], context: PlanContext
    ) -> Iterator[PlannedItem]:
        return with_even_keys(list(items), context) if self.balance_keys else items
