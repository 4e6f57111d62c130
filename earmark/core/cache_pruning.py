"""What the cache holds, and making room in it."""

import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from earmark.core.cache import Cache
from earmark.core.errors import InputError, suggestion

#: Quick to make again. Replies were paid for, speech is slow, and a video may be gone.
CHEAP_KINDS = ("clips", "previews", "unpacked")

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
    """Files by kind; then model replies, and facts about files such as lengths and digests."""
    return [*_tallied(list(_files(cache))), *_in_index(cache)]


def prune(
    cache: Cache,
    kinds: Collection[str] = CHEAP_KINDS,
    older_than_days: float = 0,
    keep_bytes: float = 0,
    dry_run: bool = False,
) -> list[CacheUsage]:
    """Remove those kinds' files, least recently used first, until `keep_bytes` of them are left."""
    known = {*CHEAP_KINDS, *(holding.kind for holding in holdings(cache))}
    for kind in set(kinds) - known:
        raise InputError(f"The cache holds no '{kind}'. {suggestion(kind, known)}")
    indexed = [holding for holding in _in_index(cache) if holding.kind in kinds]
    if indexed and (older_than_days or keep_bytes):
        raise InputError(f"The {indexed[0].kind} carry no dates, and can only be removed whole.")
    files = sorted(file for file in _files(cache) if file.kind in kinds)
    excess_bytes = sum(file.size_bytes for file in files) - keep_bytes
    cutoff, doomed = time.time() - older_than_days * _SECONDS_PER_DAY, []
    for file in files:
        if file.last_used <= cutoff and (excess_bytes > 0 or not keep_bytes):
            excess_bytes -= file.size_bytes
            doomed.append(file)
    if not dry_run:
        for file in doomed:
            file.path.unlink(missing_ok=True)
        cache.forget([kind for kind in cache.fact_sizes() if _holding_of(kind) in kinds])
        _remove_abandoned_downloads(cache)
    return [*_tallied(doomed), *indexed]


def _files(cache: Cache) -> Iterator[_File]:
    for path in cache.root.glob("*/??/*"):
        with suppress(FileNotFoundError):  # a running command has just renamed it
            status, kind = path.stat(), path.parent.parent.name.partition("-")[0]
            yield _File(max(status.st_atime, status.st_mtime), status.st_size, kind, path)


def _tallied(files: list[_File]) -> Iterator[CacheUsage]:
    for kind in sorted({file.kind for file in files}):
        sizes = [file.size_bytes for file in files if file.kind == kind]
        yield CacheUsage(kind, len(sizes), sum(sizes))


def _in_index(cache: Cache) -> Iterator[CacheUsage]:
    sizes = cache.fact_sizes()
    for name in (_REPLIES, _FACTS):
        members = [sizes[kind] for kind in sizes if _holding_of(kind) == name]
        yield CacheUsage(name, sum(count for count, _ in members), sum(size for _, size in members))


def _holding_of(fact_kind: str) -> str | None:
    """None for the facts by which videos and speech are found, which must outlive the others."""
    if fact_kind.startswith(("videos", "speech")):
        return None
    return _REPLIES if fact_kind.startswith("reply") else _FACTS


def _remove_abandoned_downloads(cache: Cache) -> None:
    for folder in cache.root.glob("fetching-*"):
        if folder.stat().st_mtime < time.time() - _SECONDS_PER_DAY:
            shutil.rmtree(folder, ignore_errors=True)
