"""The one rule for trusting that a file is unchanged, without reading it.

A *stamp* is a file's path, inode, size, and its times of modification and of change. A fact about
the content, such as its digest, may be stored under the stamp only if the file is *settled*:

- It is on the disk. After a power cut, a file that was not may have its stamp and not its data.
- The clock has moved on since it was written. Otherwise another write could keep the same times.

A file settles by itself within a minute, and `settled_stamps` does it at once.
"""

# We use os here: for a million files, pathlib would take longer than the file system itself.
# ruff: noqa: PTH100, PTH116

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

#: File times lag the clock by up to this much.
CLOCK_TICK_NS = 20_000_000
#: Operating systems write data out after 35 s at the latest.
_WRITE_BACK_NS = 60_000_000_000
#: For more files than this, one sync of everything is quicker.
_MOST_SINGLE_SYNCS = 500


def stamp_of(name: str, status: os.stat_result) -> str:
    """Without the inode, two folders of files with equal sizes and times could swap names."""
    return f"{name!a} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def file_stamp(path: Path) -> str:
    return stamp_of(os.path.abspath(path), path.stat())


def has_settled(path: Path) -> bool:
    return _age_ns(path.stat()) > _WRITE_BACK_NS


def settled_stamps(paths: Iterable[Path]) -> dict[Path, str]:
    """The stamps of those files that exist. Call it before reading them."""
    stamps, recent = {}, {}
    for path in paths:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            continue
        stamps[path] = stamp_of(os.path.abspath(path), status)
        if _age_ns(status) <= _WRITE_BACK_NS:
            recent[path] = status
    if len(recent) > _MOST_SINGLE_SYNCS and hasattr(os, "sync"):
        os.sync()
    else:
        for path in recent:
            _sync(path)
    if (age_ns := min(map(_age_ns, recent.values()), default=CLOCK_TICK_NS)) < CLOCK_TICK_NS:
        time.sleep((CLOCK_TICK_NS - max(age_ns, 0)) / 1e9)
    return stamps


def _age_ns(status: os.stat_result) -> int:
    return time.time_ns() - status.st_ctime_ns


def _sync(path: Path) -> None:
    # Whoever reads the file next reports any error. Windows syncs only what is open for writing.
    with suppress(OSError):
        if path.is_file():
            with path.open("r+b" if os.name == "nt" else "rb") as file:
                os.fsync(file.fileno())
