"""Choosing some of a benchmark's items: by their fields and tags, or as a stratified sample."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from math import ceil
from typing import Any, TypeVar

from earmark.benchmark.editing import terms_in
from earmark.benchmark.item import ItemOf
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.core.digests import seeded_random, seeded_rank
from earmark.core.errors import InputError, suggestion

T = TypeVar("T")
ItemT = TypeVar("ItemT", bound=ItemOf[Any])
_FIELDS = ("id", "task", "split", "group")
#: With more values than this, such as all the ids, an error message does not list them.
_MOST_VALUES_SUGGESTED = 30


def filter_values(item: ItemOf[Any], name: str) -> Collection[str]:
    """The values that select the item for one field or tag.

    A tag that joins several terms, such as "music + speech", matches each term and the whole text.
    """
    if name in _FIELDS:
        return [getattr(item, name)]
    return [str(item.tags[name]), *terms_in(item.tags[name])] if name in item.tags else []


def filter_items(
    items: Sequence[ItemT],
    filters: Mapping[str, Collection[str]],
    values_of: Callable[[ItemT, str], Collection[str]] = filter_values,
) -> list[ItemT]:
    """The items that match every filter, in their original order.

    A name or value that no item has is probably a typing mistake, so it raises InputError. The
    result is empty if each filter matches some items, but no item matches all of them.

    Args:
        filters: The accepted values for each of "task", "split", "group", "id" or a tag's name.
        values_of: Replaces `filter_values`, for a suite that has further names for some values.
    """
    chosen = list(items)
    for name, wanted in filters.items():
        present = {value for item in items for value in values_of(item, name)}
        if not present and name not in _FIELDS:
            names = {*_FIELDS, *(tag for item in items for tag in item.tags)}
            raise InputError(f"no item has a field or tag '{name}'. {suggestion(name, names)}")
        if absent := sorted(set(wanted) - present):
            is_short = 0 < len(present) <= _MOST_VALUES_SUGGESTED
            hint = suggestion(absent[0], present) if is_short else "Check its spelling."
            raise InputError(f"no item has the {name} '{absent[0]}'. {hint}")
        accepted = set(wanted)
        chosen = [item for item in chosen if accepted.intersection(values_of(item, name))]
    return chosen


def spread(
    items: Sequence[ItemT], limit: int, seed: int, preferred: Collection[str] = ()
) -> list[ItemT]:
    """At most `limit` items, balanced over the tasks and, within each task, over the answers.

    The items keep their order, and a larger limit includes all the items of a smaller one.

    Args:
        preferred: Ids to take before other items that have the same task and answer.
    """
    by_rank = sorted(items, key=lambda item: (item.id not in preferred, seeded_rank(seed, item.id)))
    by_task = [
        item
        for task in dict.fromkeys(item.task for item in items)
        for item in in_turns((i for i in by_rank if i.task == task), lambda i: i.answer)
    ]
    # By identity, because a published benchmark may repeat an id.
    chosen = {id(item) for item in in_turns(by_task, lambda item: item.task)[:limit]}
    return [item for item in items if id(item) in chosen]


def proportional(items: Sequence[ItemT], limit: int) -> list[ItemT]:
    """At most `limit` items, in which each task and each of its answers has its true share.

    The items keep their order, and a larger limit includes all the items of a smaller one.
    """

    def task_of(item: ItemT) -> str:
        return f"{item.tags.get(PARENT_TAG, '')} {item.task}"

    of_task = defaultdict(list)
    for item in sorted(items, key=lambda item: seeded_rank(0, item.id)):
        of_task[task_of(item)].append(item)
    by_task = [
        item
        for members in of_task.values()
        # Many answers occur only once, and they would all meet in the middle of the order.
        for item in _interleaved(
            members, lambda i: i.answer or "", lambda i: seeded_random(0, "start", i.id).random()
        )
    ]
    chosen = {id(item) for item in _interleaved(by_task, task_of, lambda _: 0.5)[:limit]}
    return [item for item in items if id(item) in chosen]


def _interleaved(
    entries: Sequence[T], stratum_of: Callable[[T], str], start_of: Callable[[T], float]
) -> list[T]:
    """Each stratum's entries at even distances, so that any prefix has the strata in proportion.

    `start_of` places a stratum's first entry, from 0 to 1 of that distance.
    """
    sizes, next_step = Counter(map(stratum_of, entries)), dict[str, float]()

    def place(entry: T) -> float:
        stratum = stratum_of(entry)
        step = next_step[stratum] if stratum in next_step else start_of(entry)
        next_step[stratum] = step + 1
        return step / sizes[stratum]

    return sorted(entries, key=place)


def sampled(items: Iterable[ItemT], share: float, purpose: str) -> list[ItemT]:
    """That share of each task's items, rounded up. A larger share includes every smaller one.

    Args:
        purpose: Seeds the choice, so that samples for different purposes are independent.
    """
    if share == 1:
        return list(items)
    of_task = defaultdict(list)
    for item in sorted(items, key=lambda item: seeded_rank(0, purpose, item.id)):
        of_task[item.task].append(item)
    return [item for each in of_task.values() for item in each[: ceil(round(len(each) * share, 6))]]


def in_turns(entries: Iterable[T], stratum_of: Callable[[T], Hashable]) -> list[T]:
    """Each stratum's first entry, then each one's second, so that any prefix is stratified."""
    seen: Counter[Hashable] = Counter()

    def turn(entry: T) -> int:
        seen[stratum := stratum_of(entry)] += 1
        return seen[stratum]

    return sorted(entries, key=turn)
