"""The `perception` task key: sub-tasks that need nothing but a seed."""

from collections.abc import Iterator

from pydantic import Field

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, Task
from earmark.builders.starbench.tones import Audiogram, Duration, Loudness, Pitch


class Perception(Task):
    range_audiogram: Audiogram = Field(default_factory=Audiogram)
    sensitivity_pitch: Pitch = Field(default_factory=Pitch)
    sensitivity_loudness: Loudness = Field(default_factory=Loudness)
    sensitivity_duration: Duration = Field(default_factory=Duration)

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        for _, subtask in self:
            yield from subtask.items(context)
