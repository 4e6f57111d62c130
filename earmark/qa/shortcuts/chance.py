"""Whether a strategy that never listens beats chance."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from scipy import special

from earmark.benchmark.item import Item

_DECLINING = re.compile(
    r"\W*(?:unable to|cannot|can't|i cannot) (?:be )?(?:determine|tell)|\W*i don'?t know", re.I
)


def is_declining(option: str) -> bool:
    return bool(_DECLINING.match(option))


def real_options(item: Item) -> tuple[str, ...]:
    """The options without "Unable to determine", which only lets a model decline to answer."""
    return tuple(c for c in item.choices if c == item.answer or not is_declining(c))


@dataclass
class HitCount:
    """How often a strategy is right. Tries within one group may be correlated."""

    hits: int = 0
    tries: int = 0
    expected: float = 0
    _groups: dict[str, list[float]] = field(default_factory=lambda: defaultdict(lambda: [0, 0]))

    def add(self, is_hit: bool, chance: float, group: str) -> None:
        self.hits += is_hit
        self.tries += 1
        self.expected += chance
        self._groups[group][0] += is_hit
        self._groups[group][1] += 1

    @property
    def rate(self) -> float:
        return self.hits / self.tries

    @property
    def chance(self) -> float:
        return self.expected / self.tries

    @property
    def p_value(self) -> float:
        """The binomial tail, with the sample size reduced for correlation within groups."""
        if self.rate <= self.chance:
            return 1.0
        groups = self._groups.values()
        if self.hits == self.tries:
            independent = float(len(groups))
        else:
            scatter = sum((hits - self.rate * tries) ** 2 for hits, tries in groups)
            design_effect = scatter / (self.tries * self.rate * (1 - self.rate))
            independent = self.tries / max(design_effect, 1)
        hits = self.rate * independent
        return float(special.betainc(hits, independent - hits + 1, self.chance))

    def __str__(self) -> str:
        return (
            f"{self.hits:,} of {self.tries:,} ({self.rate:.1%}, where chance is {self.chance:.1%})"
        )


def p_text(p_value: float) -> str:
    return "p < 1e-12" if p_value < 1e-12 else f"p = {p_value:.1g}"
