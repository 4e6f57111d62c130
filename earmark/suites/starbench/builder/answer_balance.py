"""Keeping an item's key from being guessed without listening."""

from collections import Counter
from collections.abc import Iterator, Sequence

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext

UNDECIDED = "Unable to determine"


def balanced_coin(context: PlanContext, series: str, index: int) -> int:
    """0 or 1, such that indices 2n and 2n + 1 of a series always get one of each."""
    return (context.random("coin", series, index // 2).randrange(2) + index) % 2


def with_even_keys(items: Sequence[PlannedItem], context: PlanContext) -> Iterator[PlannedItem]:
    """As many items with each key as the rarest key has."""
    rarest = min(Counter(item.answer for item in items).values(), default=0)
    return capped_per_key(items, rarest, "balance_keys leaves no place for its key", context)


def capped_per_key(
    items: Sequence[PlannedItem], most: int, reason: str, context: PlanContext
) -> Iterator[PlannedItem]:
    """The items in their order, less a key's surplus. Those of the last build are kept first."""
    pinned = {item.id for item in context.pinned}
    taken: Counter[int] = Counter()
    surplus = set()
    for item in sorted(items, key=lambda item: (item.id not in pinned, context.rank(item.id))):
        key = item.choices.index(item.answer)
        taken[key] += 1
        if taken[key] > most:
            surplus.add(item.id)
            context.leave_out(item.id, reason, "unused")
    return (item for item in items if item.id not in surplus)
