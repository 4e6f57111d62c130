"""Which planned items are built, and in which split."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from statistics import median_low
from typing import Literal, TypeVar

from earmark.benchmark.planned import PlannedItem
from earmark.core.digests import seeded_rank

T = TypeVar("T")

Balance = Literal["exact", "loose", "none"]

_LOOSE_RATIO = 1.5


def in_turns(entries: Iterable[T], stratum_of: Callable[[T], Hashable]) -> list[T]:
    """Each stratum's first entry, then each one's second, so that any prefix is stratified."""
    seen: Counter[Hashable] = Counter()

    def turn(entry: T) -> int:
        seen[stratum := stratum_of(entry)] += 1
        return seen[stratum]

    return sorted(entries, key=turn)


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


def spread(
    items: Sequence[PlannedItem], limit: int, seed: int, preferred: Collection[str] = ()
) -> list[PlannedItem]:
    """At most `limit` items, taken in turn from each task and within it from each answer."""
    by_rank = sorted(items, key=lambda item: (item.id not in preferred, seeded_rank(seed, item.id)))
    by_task = [
        item
        for task in dict.fromkeys(item.task for item in items)
        for item in in_turns((i for i in by_rank if i.task == task), lambda i: i.answer)
    ]
    chosen = {item.id for item in in_turns(by_task, lambda item: item.task)[:limit]}
    return [item for item in items if item.id in chosen]
