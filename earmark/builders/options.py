"""Drawing a question's options so that neither the key's position nor its company tells."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence


class OptionDealer:
    """Deals one task's options, always putting the key where keys have been rarest.

    Given all the task's `answers`, it offers each as a distractor in proportion to how often it is
    the key. An option is then right equally often, whichever it is.
    """

    def __init__(self, answers: Iterable[str] = ()) -> None:
        self._keys_at: Counter[int] = Counter()
        self._times_key = Counter(answers)
        self._times_wrong: Counter[str] = Counter()

    def keep(self, choices: Sequence[str], answer: str) -> None:
        """Count the options of an item that a rebuild leaves as it was."""
        self._keys_at[choices.index(answer)] += 1
        self._times_wrong.update(choice for choice in choices if choice != answer)

    def rarest_position(self, positions: Sequence[int], generator: random.Random) -> int:
        """For options that have an order of their own. `keep` them afterwards."""
        fewest = min(self._keys_at[position] for position in positions)
        return generator.choice([place for place in positions if self._keys_at[place] == fewest])

    def deal(
        self, answer: str, distractors: Sequence[str], count: int, generator: random.Random
    ) -> tuple[str, ...]:
        """The answer among distractors: `count` options in all, or as many as there are."""
        if self._times_key:
            distractors = sorted(distractors, key=lambda d: self._wear(d, generator))[: count - 1]
        choices = generator.sample(distractors, min(count - 1, len(distractors)))
        choices.insert(self.rarest_position(range(len(choices) + 1), generator), answer)
        self.keep(choices, answer)
        return tuple(choices)

    def _wear(self, distractor: str, generator: random.Random) -> tuple[bool, float]:
        """One that is never the key comes last, since it could be ruled out unheard."""
        times_key = self._times_key[distractor]
        return not times_key, (self._times_wrong[distractor] + generator.random()) / (
            times_key or 1
        )
