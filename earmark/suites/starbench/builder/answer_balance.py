"""Balancing the answers, so that they cannot be guessed without listening."""

from collections import Counter
from collections.abc import Iterator, Sequence

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext

UNDECIDED = "Unable to determine"


def balanced_coin(context: PlanContext, series: str, index: int) -> int:
    """0 or 1, such that indices 2n and 2n + 1 of a series always get one of each."""
    return (context.random("coin", series, index // 2).randrange(2) + index) % 2


def with_balanced_answers(
    items: Sequence[PlannedItem], context: PlanContext
) -> Iterator[PlannedItem]:
    """Keep as many items for each answer as the rarest answer has."""
    rarest = min(Counter(item.answer for item in items).values(), default=0)
    return capped_per_answer(
        items, rarest, "balance_keys is set, and its answer already has enough items", context
    )


def capped_per_answer(
    items: Sequence[PlannedItem], most: int, reason: str, context: PlanContext
) -> Iterator[PlannedItem]:
    """Keep at most `most` items for each answer position, preferring those of the last build."""
    previous = {item.id for item in context.pinned}
    taken: Counter[int] = Counter()
    surplus = set()
    for item in sorted(items, key=lambda item: (item.id not in previous, context.rank(item.id))):
        answer_index = item.choices.index(item.answer)
        taken[answer_index] += 1
        if taken[answer_index] > most:
            surplus.add(item.id)
            context.leave_out(item.id, reason, "unused")
    return (item for item in items if item.id not in surplus)
