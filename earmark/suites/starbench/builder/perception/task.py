"""The task `perception`: ten sub-tasks that are synthesised from a seed."""

from collections.abc import Iterator
from functools import cache

from pydantic import Field, field_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.core.records import Grid, reject_unknown_keys
from earmark.suites.starbench.builder.answer_balance import with_balanced_answers
from earmark.suites.starbench.builder.perception import binaural_tasks, tone_tasks
from earmark.suites.starbench.builder.perception.binaural_setup import (
    BinauralSettings,
    BinauralSetup,
)
from earmark.suites.starbench.builder.perception.placed_task import PlacedTask
from earmark.suites.starbench.taxonomy import PERCEPTION_TASKS, RANGE, SENSITIVITY

_FIRST_DESIGN = ("sensitivity_pitch", "sensitivity_loudness")


class Perception(Task):
    DESIGN = 3
    REUSES_RECORDINGS = True

    #: The sub-tasks to build. The default is all ten.
    only: Grid[str] | None = None
    range_audiogram: tone_tasks.Audiogram = Field(default_factory=tone_tasks.Audiogram)
    range_azimuth: binaural_tasks.AzimuthRange = Field(default_factory=binaural_tasks.AzimuthRange)
    range_elevation: binaural_tasks.ElevationRange = Field(
        default_factory=binaural_tasks.ElevationRange
    )
    range_distance: binaural_tasks.DistanceRange = Field(
        default_factory=binaural_tasks.DistanceRange
    )
    sensitivity_pitch: tone_tasks.PitchPairs = Field(default_factory=tone_tasks.PitchPairs)
    sensitivity_loudness: tone_tasks.LoudnessPairs = Field(default_factory=tone_tasks.LoudnessPairs)
    sensitivity_duration: tone_tasks.DurationPairs = Field(default_factory=tone_tasks.DurationPairs)
    sensitivity_azimuth: binaural_tasks.AzimuthPairs = Field(
        default_factory=binaural_tasks.AzimuthPairs
    )
    sensitivity_elevation: binaural_tasks.ElevationPairs = Field(
        default_factory=binaural_tasks.ElevationPairs
    )
    sensitivity_distance: binaural_tasks.DistancePairs = Field(
        default_factory=binaural_tasks.DistancePairs
    )
    #: The simulated head, rooms and sounds.
    binaural: BinauralSettings = Field(default_factory=BinauralSettings)
    #: Makes a sub-task's answers equally common, by adding pairs that count as the same and then
    #: dropping surplus items.
    balance_keys: bool = False

    @field_validator("only")
    @classmethod
    def _are_subtasks(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        reject_unknown_keys(dict.fromkeys(names or ()), list(PERCEPTION_TASKS), "sub-task")
        return names

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        setup = cache(lambda: BinauralSetup(self.binaural, context))
        for name, subtask in self:
            if self.only and name not in self.only:
                continue
            match subtask:
                # It is balanced already, and its silent trials have their own setting.
                case tone_tasks.Audiogram():
                    items = subtask.items(context)
                case tone_tasks.TonePairs():
                    items = self._balanced(subtask.items(context, self.balance_keys), context)
                case PlacedTask():
                    items = self._balanced(
                        subtask.items(setup(), context, self.balance_keys), context
                    )
                case _:
                    continue
            category = RANGE if name.startswith("range") else SENSITIVITY
            yield from (item.replace(tags={"category": category, **item.tags}) for item in items)

    def design_of(self, item: PlannedItem) -> int:
        if any(clip.sources for clip in item.audio):  # Only the third design levels recordings.
            return self.DESIGN
        return 1 if item.task in _FIRST_DESIGN else min(2, self.DESIGN)

    def _balanced(
        self, items: Iterator[PlannedItem], context: PlanContext
    ) -> Iterator[PlannedItem]:
        return with_balanced_answers(list(items), context) if self.balance_keys else items
