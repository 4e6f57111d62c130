"""Filling the cells of a planting task with recordings, and making their items."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from earmark.audio.edits import Join, Span
from earmark.audio.recipe import Recipe
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece
from earmark.suites.audiomarathon.builder.assignments import Planted
from earmark.suites.audiomarathon.builder.concatenation import Splice, groups_in, prepared_parts
from earmark.suites.audiomarathon.builder.recording_pool import PoolExhausted, RecordingPool
from earmark.suites.audiomarathon.details import EVIDENCE, PlantedDetails

if TYPE_CHECKING:
    from earmark.suites.audiomarathon.builder.evidence_planting import PlantingTask

_PLACE_IN_SLOT = (0.35, 0.65)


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


class Planter:
    def __init__(
        self,
        task: "PlantingTask",
        pieces: Mapping[str, Piece],
        label_texts: Mapping[str, str],
        kept: Sequence[PlannedItem],
        context: PlanContext,
    ) -> None:
        self._task = task
        self._whole = pieces
        by_side: dict[str, list[Piece]] = defaultdict(list)
        for key, side in context.splits.sides(list(pieces.values())).items():
            by_side[side].append(pieces[key])
        #: An item takes all its pieces from one pool, so that it belongs to one split.
        self._pools = {
            side: RecordingPool(by_side[side], task.rate_hz, context.services.sources.locations)
            for side in sorted(by_side)
        }
        self._made: Counter[tuple[str, int | None]] = Counter((item.split, None) for item in kept)
        self._label_texts = label_texts
        self._context = context
        self._dealer = OptionDealer()
        self._times_asked: Counter[str] = Counter()
        for item in kept:
            self._dealer.keep(item.choices, item.answer or "")
            self._times_asked.update(map(str, PlantedDetails.of(item).asked))

    def items(self, cells: Sequence[Cell]) -> Iterator[PlannedItem]:
        filled = [(cell, *found) for cell in cells if (found := self._fill(cell))]
        spans = (piece.span for _, _, pieces in filled for piece in pieces)
        prepared = prepared_parts(spans, self._task, self._context)
        for cell, question, pieces in filled:
            yield self._item(cell, question, pieces, prepared)

    def _fill(self, cell: Cell) -> tuple[PlantedQuestion, list[Piece]] | None:
        """Use the pool of the split that most needs this answer, and another if that runs out."""
        strata = (None, self._task.answer_number(cell))

        def fullness(side: str) -> float:
            made = sum(self._made[side, stratum] + 0.5 for stratum in strata)
            return made / self._context.splits.shares.get(side, 1)

        for side in sorted(self._pools, key=fullness):
            if found := self._fill_from(self._pools[side], cell):
                self._made.update((side, stratum) for stratum in strata)
                return found
        return None

    def _fill_from(
        self, pool: RecordingPool, cell: Cell
    ) -> tuple[PlantedQuestion, list[Piece]] | None:
        """Try the least used labels first, and the others if those have no suitable recordings."""
        generator = self._context.random(cell.id)
        labels = sorted(
            (label for label in pool.label_counts() if label in self._label_texts),
            key=lambda label: (self._times_asked[label], generator.random()),
        )
        for first in range(len(labels)):
            in_turn = labels[first:] + labels[:first]
            if not (
                question := self._task.planted_question(cell, in_turn, self._label_texts, generator)
            ):
                return None
            try:
                pieces = self._lay_out(cell, question, pool, generator)
            except PoolExhausted:
                pool.roll_back()
                continue
            pool.commit()
            self._times_asked.update(question.labels)
            return question, pieces
        return None

    def _lay_out(
        self, cell: Cell, question: PlantedQuestion, pool: RecordingPool, generator: random.Random
    ) -> list[Piece]:
        task = self._task
        frames, (share, slots) = task.frames_in(cell.length_s), task.window
        slot_frames = frames * share / slots
        evidence = {
            slot: pool.evidence(label, question.labels - {label}, task.frames_in(task.evidence_s))
            for slot, label in enumerate(question.slots)
            if label
        }
        pieces: list[Piece] = []

        def fill_to(end_frame: int) -> None:
            missing = end_frame - sum(map(pool.frames_of, pieces))
            pieces.extend(pool.background(missing, question.labels, generator))

        for slot, piece in evidence.items():
            lead = (slot_frames - pool.frames_of(piece)) * generator.uniform(*_PLACE_IN_SLOT)
            fill_to(round(task.window_start(cell) * frames + slot * slot_frames + lead))
            pieces.append(piece)
        fill_to(frames)
        return pieces

    def _item(
        self,
        cell: Cell,
        question: PlantedQuestion,
        pieces: list[Piece],
        prepared: Mapping[Span, Recipe],
    ) -> PlannedItem:
        task, splice = self._task, Splice(pieces, prepared)
        clip = splice.clip(task)
        # A cut at another rate may fall a few frames short.
        if missing := task.frames_in(cell.length_s) - clip.recipe.shape.frames:
            rest = Silence(rate_hz=task.rate_hz, channels=task.channels, frames=missing)
            clip = clip.replace(recipe=Join(parts=[clip.recipe, rest]))
        generator = self._context.random("options", cell.id)
        options = len(question.distractors) + 1
        depth = task.window_start(cell) + task.window[0] / 2
        length_s = int(cell.length_s) if float(cell.length_s).is_integer() else cell.length_s
        return PlannedItem(
            id=cell.id,
            task=self._context.task,
            question=question.question,
            choices=self._dealer.deal(question.answer, question.distractors, options, generator),
            answer=question.answer,
            audio=(clip,),
            tags={"depth_percent": round(100 * depth), "length_s": length_s},
            group=cell.id,
            source_groups=groups_in(pieces, besides=cell.id),
            references=self._evidence(question, pieces, prepared),
            timeline=[e.replace(is_evidence=e.label in question.labels) for e in splice.timeline()],
            details=PlantedDetails(asked=sorted(question.labels)),
            assignment=Planted(inputs=task.signature([self._whole[piece.key] for piece in pieces])),
        )

    def _evidence(
        self, question: PlantedQuestion, pieces: Sequence[Piece], prepared: Mapping[Span, Recipe]
    ) -> dict[str, ClipPlan]:
        """The pieces for the witness. They are in the alphabetical order of their names."""
        asked = sorted(
            (self._task.wording.joined("then", [self._label_texts[label], ""]), piece.key, piece)
            for piece in pieces
            if (label := piece.recording.label or "") in question.labels
        )
        return {
            f"{EVIDENCE}{number}": ClipPlan(
                recipe=prepared[piece.span],
                encoding=self._task.encoding,
                sources=(piece.recording.name,),
            )
            for number, (*_, piece) in enumerate(asked, 1)
        }
