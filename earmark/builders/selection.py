"""Balancing the classes of planned items, and dividing the items into splits."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from statistics import median_low
from typing import Literal

from earmark.benchmark.planned import PlannedItem
from earmark.core.digests import seeded_rank

Balance = Literal["exact", "loose", "none"]

_LOOSE_RATIO = 1.5


def largest_class(sizes: Collection[int], balance: Balance) -> int:
    """How many items a class may have. `loose` does not let one rare class shrink all others."""
    if balance == "none" or not sizes:
        return max(sizes, default=0)
    return min(sizes) if balance == "exact" else math.ceil(_LOOSE_RATIO * median_low(sizes))


def with_splits(
    items: Sequence[PlannedItem], shares: Mapping[str, float], seed: int, kept: Mapping[str, str]
) -> list[PlannedItem]:
    """Give each group to the split that its tasks need most; groups in `kept` stay put."""
    tasks_of: dict[str, Counter[str]] = defaultdict(Counter)
    for item in items:
        tasks_of[item.group][item.task] += 1
    totals = Counter(item.task for item in items)
    filled: Counter[tuple[str, str]] = Counter()

    def fullness(split: str, group: str) -> float:
        """How full the split would be with half the group in it, which rounds without bias."""
        return sum(
            (filled[split, task] + count / 2) / (shares[split] * totals[task])
            for task, count in tasks_of[group].items()
        )

    split_of = {}
    for group in sorted(tasks_of, key=lambda group: (group not in kept, seeded_rank(seed, group))):
        split = kept.get(group) or min(shares, key=lambda split: fullness(split, group))
        split_of[group] = split
        filled.update({(split, task): count for task, count in tasks_of[group].items()})
    return [
        item if item.split == split_of[item.group] else item.replace(split=split_of[item.group])
        for item in items
    ]
