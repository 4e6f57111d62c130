"""Drawing a question's options so that the key's position tells nothing."""

import random
from collections import Counter
from collections.abc import Sequence


class OptionDealer:
    """Deals one task's options, always putting the key where keys have been rarest."""

    def __init__(self) -> None:
        self._keys_at: Counter[int] = Counter()

    def keep(self, choices: Sequence[str], answer: str) -> None:
        """Count the options of an item that a rebuild leaves as it was."""
        self._keys_at[choices.index(answer)] += 1

    def deal(
        self, answer: str, distractors: Sequence[str], count: int, generator: random.Random
    ) -> tuple[str, ...]:
        """The answer among distractors: `count` options in all, or as many as there are."""
        choices = generator.sample(distractors, min(count - 1, len(distractors)))
        positions = range(len(choices) + 1)
        fewest = min(self._keys_at[position] for position in positions)
        rarest = [position for position in positions if self._keys_at[position] == fewest]
        choices.insert(generator.choice(rarest), answer)
        self.keep(choices, answer)
        return tuple(choices)
