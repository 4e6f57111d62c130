"""Placing short sounds (the evidence) at controlled positions over a long, continuous background.

The position of the evidence, as a share of the clip's length, is called its depth.
"""

import math
import random
from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount, within_item_limit
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.builders.scenes.composer import SnrGrades
from earmark.core.digests import digest_of, seeded_random
from earmark.core.errors import InputError, counted
from earmark.core.limits import LONGEST_CLIP_S
from earmark.core.records import Grid, added_field
from earmark.corpora.corpus import ENTITIES, TEXT, load_corpus
from earmark.language.wording import Phrasebook, QuestionSettings
from earmark.suites.audiomarathon.builder.assignments import Planted
from earmark.suites.audiomarathon.builder.planting.planter import Planter
from earmark.suites.audiomarathon.builder.planting.scenes import (
    PLACE_IN_SLOT,
    Cast,
    Cell,
    PlantedQuestion,
)
from earmark.suites.audiomarathon.builder.settings import CorpusTask

# The rest of a slot is background, so that two pieces of evidence are heard as separate.
_MOST_OF_A_SLOT = 2 / 3
_LONGEST_PAUSE_S = 2
_NOT_IN_THE_SIGNATURE = {"path", "labels", "only", "repeats", "lengths_s"}


class PlantingTask(QuestionSettings, CorpusTask):
    """One item for each length, depth and repeat. No recording is used twice."""

    DESIGN = 3
    PHRASEBOOK = Phrasebook(Path(__file__).parents[2] / "wording")

    #: The lengths of the clips.
    lengths_s: Grid[Annotated[float, Field(gt=0, le=LONGEST_CLIP_S)]] = (90, 180, 300)
    #: The number of positions for the evidence.
    depths: int = Field(5, ge=2, le=26)
    #: The number of items for each length and position.
    repeats: PositiveItemCount = 4
    #: The greatest length of one piece of evidence.
    evidence_s: PositiveFloat = 5
    #: How far the evidence lies above the background. Each item gets one of these grades.
    snr_db: SnrGrades = added_field((0, 6, 12))
    #: How many other sounds are placed like the evidence, outside its window.
    decoys: Annotated[int, Field(ge=0, le=100)] = added_field(4)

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

    def question_for(self, cell: Cell, **fields: str) -> str:
        """The template is drawn apart from the audio, which a change of wording leaves as it is."""
        return self.wording.say(self.QUESTION, seeded_random(0, "question", cell.id), **fields)

    def answer_number(self, cell: Cell) -> int:
        """Cells with the same number have the same answer, so each split gets its share of them."""
        return cell.step

    @model_validator(mode="after")
    def _can_be_planned(self) -> Self:
        within_item_limit(len(self.lengths_s) * self.depths * self.repeats)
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
        usable = corpus_pieces(self.corpus, self.path, kind, self.only, context, self)
        pieces = {p.key: p for p in sorted(usable, key=lambda p: context.rank("supply", p.key))}
        label_texts = self._label_texts(usable, corpus.wordings.get(kind, {}), context)
        cells = self._cells(context)
        kept = list(self._take_previous(pieces, {cell.id for cell in cells}, context))
        planter = Planter(self, pieces, label_texts, kept, context)
        kept_ids = {item.id for item in kept}
        casts = planter.cast([cell for cell in cells if cell.id not in kept_ids])
        made = list(planter.items(casts))
        if not kept and not casts:
            reason = (
                "there are too few labels, or too little audio under the labels not asked about, "
                f"to fill a clip of {min(self.lengths_s):g} s. Add recordings, or lower lengths_s."
            )
            context.give_up(reason)
        elif missing := len(cells) - len(kept) - len(casts):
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

    def slot_s(self, length_s: float) -> float:
        share, slots = self.window
        return length_s * share / slots

    @property
    def pause_s(self) -> float:
        """Two pieces of evidence are at least this far apart. None has a pause half as long."""
        least_s = 2 * PLACE_IN_SLOT[0] * (self.slot_s(min(self.lengths_s)) - self.evidence_s)
        return min(_LONGEST_PAUSE_S, math.floor(least_s * 10) / 10 or round(least_s, 2))

    def decoy_slots(self, cast: Cast, generator: random.Random) -> list[int]:
        """The window's empty slots come first, so that the number of sounds tells nothing."""
        slot_s, slots = self.slot_s(cast.cell.length_s), self.window[1]
        start_s = self.window_start(cast.cell) * cast.cell.length_s
        before, after = (int(s / slot_s + 1e-6) for s in (start_s, cast.cell.length_s - start_s))
        outside = [*range(-before, 0), *range(slots, after)]
        empty = [slot for slot in range(slots) if slot not in cast.evidence and self.decoys]
        return [*empty, *generator.sample(outside, min(self.decoys, len(outside)))]

    def signature(self, pieces: Sequence[Piece]) -> str:
        """A digest of all settings and recordings that an item made of these pieces depends on."""
        rule = self.model_dump(mode="json", exclude=_NOT_IN_THE_SIGNATURE)
        facts = [
            (p.span.model_dump(), p.recording.label, [mark[:3] for mark in p.recording.marks])
            for p in pieces
        ]
        return digest_of([rule, facts])[:16]

    def _label_texts(
        self, pieces: Sequence[Piece], usual: Mapping[str, str], context: PlanContext
    ) -> dict[str, str]:
        """What each label that may be asked about is called. Nobody can hear a speaker's id."""
        labels = {piece.recording.label or "" for piece in pieces}
        speakers = {mark.label for p in pieces for mark in p.recording.marks if mark.is_speaker}
        if unnamed := sorted(each for each in speakers & labels if not self.wording.has_name(each)):
            context.note(
                f"{counted(len(unnamed), 'speaker')} used only as background, such as "
                f"'{unnamed[0]}'. To ask about one, say in `names` how that person sounds"
            )
        heard = {label for piece in pieces for label in piece.recording.labels}
        if unused := self.wording.unused_names(heard):
            context.note(f"`names` has labels that the corpus lacks: {', '.join(unused)}")
        asked = sorted(labels.difference(unnamed))
        texts = {label: self.wording.name(label, usual.get(label)) for label in asked}
        first_with: dict[str, str] = {}
        for label, text in texts.items():
            if (other := first_with.setdefault(text, label)) != label:
                raise InputError(
                    f"{context.task}: the labels '{other}' and '{label}' are both called '{text}'. "
                    "Give them different `names`, or one label in the corpus."
                )
        return texts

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

    def _take_previous(
        self, pieces: dict[str, Piece], wanted: Collection[str], context: PlanContext
    ) -> Iterator[PlannedItem]:
        for item in context.pinned:
            sources = [event.source or "" for event in item.timeline or ()]
            if item.id not in wanted or not all(source in pieces for source in sources):
                continue
            if self.signature([pieces[source] for source in sources]) == Planted.of(item).inputs:
                for source in set(sources):
                    del pieces[source]
                yield item
