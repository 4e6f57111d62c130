"""A list whose entries are made when they are read, so that they need not all be in memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Seed = TypeVar("Seed")
Entry = TypeVar("Entry")


class LazyList(Sequence[Entry]):
    def __init__(self, make: Callable[[Seed], Entry], seeds: Sequence[Seed]) -> None:
        self._make = make
        self._seeds = seeds

    def __len__(self) -> int:
        return len(self._seeds)

    def __iter__(self) -> Iterator[Entry]:
        return map(self._make, self._seeds)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return list(map(self._make, self._seeds[index]))
        return self._make(self._seeds[index])
