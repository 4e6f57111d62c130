"""What the six binaural tasks share: turning a grid of values into sounds placed in rooms."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import ClassVar, NamedTuple, Self

from pydantic import model_validator

from earmark.audio.geometry import Position
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Tag
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, within_item_limit
from earmark.core.errors import InputError, counted
from earmark.core.records import Settings
from earmark.suites.starbench.builder.answer_balance import UNDECIDED, balanced_coin
from earmark.suites.starbench.builder.perception.binaural_setup import (
    WALL_CLEARANCE_M,
    BinauralSetup,
    DrySource,
    Spot,
)
from earmark.suites.starbench.details import AT_ONE_METRE, PlacedDetails, stored_positions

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
    #: Whether the level is a cue to the answer. If it is not, each clip gets a random level.
    ASKS_DISTANCE: ClassVar[bool] = False

    #: How many items each value of the grid gets.
    grid: dict[float, int]

    @model_validator(mode="after")
    def _can_be_planned(self) -> Self:
        within_item_limit(sum(self.grid.values()))
        return self

    @property
    def borders(self) -> Sequence[float]:
        """The values of the grid at which one option ends and the next begins."""
        return ()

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
        spots = [spot for spot in setup.spots if all(self._fitting(v, spot, setup) for v in grid)]
        substituted = 0
        for value, count in grid.items():
            if value in self.borders:
                context.note(
                    f"in {self.TASK}, {self.TAG} {value:g} lies on the border between two options, "
                    "so no listener can be sure of the answer; take it out of the grid"
                )
            series = f"{self.TASK}_{value:g}{self.TAG.rpartition('_')[2]}"
            for index, scene in enumerate(self._scenes(value, count, spots, setup, context)):
                id_ = f"{series}_{index:02d}"
                if balanced_coin(context, series, index):
                    scene = scene._replace(layout=scene.layout[::-1])
                heard = tuple(map(setup.heard, scene.layout))
                if self.answer_index(heard) != self.answer_index(scene.layout):
                    reason = "the head's nearest measured direction would change the answer"
                    context.leave_out(id_, reason, "unused")
                    continue
                substituted += heard != scene.layout
                yield self._item(id_, value, scene, setup, nearest_m, context)
        if substituted:
            context.note(
                f"in {counted(substituted, 'item')} of {self.TASK}, the head has no measurement "
                "for a direction, so the nearest measured one is used; see `heard_as` in their "
                "details"
            )

    def _fitting(self, value: float, spot: Spot, setup: BinauralSetup) -> list[Layout]:
        """The layouts that fit around a listener. Measured directions are preferred."""
        layouts = self.layouts(value)
        measured = [layout for layout in layouts if all(map(setup.is_measured, layout))]
        return [layout for layout in measured or layouts if spot.fits(layout)]

    def _scenes(
        self,
        value: float,
        count: int,
        spots: Sequence[Spot],
        setup: BinauralSetup,
        context: PlanContext,
    ) -> list[Placement]:
        """Take scenes from each listener position and source in turn.

        The `spots` can hold every value of the grid, and come first. A room that holds only some
        values would reveal the answer by its echo and by the length of its clips.
        """
        turns: dict[tuple[bool, int], list[tuple[str, Placement]]] = defaultdict(list)
        for spot in setup.spots:
            fitting = self._fitting(value, spot, setup)
            for source in setup.sources:
                names = (self.TASK, spot.name, source.name, *source.files)
                ranked = sorted((context.rank(*names, str(layout)), layout) for layout in fitting)
                for turn, (rank, layout) in enumerate(ranked):
                    turns[spot not in spots, turn].append((rank, Placement(spot, source, layout)))
        scenes = [
            scene for turn in sorted(turns) for _, scene in sorted(turns[turn], key=itemgetter(0))
        ]
        if len(scenes) < count:
            raise InputError(
                f"{self.TASK}: {counted(count, 'item')} wanted at {self.TAG} {value:g}, but only "
                f"{counted(len(scenes), 'scene')} would keep the source inside a room, "
                f"{WALL_CLEARANCE_M} m from its walls. Ask for fewer in `grid`, or under "
                "`binaural` add larger rooms, listeners or sources."
            )
        if spots and scenes[count - 1].spot not in spots:
            context.note(
                f"in {self.TASK}, {self.TAG} {value:g} also uses rooms that are too small for "
                "other values, so the room may reveal the answer; add listeners to the largest room"
            )
        return scenes[:count]

    def _item(
        self,
        id_: str,
        value: float,
        scene: Placement,
        setup: BinauralSetup,
        nearest_m: float,
        context: PlanContext,
    ) -> PlannedItem:
        spot, source, layout = scene
        draw = context.random("level", id_)

        def clip(position: Position) -> ClipPlan:
            gain_db = (
                setup.gain_db(nearest_m)
                if self.ASKS_DISTANCE
                else setup.roved_gain_db(draw, nearest_m)
            )
            recipe = setup.placed(source.recipe, spot, position, gain_db)
            return ClipPlan(recipe=recipe, sources=source.files)

        one_metre = layout[0]._replace(distance_m=1)
        has_reference = self.ASKS_DISTANCE and spot.fits([one_metre])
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
            audio=tuple(map(clip, layout)),
            references={AT_ONE_METRE: clip(one_metre)} if has_reference else None,
            tags={self.TAG: int(value) if value.is_integer() else value, **tags},
            group=id_,
            details=details,
        )
