"""Which recordings each item is made from, according to a plan."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from pydantic_core import from_json

from earmark.benchmark.item import ItemOf

#: A variant's recipe reads its original's clip. This key of its `assignment` lists the digests of
#: the recordings behind that clip.
MADE_FROM = "made_from"


class Recordings:
    """The plan is large and seldom needed, so it is read at the first question."""

    def __init__(self, plan_lines: Callable[[], Iterable[str]] = tuple) -> None:
        self._plan_lines = plan_lines

    def of(self, item: ItemOf[Any]) -> frozenset[str]:
        """The digests of the files. An item that was imported has none."""
        return self._by_id.get(item.id, frozenset())

    @cached_property
    def _by_id(self) -> dict[str, frozenset[str]]:
        # Loading the recipes as objects would take ten times as long.
        rows = map(from_json, filter(str.strip, self._plan_lines()))
        return {
            row["id"]: frozenset(_span_digests([row["audio"], row.get("references")])).union(
                row.get("assignment", {}).get(MADE_FROM, ())
            )
            for row in rows
        }


def _span_digests(content: Any) -> Iterator[str]:
    if isinstance(content, dict):
        if content.get("step", "").startswith("span/"):
            yield content["digest"]
            return
        content = list(content.values())
    for value in content if isinstance(content, list) else ():
        yield from _span_digests(value)
