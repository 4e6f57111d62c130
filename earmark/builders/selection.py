"""Which planned items are built, and in which split."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from earmark.benchmark.planned import PlannedItem
from earmark.core.digests import seeded_rank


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
    turn_of: dict[str, tuple[int, int]] = {}
    task_order = {task: place for place, task in enumerate(dict.fromkeys(i.task for i in items))}
    by_rank = sorted(items, key=lambda item: (item.id not in preferred, seeded_rank(seed, item.id)))
    for task, place in task_order.items():
        seen: Counter[str | None] = Counter()
        rounds: list[tuple[int, int, str]] = []
        for item in (item for item in by_rank if item.task == task):
            rounds.append((seen[item.answer], len(rounds), item.id))
            seen[item.answer] += 1
        turn_of |= {id_: (turn, place) for turn, (*_, id_) in enumerate(sorted(rounds))}
    chosen = set(sorted(turn_of, key=turn_of.__getitem__)[:limit])
    return [item for item in items if item.id in chosen]
