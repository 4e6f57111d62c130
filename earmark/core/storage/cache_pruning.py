"""Report what the cache contains, and free space in it."""

import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError, suggestion
from earmark.core.storage.cache import Cache

#: These kinds are quick to create again. The others are not: speech synthesis is slow, and a
#: video may no longer be online.
CHEAP_KINDS = ("clips", "indexes", "plans", "previews", "unpacked")

_REPLIES, _FACTS = "replies", "facts"
_SECONDS_PER_DAY = 86_400


class CacheUsage(NamedTuple):
    kind: str
    entries: int
    size_bytes: int


class _File(NamedTuple):
    last_used: float
    size_bytes: int
    kind: str
    path: Path


def holdings(cache: Cache) -> list[CacheUsage]:
    """Return the size of each kind of file, of the model replies, and of the other entries."""
    return [*_usage_of_files(list(_files(cache))), *_usage_of_index(cache)]


def prune(
    cache: Cache,
    kinds: Collection[str] = CHEAP_KINDS,
    older_than_days: float = 0,
    keep_bytes: float = 0,
    dry_run: bool = False,
) -> list[CacheUsage]:
    """Remove files of these kinds, least recently used first, until `keep_bytes` are left."""
    known = {*CHEAP_KINDS, *(usage.kind for usage in holdings(cache))}
    for kind in set(kinds) - known:
        raise InputError(f"The cache holds no '{kind}'. {suggestion(kind, known)}")
    indexed = [usage for usage in _usage_of_index(cache) if usage.kind in kinds]
    if indexed and (older_than_days or keep_bytes):
        raise InputError(
            f"The {indexed[0].kind} have no dates, so they can only be removed all at once."
        )
    files = sorted(file for file in _files(cache) if file.kind in kinds)
    excess_bytes = sum(file.size_bytes for file in files) - keep_bytes
    cutoff, removable = time.time() - older_than_days * _SECONDS_PER_DAY, []
    for file in files:
        if file.last_used <= cutoff and (excess_bytes > 0 or not keep_bytes):
            excess_bytes -= file.size_bytes
            removable.append(file)
    if not dry_run:
        for file in removable:
            file.path.unlink(missing_ok=True)
        cache.forget([kind for kind in cache.fact_sizes() if _category_of(kind) in kinds])
        _remove_abandoned_downloads(cache)
    return [*_usage_of_files(removable), *indexed]


def _files(cache: Cache) -> Iterator[_File]:
    for path in cache.root.glob("*/??/*"):
        with suppress(FileNotFoundError):  # A running command may have renamed it.
            status, kind = path.stat(), path.parent.parent.name.partition("-")[0]
            yield _File(max(status.st_atime, status.st_mtime), status.st_size, kind, path)


def _usage_of_files(files: list[_File]) -> Iterator[CacheUsage]:
    for kind in sorted({file.kind for file in files}):
        sizes = [file.size_bytes for file in files if file.kind == kind]
        yield CacheUsage(kind, len(sizes), sum(sizes))


def _usage_of_index(cache: Cache) -> Iterator[CacheUsage]:
    sizes = cache.fact_sizes()
    for name in (_REPLIES, _FACTS):
        members = [sizes[kind] for kind in sizes if _category_of(kind) == name]
        yield CacheUsage(name, sum(count for count, _ in members), sum(size for _, size in members))


def _category_of(fact_kind: str) -> str | None:
    """Return None for the entries that locate videos and speech, which must not be removed."""
    if fact_kind.startswith(("videos", "speech")):
        return None
    return _REPLIES if fact_kind.startswith(("reply/", "transcript/")) else _FACTS


def _remove_abandoned_downloads(cache: Cache) -> None:
    for folder in cache.root.glob("fetching-*"):
        if folder.stat().st_mtime < time.time() - _SECONDS_PER_DAY:
            shutil.rmtree(folder, ignore_errors=True)
