"""Planting short pieces of evidence at controlled depths in a long backdrop of other sounds."""

import random
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from earmark.audio.edits import Join
from earmark.audio.synthesis import Silence
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Grid
from earmark.corpora.corpus import ENTITIES, TEXT, load_corpus
from earmark.suites.audiomarathon.builder.concatenation import Splice, prepared_parts
from earmark.suites.audiomarathon.builder.recording_pool import PoolExhausted, RecordingPool
from earmark.suites.audiomarathon.builder.settings import CorpusTask
from earmark.suites.audiomarathon.details import PlantedDetails

# The rest of a slot is backdrop, which keeps two pieces of evidence audibly apart.
_MOST_OF_A_SLOT = 2 / 3
_PLACE_IN_SLOT = (0.35, 0.65)


@dataclass(frozen=True)
class Cell:
    """One point of the grid."""

    id: str
    length_s: float
    #: Which of the depths, from 0.
    step: int
    #: Counts through the grid, and moves on by one with each repeat.
    turn: int


@dataclass(frozen=True)
class Puzzle:
    question: str
    answer: str
    distractors: Sequence[str]
    #: The label planted in each slot of the window, if any.
    slots: Sequence[str | None]

    @property
    def labels(self) -> set[str]:
        return set(filter(None, self.slots))


class PlantingTask(CorpusTask):
    """One item for each length, depth and repeat. No recording is used twice."""

    lengths_s: Grid[PositiveFloat] = (90, 180, 300)
    depths: int = Field(5, ge=2, le=26)
    repeats: PositiveInt = 4
    #: The most that one piece of evidence lasts.
    evidence_s: PositiveFloat = 5

    @property
    @abstractmethod
    def window(self) -> tuple[float, int]:
        """The share of a clip that holds the evidence, and the slots into which it is divided."""

    @abstractmethod
    def puzzle(
        self, cell: Cell, labels: Sequence[str], wording: Mapping[str, str], chance: random.Random
    ) -> Puzzle | None:
        """`labels` are those in stock, the least asked first. None if they are too few."""

    @model_validator(mode="after")
    def _evidence_fits(self) -> Self:
        share, slots = self.window
        if self.evidence_s > (most_s := min(self.lengths_s) * share / slots * _MOST_OF_A_SLOT):
            raise ValueError(
                f"a clip of {min(self.lengths_s):g} s has room for evidence of {most_s:.3g} s; "
                "lower evidence_s, or raise lengths_s"
            )
        return self

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        corpus = load_corpus(self.corpus)
        kinds = [kind for kind in corpus.annotations or () if kind not in (TEXT, ENTITIES)]
        kind = kinds[0] if kinds else "label"
        usable = corpus_pieces(self.corpus, self.path, kind, self.only, context)
        pieces = {p.key: p for p in sorted(usable, key=lambda p: context.rank("supply", p.key))}
        wording = {label: label for piece in usable for label in piece.recording.labels}
        wording |= corpus.wordings.get(kind, {})
        cells = self._cells(context)
        kept = list(self._take_pinned(pieces, {cell.id for cell in cells}, context))
        planter = _Planter(self, pieces, wording, kept, context)
        kept_ids = {item.id for item in kept}
        made = list(planter.items([cell for cell in cells if cell.id not in kept_ids]))
        if not kept and not made:
            reason = (
                "there are too few labels, or too little audio under the labels not asked about, "
                f"to fill a clip of {min(self.lengths_s):g} s. Add recordings, or lower lengths_s."
            )
            context.leave_out("the whole task", reason, "undone")
        elif lacking := len(cells) - len(kept) - len(made):
            context.note(f"the corpus ran out with {lacking:,} of {len(cells):,} items unmade")
        elif spare := len(pieces) - sum(len(item.audio[0].sources) for item in made):
            context.note(f"{counted(spare, 'recording')} not needed; `repeats` adds items")
        yield from sorted([*kept, *made], key=lambda item: item.id)

    def window_start(self, cell: Cell) -> float:
        """As a share of the clip. The first window opens the clip, and the last one closes it."""
        return cell.step / (self.depths - 1) * (1 - self.window[0])

    def signature(self, pieces: Sequence[Piece]) -> str:
        """Changes with anything that an item made of these whole recordings depends on."""
        rule = self.model_dump(mode="json", exclude={"path", "only", "repeats", "lengths_s"})
        facts = [(p.span.model_dump(), p.recording.label, p.recording.marks) for p in pieces]
        return digest_of([rule, facts])[:16]

    def _cells(self, context: PlanContext) -> list[Cell]:
        """Repeat by repeat, so that a small corpus still covers the grid."""
        grid = [(length_s, step) for length_s in self.lengths_s for step in range(self.depths)]
        cells = []
        for repeat in range(self.repeats):
            named = [
                Cell(f"{context.task}-{length_s:g}s-{step + 1}-{repeat + 1}", length_s, step, turn)
                for turn, (length_s, step) in enumerate(grid, repeat)
            ]
            cells += sorted(named, key=lambda cell: context.rank("cell", cell.id))
        return cells

    def _take_pinned(
        self, pieces: dict[str, Piece], wanted: Collection[str], context: PlanContext
    ) -> Iterator[PlannedItem]:
        for item in context.pinned:
            keys = [event.source or "" for event in item.timeline or ()]
            if item.id not in wanted or not all(key in pieces for key in keys):
                continue
            if self.signature([pieces[key] for key in keys]) == (item.assignment or {})["inputs"]:
                for key in keys:
                    del pieces[key]
                yield item


class _Planter:
    def __init__(
        self,
        task: PlantingTask,
        pieces: Mapping[str, Piece],
        wording: Mapping[str, str],
        kept: Sequence[PlannedItem],
        context: PlanContext,
    ) -> None:
        self._task = task
        self._whole = pieces
        self._supply = RecordingPool(list(pieces.values()), task.rate_hz)
        self._wording = wording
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
        for cell, puzzle, pieces in filled:
            yield self._item(cell, puzzle, pieces, Splice(pieces, prepared))

    def _fill(self, cell: Cell) -> tuple[Puzzle, list[Piece]] | None:
        """Tries the least asked labels first, and the others if the supply cannot serve those."""
        generator = self._context.random(cell.id)
        labels = sorted(
            self._supply.stock(), key=lambda label: (self._times_asked[label], generator.random())
        )
        for first in range(len(labels)):
            in_turn = labels[first:] + labels[:first]
            if not (puzzle := self._task.puzzle(cell, in_turn, self._wording, generator)):
                return None
            try:
                pieces = self._lay_out(cell, puzzle, generator)
            except PoolExhausted:
                self._supply.put_back()
                continue
            self._supply.hand_over()
            self._times_asked.update(puzzle.labels)
            return puzzle, pieces
        return None

    def _lay_out(self, cell: Cell, puzzle: Puzzle, generator: random.Random) -> list[Piece]:
        task, supply = self._task, self._supply
        frames, (share, slots) = task.frames_in(cell.length_s), task.window
        slot_frames = frames * share / slots
        evidence = {
            slot: supply.evidence(label, puzzle.labels - {label}, task.frames_in(task.evidence_s))
            for slot, label in enumerate(puzzle.slots)
            if label
        }
        pieces: list[Piece] = []

        def fill_to(end_frame: int) -> None:
            lacking = end_frame - sum(map(supply.frames_of, pieces))
            pieces.extend(supply.backdrop(lacking, puzzle.labels, generator))

        for slot, piece in evidence.items():
            lead = (slot_frames - supply.frames_of(piece)) * generator.uniform(*_PLACE_IN_SLOT)
            fill_to(round(task.window_start(cell) * frames + slot * slot_frames + lead))
            pieces.append(piece)
        fill_to(frames)
        return pieces

    def _item(self, cell: Cell, puzzle: Puzzle, pieces: list[Piece], splice: Splice) -> PlannedItem:
        task, clip = self._task, splice.clip(self._task)
        # A cut at another rate may fall a few frames short.
        if lacking := task.frames_in(cell.length_s) - clip.recipe.shape.frames:
            rest = Silence(rate_hz=task.rate_hz, channels=task.channels, frames=lacking)
            clip = clip.replace(recipe=Join(parts=[clip.recipe, rest]))
        generator = self._context.random("options", cell.id)
        options = len(puzzle.distractors) + 1
        depth = task.window_start(cell) + task.window[0] / 2
        length_s = int(cell.length_s) if float(cell.length_s).is_integer() else cell.length_s
        return PlannedItem(
            id=cell.id,
            task=self._context.task,
            question=puzzle.question,
            choices=self._dealer.deal(puzzle.answer, puzzle.distractors, options, generator),
            answer=puzzle.answer,
            audio=(clip,),
            tags={"depth_percent": round(100 * depth), "length_s": length_s},
            group=cell.id,
            timeline=splice.timeline(),
            details=PlantedDetails(asked=sorted(puzzle.labels)),
            assignment={"inputs": task.signature([self._whole[piece.key] for piece in pieces])},
        )
