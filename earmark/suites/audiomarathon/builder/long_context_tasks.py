"""Tasks that need the whole clip: they ask when, how often and in what order sounds occur."""

import random
from collections.abc import Mapping, Sequence
from itertools import permutations

from pydantic import Field

from earmark.core.errors import counted
from earmark.suites.audiomarathon.builder.evidence_planting import PlantingTask
from earmark.suites.audiomarathon.builder.planter import Cell, PlantedQuestion

_WINDOW_SHARE = 1 / 3


class NeedleTask(PlantingTask):
    """The options are shuffled, so that a model's bias for a letter does not favour one depth."""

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
        parts = [f"Between {edges_s[n]:g} and {edges_s[n + 1]:g} s" for n in range(self.depths)]
        question = f'One stretch of this recording is "{label_texts[labels[0]]}". When is it heard?'
        return PlantedQuestion(question, parts.pop(cell.step), parts, labels[:1])


class CountTask(PlantingTask):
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
        totals = [counted(total, "stretch", "stretches") for total in range(1, self.most + 1)]
        question = (
            f'How many separate stretches of this recording are "{label_texts[labels[0]]}"? '
            "A stretch ends when another kind of sound takes over."
        )
        return PlantedQuestion(question, totals.pop(times - 1), totals, slots)


class OrderTask(PlantingTask):
    """Every order is offered, because a sample of orders could reveal the answer by similarity."""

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
            ", then ".join(label_texts[label] for label in order) for order in permutations(played)
        )
        named = ", ".join(sorted(f'"{label_texts[label]}"' for label in played))
        question = f"Each of these fills one stretch of the recording: {named}. In what order?"
        return PlantedQuestion(question, right, wrong, played)
