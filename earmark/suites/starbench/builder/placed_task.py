"""What the six binaural tasks share: turning a grid of values into sounds placed in rooms."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, NamedTuple

from earmark.audio.geometry import Position
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Tag
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.core.errors import InputError, counted
from earmark.core.records import Settings
from earmark.suites.starbench.builder.answer_balance import UNDECIDED, balanced_coin
from earmark.suites.starbench.builder.binaural_setup import (
    WALL_CLEARANCE_M,
    BinauralSetup,
    DrySource,
    Spot,
)
from earmark.suites.starbench.details import PlacedDetails, stored_positions

#: Where the source is in each of an item's clips.
Layout = tuple[Position, ...]


class Placement(NamedTuple):
    spot: Spot
    source: DrySource
    layout: Layout


class PlacedTask(Settings):
    """A task whose clips are one dry source, placed in one room around one listener."""

    TASK: ClassVar[str]
    #: The tag that holds the grid's value, and ends in its unit.
    TAG: ClassVar[str]
    CHOICES: ClassVar[tuple[str, ...]]

    #: How many items each value of the grid gets.
    grid: dict[float, int]

    @property
    @abstractmethod
    def question(self) -> str: ...

    @abstractmethod
    def layouts(self, value: float) -> Sequence[Layout]:
        """List the source positions that realise a value of the grid."""

    @abstractmethod
    def answer_index(self, layout: Layout) -> int: ...

    def counts(self, balanced: bool) -> Mapping[float, int]:
        return self.grid

    def items(
        self, setup: BinauralSetup, context: PlanContext, balanced: bool
    ) -> Iterator[PlannedItem]:
        grid = {value: count for value, count in self.counts(balanced).items() if count}
        layouts = [layout for value in grid for layout in self.layouts(value)]
        nearest_m = min((each.distance_m for layout in layouts for each in layout), default=1)
        substituted = 0
        for value, count in grid.items():
            series = f"{self.TASK}_{value:g}{self.TAG.rpartition('_')[2]}"
            for index, scene in enumerate(self._scenes(value, count, setup, context)):
                id_ = f"{series}_{index:02d}"
                if balanced_coin(context, series, index):
                    scene = scene._replace(layout=scene.layout[::-1])
                heard = tuple(map(setup.heard, scene.layout))
                if self.answer_index(heard) != self.answer_index(scene.layout):
                    reason = "the head's nearest measured direction would change the answer"
                    context.leave_out(id_, reason, "unused")
                    continue
                substituted += heard != scene.layout
                yield self._item(id_, value, scene, setup, nearest_m)
        if substituted:
            context.note(
                f"in {counted(substituted, 'item')} of {self.TASK}, the head has no measurement "
                "for a direction, so the nearest measured one is used; see `heard_as` in their "
                "details"
            )

    def _scenes(
        self, value: float, count: int, setup: BinauralSetup, context: PlanContext
    ) -> list[Placement]:
        """Take scenes from each listener position in turn. Measured directions are preferred."""
        layouts = self.layouts(value)
        measured = [layout for layout in layouts if all(map(setup.is_measured, layout))]
        turns: list[tuple[int, str, Placement]] = []
        for spot in setup.spots:
            fitting = [layout for layout in measured or layouts if spot.fits(layout)]
            ranked = {
                context.rank(
                    self.TASK, str(layout), spot.name, source.name, *source.files
                ): Placement(spot, source, layout)
                for layout in fitting
                for source in setup.sources
            }
            turns += [(turn, rank, ranked[rank]) for turn, rank in enumerate(sorted(ranked))]
        if len(turns) < count:
            raise InputError(
                f"{self.TASK}: {counted(count, 'item')} wanted at {self.TAG} {value:g}, but only "
                f"{counted(len(turns), 'scene')} would keep the source inside a room, "
                f"{WALL_CLEARANCE_M} m from its walls. Ask for fewer in `grid`, or under "
                "`binaural` add larger rooms, listeners or sources."
            )
        return [scene for *_, scene in sorted(turns, key=lambda turn: turn[:2])[:count]]

    def _item(
        self, id_: str, value: float, scene: Placement, setup: BinauralSetup, nearest_m: float
    ) -> PlannedItem:
        spot, source, layout = scene
        recipes = (setup.placed(source.recipe, spot, position, nearest_m) for position in layout)
        tags: dict[str, Tag] = {"room": spot.room_name, "source": source.name}
        heard = tuple(map(setup.heard, layout))
        details = PlacedDetails(positions=stored_positions(layout))
        if heard != layout:
            details = details.replace(heard_as=stored_positions(heard))
        return PlannedItem(
            id=id_,
            task=self.TASK,
            question=self.question,
            choices=(*self.CHOICES, UNDECIDED),
            answer=self.CHOICES[self.answer_index(layout)],
            audio=tuple(ClipPlan(recipe=recipe, sources=source.files) for recipe in recipes),
            tags={self.TAG: int(value) if value.is_integer() else value, **tags},
            group=id_,
            details=details,
        )
