"""Record which files a command reads, and find out whether any of them has changed since."""

# We use os here: for a million files, pathlib would take longer than the file system itself.
# ruff: noqa: PTH100, PTH116, PTH208

import hashlib
import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from earmark.core.storage.folders import own_folder_kind
from earmark.core.storage.stamps import stamp_of

_noted: ContextVar[set[str] | None] = ContextVar("noted", default=None)


class FilesState(NamedTuple):
    #: Changes whenever a file is modified, added or removed.
    digest: str
    last_change_ns: int
    #: Links that lead nowhere, and folders that cannot be listed.
    unreachable: list[str]


@contextmanager
def noting_inputs() -> Iterator[set[str]]:
    noted: set[str] = set()
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def note_input(path: Path) -> None:
    """Record an input: a file that is read or looked for, or a folder that is searched."""
    if (noted := _noted.get()) is None:
        return
    name = ancestor = os.path.abspath(path)
    while ancestor and ancestor not in noted:
        ancestor = ancestor.rpartition(os.sep)[0]
    if not ancestor or f"{os.sep}." in name[len(ancestor) :]:
        noted.add(name)


def state_of(paths: Iterable[str], ignored: Collection[str] = ()) -> FilesState:
    """Return the state of these files and folders, without hidden and `ignored` entries.

    Earmark's own folders count only if they are among `paths`.
    """
    digest, last_change_ns, visited = hashlib.sha256(), 0, set()
    given, unreachable = set(paths), []
    waiting = sorted(given, reverse=True)
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)
            is_folder = stat.S_ISDIR(status.st_mode)
            is_new = is_folder and (status.st_dev, status.st_ino) not in visited
            names = os.listdir(path) if is_new else []
        except OSError:
            digest.update(os.fsencode(f"{path} absent\0"))
            if os.path.lexists(path):
                unreachable.append(path)
            continue
        if names and path not in given and own_folder_kind(names):
            continue
        if is_folder:
            visited.add((status.st_dev, status.st_ino))
            inside = (f"{path}{os.sep}{n}" for n in names if not n.startswith((".", "__pycache__")))
            waiting += sorted((each for each in inside if each not in ignored), reverse=True)
        else:
            digest.update(stamp_of(path, status).encode())
        if not (is_folder and any(each.startswith(path + os.sep) for each in ignored)):
            last_change_ns = max(last_change_ns, status.st_ctime_ns)
    return FilesState(digest.hexdigest(), last_change_ns, unreachable)
