"""The cache. Everything in it can be computed again, so a damaged entry is treated as missing."""

import json
import logging
import os
import sqlite3
import threading
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import platformdirs
from filelock import FileLock

from earmark.core.digests import Algorithm, file_digest
from earmark.core.errors import EarmarkError
from earmark.core.storage.stamps import file_stamp, settled_stamps

_log = logging.getLogger(__name__)

INDEX_NAME = "facts.sqlite"

_FORMAT_VERSION = 1
# These errors come from the system. Any other error means that the index file is damaged.
_NOT_DAMAGE = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "LOCKED", "NOMEM", "PERM", "PROTOCOL")
}


class Cache:
    """Stores files by digest, and small JSON values ("facts") in an SQLite index.

    Only the main process opens the index. Workers receive paths and return values.
    """

    def __init__(self, root: Path | None = None) -> None:
        chosen = root or os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark")
        self.root = Path(chosen).expanduser().absolute() / f"v{_FORMAT_VERSION}"
        self._index_path = self.root / INDEX_NAME
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def path(self, kind: str, key: str, suffix: str) -> Path:
        return self.root / kind / key[:2] / f"{key}{suffix}"

    def get(self, kind: str, key: str) -> Any:
        """Return the value that is stored under this cache key, or None."""
        rows = self._execute("SELECT value, seal FROM facts WHERE kind = ? AND key = ?", kind, key)
        # SQLite does not notice a flipped bit inside a value.
        is_intact = (
            rows and isinstance(rows[0][0], bytes) and rows[0][1] == _checksum(key, rows[0][0])
        )
        return json.loads(rows[0][0]) if is_intact else None

    def put(self, kind: str, key: str, value: object) -> None:
        self.put_all(kind, {key: value})

    def put_all(self, kind: str, values: Mapping[str, object]) -> None:
        """Store up to a few thousand values in one transaction, which is much faster than many."""
        cells: list[str | bytes | int] = []
        for key, value in values.items():
            stored = json.dumps(value).encode()
            cells += kind, key, stored, _checksum(key, stored)
        if cells:
            rows = ", ".join(["(?, ?, ?, ?)"] * len(values))
            self._execute(f"INSERT OR REPLACE INTO facts VALUES {rows}", *cells)

    def fact_sizes(self) -> dict[str, tuple[int, int]]:
        """Return, for each kind of value, the number of entries and their size in bytes."""
        statement = "SELECT kind, count(*), sum(length(key) + length(value)) FROM facts GROUP BY 1"
        return {kind: (count, size) for kind, count, size in self._execute(statement)}

    def forget(self, kinds: Sequence[str]) -> None:
        for kind in kinds:
            self._execute("DELETE FROM facts WHERE kind = ?", kind)
        if kinds:
            self._execute("VACUUM")

    def file_digest(self, path: Path, algorithm: Algorithm = "sha256") -> str:
        """Return the file's digest. It is computed again only if the file has changed."""
        stamp = file_stamp(path)
        digest: str | None = self.get(algorithm, stamp)
        if digest is None:
            settled_stamps([path])
            digest = file_digest(path, algorithm)
            self.put(algorithm, stamp, digest)
        return digest

    def remember_digest(self, path: Path, digest: str, algorithm: Algorithm = "sha256") -> None:
        self.put(algorithm, settled_stamps([path])[path], digest)

    def holds(self, path: Path, digest: str, algorithm: Algorithm = "sha256") -> bool:
        """Whether `path` exists with exactly that content."""
        return path.is_file() and self.file_digest(path, algorithm) == digest

    def _execute(self, statement: str, *parameters: str | bytes | int) -> list[Any]:
        with self._lock:
            try:
                return self._connect().execute(statement, parameters).fetchall()
            except (sqlite3.Error, UnicodeDecodeError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code in _NOT_DAMAGE or not os.access(self._index_path, os.W_OK):
                    raise EarmarkError(
                        f"the cache at {self.root} cannot be used: {error}. "
                        "Free some space there, or point EARMARK_CACHE at another folder."
                    ) from error
            _log.warning(
                "The cache index %s was damaged and is being created again.", self._index_path
            )
            self.close()
            for damaged in self.root.glob(f"{self._index_path.name}*"):
                damaged.unlink()
            return self._connect().execute(statement, parameters).fetchall()

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self.root.mkdir(parents=True, exist_ok=True)
            # SQLite does not wait for another process while it switches to write-ahead logging.
            with FileLock(self.root / "opening.lock"):
                self._connection = sqlite3.connect(
                    self._index_path, timeout=60, isolation_level=None, check_same_thread=False
                )
                self._connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS facts"
                    " (kind TEXT, key TEXT, value BLOB, seal INTEGER, PRIMARY KEY (kind, key))"
                    " WITHOUT ROWID;"
                )
        return self._connection


def _checksum(key: str, stored: bytes) -> int:
    return zlib.crc32(key.encode() + stored)
