"""Spatial items from simulated scenes, in which several sounds take turns."""

import random
from collections.abc import Iterator, Sequence

from earmark.audio.edits import Join
from earmark.audio.geometry import Position
from earmark.audio.motion import Moving, PastHead
from earmark.audio.recipe import Recipe
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.core.errors import InputError
from earmark.suites.starbench.builder.perception.binaural_setup import (
    RATE_HZ,
    BinauralSetup,
    DrySource,
    Spot,
)
from earmark.suites.starbench.builder.spatial import direction_questions
from earmark.suites.starbench.builder.spatial.direction_questions import DirectionQuestion, Track
from earmark.suites.starbench.details import SceneDetails, stored_positions
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES, SpatialKind

#: Where a sound starts and ends.
_Path = tuple[Position, Position]

_ORDINALS = ("first", "second", "third")
_AZIMUTHS_DEG = (270, 285, 300, 315, 330, 0, 30, 45, 60, 75, 90)
_DISTANCES_M = (1, 1.5, 2)
# Among moving sounds, a still one stands at their mean distance, so that it is equally loud.
_MEAN_PASSING_M = 1.6
_MOST_DRAWS = 2000
_PAUSE = Silence(rate_hz=RATE_HZ, channels=2, frames=RATE_HZ * 3 // 5)


def simulated_items(
    count: int, margin_deg: float, setup: BinauralSetup, context: PlanContext
) -> Iterator[PlannedItem]:
    """Alternate between the three kinds of question, and between each kind's three answers."""
    if len({source.name for source in setup.sources}) < 2:
        raise InputError("spatial: a scene needs two sounds. Add one to the folder of `sources`.")
    kinds = list(SPATIAL_CATEGORIES)
    for index in range(count):
        number, kind = index // len(kinds), kinds[index % len(kinds)]
        answer_indexes = context.random("keys", kind, number // 3).sample(range(3), 3)
        id_ = f"spatial_{kind}_simulated_{number:03d}"
        yield _item(
            id_, kind, answer_indexes[number % 3], margin_deg, setup, context.random("scene", id_)
        )


def _item(
    id_: str,
    kind: SpatialKind,
    answer_index: int,
    margin_deg: float,
    setup: BinauralSetup,
    draw: random.Random,
) -> PlannedItem:
    sources = _draw_sources(setup.sources, draw)
    # The room is drawn first and kept if at all possible. Otherwise, answers that need more space
    # would be in larger rooms, whose clips are longer.
    for spot in draw.sample(setup.spots, len(setup.spots)):
        if scene := _scene(kind, answer_index, sources, spot, margin_deg, setup, draw):
            break
    else:
        raise InputError(
            f"spatial: no {kind} scene fits the rooms and the head with a margin of "
            f"{margin_deg:g}°. Lower margin_deg, or change the `binaural` settings."
        )
    question, paths = scene
    turns = [
        _in_open_air(source, path, setup, setup.roved_gain_db(draw))
        if kind == "trajectory"
        else setup.placed(source.recipe, spot, path[0], setup.roved_gain_db(draw))
        for source, path in zip(sources, paths, strict=True)
    ]
    recipe = Join(parts=tuple(part for turn in turns for part in (_PAUSE, turn)))
    files = tuple(name for source in sources for name in source.files)
    lead_in = f"{'Three' if len(sources) == 3 else 'Two'} sounds play one after another."
    return question._replace(text=f"{lead_in} {question.text}").item(
        id_,
        ClipPlan(recipe=recipe, sources=files),
        "simulated",
        details=SceneDetails(paths=list(map(stored_positions, paths))),
    )


def _scene(
    kind: SpatialKind,
    answer_index: int,
    sources: Sequence[DrySource],
    spot: Spot,
    margin_deg: float,
    setup: BinauralSetup,
    draw: random.Random,
) -> tuple[DirectionQuestion, list[_Path]] | None:
    """Draw paths until the question has the wanted answer."""
    names = [
        f"the {ordinal} sound" + (f" ({source.name})" if source.has_label else "")
        for ordinal, source in zip(_ORDINALS, sources, strict=False)
    ]
    for _ in range(_MOST_DRAWS):
        paths = [_path(draw, may_move=kind == "trajectory") for _ in sources]
        places = [place for path in paths for place in path]
        question = _question(kind, list(map(Track, names, paths)), margin_deg, draw)
        if (
            question
            and question.answer_index == answer_index
            and (kind == "trajectory" or spot.fits(places))
            and all(map(setup.is_measured, places))
        ):
            return question, paths
    return None


def _draw_sources(sources: Sequence[DrySource], draw: random.Random) -> list[DrySource]:
    """Draw up to three sources with different names."""
    by_name = {source.name: source for source in draw.sample(sources, len(sources))}
    return list(by_name.values())[: len(_ORDINALS)]


def _path(draw: random.Random, may_move: bool) -> _Path:
    distance_m = _MEAN_PASSING_M if may_move else draw.choice(_DISTANCES_M)
    start = Position(draw.choice(_AZIMUTHS_DEG), 0, distance_m)
    if not may_move or draw.random() < 1 / 3:
        return start, start
    # Far enough out that the straight line between the ends stays 1 m from the head.
    first, last = draw.sample([draw.choice((300, 315, 330)), draw.choice((30, 45, 60))], 2)
    return Position(first, 0, 2), Position(last, 0, 2)


def _question(
    kind: SpatialKind, tracks: list[Track], margin_deg: float, draw: random.Random
) -> DirectionQuestion | None:
    if kind == "relation":
        first, second = (tracks[index] for index in sorted(draw.sample(range(len(tracks)), 2)))
        return direction_questions.relation(
            first, second, draw.choice(("left", "right")), margin_deg
        )
    ask = (
        direction_questions.localisation
        if kind == "localisation"
        else direction_questions.trajectory
    )
    return ask(draw.choice(tracks), margin_deg)


def _in_open_air(source: DrySource, path: _Path, setup: BinauralSetup, gain_db: float) -> Recipe:
    """Render without a room. Still sounds get none either, or the echo would reveal the answer."""
    moving = Moving(of=source.recipe, start_m=path[0].offset_m, end_m=path[1].offset_m)
    return PastHead(of=moving, head_digest=setup.head_digest, gain_db=gain_db)
