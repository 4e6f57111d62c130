"""The path of each source's digest, for any number of sources."""

import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from earmark.core.errors import EarmarkError

_MOST_IN_MEMORY = 100_000


class SourceLocations(Mapping[str, Path]):
    """The newest paths are in memory. `shelve` moves them to a temporary database."""

    def __init__(self) -> None:
        self._newest: dict[str, str] = {}  # A string needs a quarter of a path's memory.
        self._shelf: sqlite3.Connection | None = None

    def add(self, digest: str, path: Path) -> None:
        self._newest[digest] = str(path)

    def shelve(self) -> None:
        """Free the memory of the paths so far, if they are many. They can still be looked up."""
        if len(self._newest) <= _MOST_IN_MEMORY:
            return
        try:
            self._shelf = self._shelf or self._new_shelf()
            with self._shelf:
                self._shelf.executemany("INSERT OR REPLACE INTO paths VALUES (?, ?)", self._rows())
        except sqlite3.OperationalError as error:
            raise EarmarkError(
                f"the list of recordings cannot be written to a temporary file: {error}. Free some "
                "space, or point TMPDIR at a larger disk."
            ) from error
        self._newest = {}

    def __getitem__(self, digest: str) -> Path:
        if digest in self._newest:
            return Path(self._newest[digest])
        for (name,) in self._shelved("SELECT path FROM paths WHERE digest = ?", digest):
            return Path(os.fsdecode(name))
        raise KeyError(digest)

    def __contains__(self, digest: object) -> bool:
        return digest in self._newest or super().__contains__(digest)

    def __iter__(self) -> Iterator[str]:
        yield from self._newest
        shelved = (digest for (digest,) in self._shelved("SELECT digest FROM paths"))
        yield from (digest for digest in shelved if digest not in self._newest)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _new_shelf(self) -> sqlite3.Connection:
        shelf = sqlite3.connect("", check_same_thread=False)  # SQLite deletes this file itself.
        weakref.finalize(self, shelf.close)
        shelf.execute("CREATE TABLE paths (digest TEXT PRIMARY KEY, path BLOB) WITHOUT ROWID")
        return shelf

    def _rows(self) -> Iterator[tuple[str, bytes]]:
        """Sorted rows are inserted several times as fast."""
        return ((digest, os.fsencode(self._newest[digest])) for digest in sorted(self._newest))

    def _shelved(self, statement: str, *parameters: str) -> Iterable[Any]:
        return self._shelf.execute(statement, parameters) if self._shelf else ()
