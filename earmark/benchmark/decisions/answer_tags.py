"""Tags that repeat the answer, such as `scene`. Scores by class need them to follow it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import ItemOf, Tag


class AnswerTags:
    """A tag repeats the answer if, in most items of the task, the answer spells it."""

    def __init__(self, items: Iterable[ItemOf[Any]]) -> None:
        self._items = items
        self._by_task: dict[str, dict[str, dict[str, Tag]]] = {}

    def added_to(self, edit: Edit, item: ItemOf[Any]) -> Edit:
        if edit.answer is None or item.answer is None:
            return edit
        if item.task not in self._by_task:
            self._by_task[item.task] = self._values_by_answer(item.task)
        tags: dict[str, Tag | None] = {}
        for name, values in self._by_task[item.task].items():
            old = item.tags.get(name)
            if old is not None and _words(old) == _words(item.answer):
                tags[name] = values.get(edit.answer, edit.answer)
            elif old is not None and old == values.get(item.answer):
                tags[name] = values.get(edit.answer, old)
        changed = {name: value for name, value in tags.items() if value != item.tags[name]}
        return edit.replace(tags=changed | (edit.tags or {})) if changed else edit

    def _values_by_answer(self, task: str) -> dict[str, dict[str, Tag]]:
        """For each tag that repeats the answer, its commonest value beside each answer."""
        pairs: dict[str, Counter[tuple[str, Tag]]] = defaultdict(Counter)
        for item in self._items:
            if item.task == task and item.answer is not None:
                for name, value in item.tags.items():
                    pairs[name][item.answer, value] += 1
        return {
            name: dict(pair for pair, _ in reversed(counts.most_common()))
            for name, counts in pairs.items()
            if 2 * sum(n for pair, n in counts.items() if _spells(*pair)) >= counts.total()
        }


def _spells(answer: str, value: Tag) -> bool:
    """As "Street with traffic" spells `street_traffic`."""
    return bool(words := _words(value)) and words <= _words(answer)


def _words(value: Tag) -> set[str]:
    return set(re.findall(r"[^\W_]+", str(value).casefold()))
