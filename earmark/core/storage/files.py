"""Write files atomically: a file is either complete or not there."""

import errno
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from earmark.core.errors import EarmarkError, InputError

_PARTIAL_SUFFIX = ".partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BYTES_PER_COPY = 1 << 30
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path. It is renamed to `path` on success, and removed on failure."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = partial_path(path.parent)
    try:
        with naming(path):
            yield scratch
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def naming(destination: Path) -> Iterator[None]:
    """The error for a full disk names no file, or the source of a copy. Name the right one."""
    try:
        yield
    except OSError as error:
        if not error.filename or (error.errno in _NO_ROOM and error.filename2):
            error.filename, error.filename2 = str(destination), None
        raise


def check_room(folder: Path, size_bytes: int) -> None:
    """Fail now if there is not enough free space, instead of after hours of work."""
    existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if size_bytes > (free_bytes := shutil.disk_usage(existing).free):
        raise EarmarkError(
            f"{folder} needs {size_bytes / 1e6:,.0f} MB, and has {free_bytes / 1e6:,.0f} free. "
            "Free some space (see `earmark cache prune`), or choose a folder on a larger disk."
        )


def partial_path(folder: Path) -> Path:
    """Return a new temporary name in `folder`."""
    return folder / f".{uuid.uuid4().hex}{_PARTIAL_SUFFIX}"


def partial_files(folder: Path) -> list[Path]:
    """Return the temporary files that interrupted commands left in `folder`."""
    return list(folder.glob(f".*{_PARTIAL_SUFFIX}"))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
        file.flush()
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    write_lines(path, [text.removesuffix("\n")])


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=2, ensure_ascii=False))


def writable(text: str) -> str:
    """Replace lone surrogates, which some servers send and which UTF-8 cannot encode."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def copy_file(source: Path, destination: Path, synced: bool = False) -> None:
    """Copy a file, sharing disk blocks if the file system supports that.

    We never use a hard link, because editing one benchmark's clip must not change another's.
    """
    with replacing(destination) as scratch:
        if not _copied_by_kernel(source, scratch):
            shutil.copyfile(source, scratch)
        if synced:
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())


def _copied_by_kernel(source: Path, destination: Path) -> bool:
    if not hasattr(os, "copy_file_range"):
        return False
    with suppress(OSError), source.open("rb") as incoming, destination.open("wb") as outgoing:
        while os.copy_file_range(incoming.fileno(), outgoing.fileno(), _BYTES_PER_COPY):
            pass
        return destination.stat().st_size == source.stat().st_size
    return False


def path_inside(folder: Path, relative: str) -> Path:
    """Return `folder / relative`, and refuse a path that leads outside the folder."""
    root = Path(os.path.normpath(folder.absolute()))
    path = Path(os.path.normpath(root / relative))
    if "\0" in relative or not path.is_relative_to(root):
        raise InputError(
            f"The path {relative!r} leads outside {root}. Use a path inside that folder."
        )
    return path
