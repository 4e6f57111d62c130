"""Filling the cells of a planting task with recordings, and making their items."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from earmark.audio.store import ClipPlan
from earmark.benchmark.difficulty import EVENT_SNR_DB
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece
from earmark.builders.scenes.scene import Element, Scene
from earmark.core.errors import counted
from earmark.suites.audiomarathon.builder.assignments import Planted
from earmark.suites.audiomarathon.builder.concatenation import groups_in
from earmark.suites.audiomarathon.builder.planting.recording_pool import (
    PoolExhausted,
    RecordingPool,
)
from earmark.suites.audiomarathon.builder.planting.scenes import (
    Cast,
    Cell,
    PlantedQuestion,
    composed,
)
from earmark.suites.audiomarathon.details import EVIDENCE, PlantedDetails

if TYPE_CHECKING:
    from earmark.suites.audiomarathon.builder.planting.task import PlantingTask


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
        self._pool_of: dict[str, RecordingPool] = {}
        self._label_texts = label_texts
        self._context = context
        self._dealer = OptionDealer()
        self._times_asked: Counter[str] = Counter()
        for item in kept:
            self._dealer.keep(item.choices, item.answer or "")
            self._times_asked.update(map(str, PlantedDetails.of(item).asked))

    def cast(self, cells: Sequence[Cell]) -> list[Cast]:
        """Give recordings to as many of the cells as the corpus allows."""
        casts = [cast for cell in cells if (cast := self._fill(cell))]
        self._add_decoys(casts)
        return casts

    def items(self, casts: Sequence[Cast]) -> Iterator[PlannedItem]:
        for cast, scene in composed(casts, self._task, self._context):
            yield self._item(cast, scene)

    def _fill(self, cell: Cell) -> Cast | None:
        """Use the pool of the split that most needs this answer, and another if that runs out."""
        strata = (None, self._task.answer_number(cell))

        def fullness(side: str) -> float:
            made = sum(self._made[side, stratum] + 0.5 for stratum in strata)
            return made / self._context.splits.shares.get(side, 1)

        for side in sorted(self._pools, key=fullness):
            if found := self._fill_from(self._pools[side], cell):
                self._pool_of[cell.id] = self._pools[side]
                self._made.update((side, stratum) for stratum in strata)
                return found
        return None

    def _fill_from(self, pool: RecordingPool, cell: Cell) -> Cast | None:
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
                cast = self._cast_from(cell, question, pool, generator)
            except PoolExhausted:
                pool.roll_back()
                continue
            pool.commit()
            self._times_asked.update(question.labels)
            return cast
        return None

    def _cast_from(
        self, cell: Cell, question: PlantedQuestion, pool: RecordingPool, generator: random.Random
    ) -> Cast:
        task = self._task
        evidence = {
            slot: pool.evidence(label, question.labels - {label}, task.frames_in(task.evidence_s))
            for slot, label in enumerate(question.slots)
            if label
        }
        background = pool.background(task.frames_in(cell.length_s), question.labels, generator)
        return Cast(cell, question, list(background), evidence)

    def _add_decoys(self, casts: Sequence[Cast]) -> None:
        """They come from the recordings that no item needs, and each item gets one in turn."""
        task, lacking = self._task, set()
        slots = [
            task.decoy_slots(cast, self._context.random("decoys", cast.cell.id)) for cast in casts
        ]
        for turn in range(max(map(len, slots), default=0)):
            for cast, slot in (
                (c, own[turn]) for c, own in zip(casts, slots, strict=True) if own[turn:]
            ):
                id_, frames = cast.cell.id, task.frames_in(task.evidence_s)
                without = cast.question.labels | {p.recording.label or "" for p in cast.background}
                generator = self._context.random("decoy", id_, turn)
                if piece := self._pool_of[id_].decoy(without, frames, generator):
                    cast.decoys[slot] = piece
                else:
                    lacking.add(id_)
        if lacking:
            self._context.note(
                f"{counted(len(lacking), 'item')} got too few decoys, so the asked sound stands "
                "out more. Add recordings or labels, or lower `repeats`"
            )

    def _item(self, cast: Cast, scene: Scene) -> PlannedItem:
        task, cell, question = self._task, cast.cell, cast.question
        generator = self._context.random("options", cell.id)
        options = len(question.distractors) + 1
        depth = task.window_start(cell) + task.window[0] / 2
        length_s = int(cell.length_s) if float(cell.length_s).is_integer() else cell.length_s
        timeline = scene.timeline()
        pieces = [self._whole[event.source or ""] for event in timeline]
        names = tuple(dict.fromkeys(piece.key for piece in pieces))
        evidence = [scene[str(slot)] for slot in cast.evidence]
        return PlannedItem(
            id=cell.id,
            task=self._context.task,
            question=question.question,
            choices=self._dealer.deal(question.answer, question.distractors, options, generator),
            answer=question.answer,
            audio=(scene.clip(task.encoding).replace(sources=self._names(names)),),
            tags={
                "depth_percent": round(100 * depth),
                "length_s": length_s,
                EVENT_SNR_DB: scene.difficulty(evidence)[EVENT_SNR_DB],
            },
            group=cell.id,
            source_groups=groups_in(pieces, besides=cell.id),
            references=self._references(evidence),
            timeline=[e.replace(is_evidence=e.label in question.labels) for e in timeline],
            details=PlantedDetails(asked=sorted(question.labels)),
            assignment=Planted(inputs=task.signature(pieces)),
        )

    def _references(self, evidence: Sequence[Element]) -> dict[str, ClipPlan]:
        """The evidence for the witness. It is in the alphabetical order of its names."""

        def name(element: Element) -> str:
            return self._task.wording.joined("then", [self._label_texts[element.label], ""])

        return {
            f"{EVIDENCE}{number}": ClipPlan(
                recipe=element.sound,
                encoding=self._task.encoding,
                sources=self._names(element.stem.sources),
            )
            for number, element in enumerate(sorted(evidence, key=name), 1)
        }

    def _names(self, keys: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._whole[key].recording.name for key in keys)
