"""From the recordings that an item of a planting task got, to its scene."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from earmark.audio.edits import converted
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.builders.scenes.composer import Composer, Entry
from earmark.builders.scenes.scene import Scene
from earmark.builders.scenes.stems import RawSound, continuous, make_stems

if TYPE_CHECKING:
    from earmark.suites.audiomarathon.builder.planting.task import PlantingTask

#: Of the time that a sound leaves free in its slot, so much lies before it.
PLACE_IN_SLOT = (0.35, 0.65)

_BACKGROUND_LUFS = -36
_STEP_S = 0.001


@dataclass(frozen=True)
class Cell:
    """One combination of length, depth and repeat. It becomes one item."""

    id: str
    length_s: float
    #: The index of the depth, from 0.
    step: int
    #: The position in the grid plus the number of the repeat. It is used to vary the answer.
    turn: int


@dataclass(frozen=True)
class PlantedQuestion:
    question: str
    answer: str
    distractors: Sequence[str]
    #: The label planted in each slot of the window, if any.
    slots: Sequence[str | None]

    @property
    def labels(self) -> set[str]:
        return set(filter(None, self.slots))


@dataclass(frozen=True)
class Cast:
    """The recordings of one item. Slots count from the start of the window, and go on beyond it."""

    cell: Cell
    question: PlantedQuestion
    background: Sequence[Piece]
    evidence: dict[int, Piece]
    #: Sounds that the question does not ask about, placed in the same way as the evidence.
    decoys: dict[int, Piece] = field(default_factory=dict)


def composed(
    casts: Sequence[Cast], task: "PlantingTask", context: PlanContext
) -> Iterator[tuple[Cast, Scene]]:
    """An item is left out if its evidence turns out to be silent or damaged."""

    def sound(piece: Piece) -> RawSound:
        recipe = converted(piece.span, task.rate_hz, task.channels)
        return RawSound(piece.recording.label or "", recipe, piece.key)

    events = (piece for cast in casts for piece in (cast.evidence | cast.decoys).values())
    stems = make_stems(map(sound, events), context, task.evidence_s, task.pause_s / 2)
    stems |= make_stems((sound(piece) for cast in casts for piece in cast.background), context)
    composer = Composer(
        background_lufs=task.loudness_lufs or _BACKGROUND_LUFS,
        onset_gap_s=0,
        pause_s=0,
        step_s=_STEP_S,
    )
    for cast in casts:
        generator, entries = context.random("scene", cast.cell.id), []
        snr_db, slot_s = generator.choice(task.snr_db), task.slot_s(cast.cell.length_s)
        for slot, piece in (cast.evidence | cast.decoys).items():
            if stem := stems.get(sound(piece)):
                start_s = task.window_start(cast.cell) * cast.cell.length_s + slot * slot_s
                first_s, last_s = (start_s + (slot_s - stem.duration_s) * s for s in PLACE_IN_SLOT)
                starts_s = (math.floor(first_s / _STEP_S) * _STEP_S, last_s)
                entries.append(Entry(str(slot), stem, snr_db, starts_s))
        behind = [stem for piece in cast.background if (stem := stems.get(sound(piece)))]
        scene = None
        if behind and all(sound(piece) in stems for piece in cast.evidence.values()):
            scene = composer.compose(continuous(behind, cast.cell.length_s), entries, generator)
        if scene:
            yield cast, scene
        else:
            context.leave_out(cast.cell.id, "its sounds could not all be made audible", "unused")
