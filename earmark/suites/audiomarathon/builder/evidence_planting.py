"""Placing short sounds (the evidence) at controlled positions in a long clip of other sounds.

The position of the evidence, as a share of the clip's length, is called its depth.
"""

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

# The rest of a slot is background, so that two pieces of evidence are heard as separate.
_MOST_OF_A_SLOT = 2 / 3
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


class PlantingTask(CorpusTask):
    """One item for each length, depth and repeat. No recording is used twice."""

    lengths_s: Grid[PositiveFloat] = (90, 180, 300)
    depths: int = Field(5, ge=2, le=26)
    repeats: PositiveInt = 4
    #: The greatest length of one piece of evidence.
    evidence_s: PositiveFloat = 5

    @property
    @abstractmethod
    def window(self) -> tuple[float, int]:
        """The share of a clip that holds the evidence, and the number of slots in that part."""

    @abstractmethod
    def planted_question(
        self,
        cell: Cell,
        labels: Sequence[str],
        label_texts: Mapping[str, str],
        generator: random.Random,
    ) -> PlantedQuestion | None:
        """Write the question for a cell, or return None if there are too few labels.

        `labels` are those that still have recordings. The least used ones come first.
        """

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
        label_texts = {label: label for piece in usable for label in piece.recording.labels}
        label_texts |= corpus.wordings.get(kind, {})
        cells = self._cells(context)
        kept = list(self._take_pinned(pieces, {cell.id for cell in cells}, context))
        planter = _Planter(self, pieces, label_texts, kept, context)
        kept_ids = {item.id for item in kept}
        made = list(planter.items([cell for cell in cells if cell.id not in kept_ids]))
        if not kept and not made:
            reason = (
                "there are too few labels, or too little audio under the labels not asked about, "
                f"to fill a clip of {min(self.lengths_s):g} s. Add recordings, or lower lengths_s."
            )
            context.leave_out("the whole task", reason, "undone")
        elif missing := len(cells) - len(kept) - len(made):
            context.note(
                f"the corpus ran out, so {missing:,} of {len(cells):,} items were not made"
            )
        elif spare := len(pieces) - sum(len(item.audio[0].sources) for item in made):
            context.note(f"{counted(spare, 'recording')} not needed; `repeats` adds items")
        yield from sorted([*kept, *made], key=lambda item: item.id)

    def window_start(self, cell: Cell) -> float:
        """Where the evidence's window starts, as a share of the clip.

        The windows span the whole clip.
        """
        return cell.step / (self.depths - 1) * (1 - self.window[0])

    def signature(self, pieces: Sequence[Piece]) -> str:
        """A digest of all settings and recordings that an item made of these pieces depends on."""
        rule = self.model_dump(mode="json", exclude={"path", "only", "repeats", "lengths_s"})
        facts = [(p.span.model_dump(), p.recording.label, p.recording.marks) for p in pieces]
        return digest_of([rule, facts])[:16]

    def _cells(self, context: PlanContext) -> list[Cell]:
        """List the cells one repeat after another, so that a small corpus still covers the grid."""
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
            sources = [event.source or "" for event in item.timeline or ()]
            if item.id not in wanted or not all(source in pieces for source in sources):
                continue
            if (
                self.signature([pieces[source] for source in sources])
                == (item.assignment or {})["inputs"]
            ):
                for source in sources:
                    del pieces[source]
                yield item


class _Planter:
    def __init__(
        self,
        task: PlantingTask,
        pieces: Mapping[str, Piece],
        label_texts: Mapping[str, str],
        kept: Sequence[PlannedItem],
        context: PlanContext,
    ) -> None:
        self._task = task
        self._whole = pieces
        self._pool = RecordingPool(list(pieces.values()), task.rate_hz)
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
            yield self._item(cell, question, pieces, Splice(pieces, prepared))

    def _fill(self, cell: Cell) -> tuple[PlantedQuestion, list[Piece]] | None:
        """Try the least used labels first, and the others if those have no suitable recordings."""
        generator = self._context.random(cell.id)
        labels = sorted(
            self._pool.label_counts(),
            key=lambda label: (self._times_asked[label], generator.random()),
        )
        for first in range(len(labels)):
            in_turn = labels[first:] + labels[:first]
            if not (
                question := self._task.planted_question(cell, in_turn, self._label_texts, generator)
            ):
                return None
            try:
                pieces = self._lay_out(cell, question, generator)
            except PoolExhausted:
                self._pool.roll_back()
                continue
            self._pool.commit()
            self._times_asked.update(question.labels)
            return question, pieces
        return None

    def _lay_out(
        self, cell: Cell, question: PlantedQuestion, generator: random.Random
    ) -> list[Piece]:
        task, pool = self._task, self._pool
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
        self, cell: Cell, question: PlantedQuestion, pieces: list[Piece], splice: Splice
    ) -> PlannedItem:
        task, clip = self._task, splice.clip(self._task)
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
            timeline=splice.timeline(),
            details=PlantedDetails(asked=sorted(question.labels)),
            assignment={"inputs": task.signature([self._whole[piece.key] for piece in pieces])},
        )
