"""Tasks that need the whole clip: they ask when, how often and in what order sounds occur."""

import random
from collections.abc import Mapping, Sequence
from itertools import pairwise, permutations

from pydantic import Field

from earmark.suites.audiomarathon.builder.planting.scenes import Cell, PlantedQuestion
from earmark.suites.audiomarathon.builder.planting.task import PlantingTask

_WINDOW_SHARE = 1 / 3


class NeedleTask(PlantingTask):
    """The options are shuffled, so that a model's bias for a letter does not favour one depth."""

    QUESTION = "needle"

    @property
    def window(self) -> tuple[float, int]:
        return 1 / self.depths, 1

    def planted_question(
        self,
        cell: Cell,
        labels: Sequence[str],
        label_texts: Mapping[str, str],
        generator: random.Random,
    ) -> PlantedQuestion | None:
        edges_s = [round(cell.length_s * n / self.depths, 2) for n in range(self.depths + 1)]
        parts = [
            self.wording.say("between", start=f"{start_s:g}", end=f"{end_s:g}")
            for start_s, end_s in pairwise(edges_s)
        ]
        question = self.question_for(cell, label=label_texts[labels[0]])
        return PlantedQuestion(question, parts.pop(cell.step), parts, labels[:1])


class CountTask(PlantingTask):
    QUESTION = "count"

    #: The options run from 1 to this, and each is the answer equally often.
    most: int = Field(4, ge=2, le=26)

    @property
    def window(self) -> tuple[float, int]:
        return _WINDOW_SHARE, self.most

    def answer_number(self, cell: Cell) -> int:
        return cell.turn % self.most

    def planted_question(
        self,
        cell: Cell,
        labels: Sequence[str],
        label_texts: Mapping[str, str],
        generator: random.Random,
    ) -> PlantedQuestion | None:
        times = 1 + self.answer_number(cell)
        slots = generator.sample([labels[0], None], self.most, counts=[times, self.most - times])
        totals = [
            self.wording.say("stretches" if total > 1 else "one_stretch", number=total)
            for total in range(1, self.most + 1)
        ]
        question = self.question_for(cell, label=label_texts[labels[0]], pause=f"{self.pause_s:g}")
        return PlantedQuestion(question, totals.pop(times - 1), totals, slots)


class OrderTask(PlantingTask):
    """Every order is offered, because a sample of orders could reveal the answer by similarity."""

    QUESTION = "order"

    #: How many sounds must be put in order.
    sounds: int = Field(3, ge=2, le=4)

    @property
    def window(self) -> tuple[float, int]:
        return _WINDOW_SHARE, self.sounds

    def planted_question(
        self,
        cell: Cell,
        labels: Sequence[str],
        label_texts: Mapping[str, str],
        generator: random.Random,
    ) -> PlantedQuestion | None:
        if len(labels) <= self.sounds:  # one more is needed for the background
            return None
        played = generator.sample(labels[: self.sounds], self.sounds)
        right, *wrong = (
            self.wording.joined("then", (label_texts[label] for label in order))
            for order in permutations(played)
        )
        named = sorted(self.wording.say("quoted", label=label_texts[label]) for label in played)
        question = self.question_for(cell, labels=self.wording.joined("list", named))
        return PlantedQuestion(question, right, wrong, played)
