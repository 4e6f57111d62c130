"""Tasks that a few seconds of the clip cannot answer: when, how often, and in what order."""

import random
from collections.abc import Mapping, Sequence
from itertools import permutations

from pydantic import Field

from earmark.core.errors import counted
from earmark.suites.audiomarathon.builder.evidence_planting import Cell, PlantingTask, Puzzle

_WINDOW_SHARE = 1 / 3


class NeedleTask(PlantingTask):
    """The options are shuffled, so that a liking for a letter is no liking for a depth."""

    @property
    def window(self) -> tuple[float, int]:
        return 1 / self.depths, 1

    def puzzle(
        self, cell: Cell, labels: Sequence[str], wording: Mapping[str, str], chance: random.Random
    ) -> Puzzle | None:
        edges_s = [round(cell.length_s * n / self.depths, 2) for n in range(self.depths + 1)]
        parts = [f"Between {edges_s[n]:g} and {edges_s[n + 1]:g} s" for n in range(self.depths)]
        question = f'One stretch of this recording is "{wording[labels[0]]}". When is it heard?'
        return Puzzle(question, parts.pop(cell.step), parts, labels[:1])


class CountTask(PlantingTask):
    #: The options run from 1 to this, and each is the key equally often.
    most: int = Field(4, ge=2, le=26)

    @property
    def window(self) -> tuple[float, int]:
        return _WINDOW_SHARE, self.most

    def puzzle(
        self, cell: Cell, labels: Sequence[str], wording: Mapping[str, str], chance: random.Random
    ) -> Puzzle | None:
        times = 1 + cell.turn % self.most
        slots = chance.sample([labels[0], None], self.most, counts=[times, self.most - times])
        totals = [counted(total, "stretch", "stretches") for total in range(1, self.most + 1)]
        question = (
            f'How many separate stretches of this recording are "{wording[labels[0]]}"? '
            "A stretch ends when another kind of sound takes over."
        )
        return Puzzle(question, totals.pop(times - 1), totals, slots)


class OrderTask(PlantingTask):
    """Every order is offered, since a sample of them would cluster around the key."""

    sounds: int = Field(3, ge=2, le=4)

    @property
    def window(self) -> tuple[float, int]:
        return _WINDOW_SHARE, self.sounds

    def puzzle(
        self, cell: Cell, labels: Sequence[str], wording: Mapping[str, str], chance: random.Random
    ) -> Puzzle | None:
        if len(labels) <= self.sounds:  # one more is needed for the backdrop
            return None
        played = chance.sample(labels[: self.sounds], self.sounds)
        right, *wrong = (
            ", then ".join(wording[label] for label in order) for order in permutations(played)
        )
        named = ", ".join(sorted(f'"{wording[label]}"' for label in played))
        question = f"Each of these fills one stretch of the recording: {named}. In what order?"
        return Puzzle(question, right, wrong, played)
