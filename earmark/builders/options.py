"""Choosing a question's options so that neither their order nor their mix reveals the answer."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence


class OptionDealer:
    """Chooses one task's options, and puts each answer in the position that has had the fewest.

    If all the task's `answers` are given, each is used as a distractor in proportion to how often
    it is the answer. Every option is then equally likely to be right when it is offered.
    """

    def __init__(self, answers: Iterable[str] = ()) -> None:
        self._answers_at: Counter[int] = Counter()
        self._times_right = Counter(answers)
        self._times_wrong: Counter[str] = Counter()

    def keep(self, choices: Sequence[str], answer: str) -> None:
        """Count the options of an item that a rebuild leaves as it was."""
        self._answers_at[choices.index(answer)] += 1
        self._times_wrong.update(choice for choice in choices if choice != answer)

    def rarest_position(self, positions: Sequence[int], generator: random.Random) -> int:
        """Choose the answer's position among options with a fixed order. Call `keep` afterwards."""
        fewest = min(self._answers_at[position] for position in positions)
        return generator.choice([place for place in positions if self._answers_at[place] == fewest])

    def deal(
        self, answer: str, distractors: Sequence[str], count: int, generator: random.Random
    ) -> tuple[str, ...]:
        """Return the answer among distractors, with at most `count` options in all."""
        if self._times_right:
            distractors = sorted(distractors, key=lambda d: self._overuse(d, generator))[
                : count - 1
            ]
        choices = generator.sample(distractors, min(count - 1, len(distractors)))
        choices.insert(self.rarest_position(range(len(choices) + 1), generator), answer)
        self.keep(choices, answer)
        return tuple(choices)

    def _overuse(self, distractor: str, generator: random.Random) -> tuple[bool, float]:
        """A distractor that is never an answer comes last, since it can be ruled out unheard."""
        times_right = self._times_right[distractor]
        return not times_right, (self._times_wrong[distractor] + generator.random()) / (
            times_right or 1
        )
