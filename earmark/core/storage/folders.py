"""Output folders. We never overwrite unrelated files, and only one command writes at a time."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from earmark.core.errors import InputError
from earmark.core.storage.cache import INDEX_NAME
from earmark.core.storage.files import partial_files

_LOCK_NAME = ".earmark.lock"
#: Long enough for the short push with which `review serve` supplies its server.
_LOCK_WAIT_S = 3
_HARMLESS_NAMES = {_LOCK_NAME, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", "lost+found"}
#: The files that tell each kind of Earmark's folders. A copy may have lost the hidden ones.
_TELLING_NAMES = (
    ("benchmark", {".earmark-benchmark"}),
    ("benchmark", {"benchmark.json", "items.jsonl"}),
    ("release", {"release.json", "lock.json"}),
    ("run", {".earmark-run"}),
    ("run", {"run.json", "replies.jsonl"}),
    ("calibration", {".earmark-calibration"}),
    ("cache", {INDEX_NAME}),
)


def own_folder_kind(names: Collection[str]) -> str | None:
    """Whether a folder with these entries is one that Earmark wrote, and of which kind."""
    return next(
        (kind for kind, telling in _TELLING_NAMES if all(n in names for n in telling)), None
    )


def own_folder_around(path: Path) -> tuple[str, Path] | None:
    """The kind and the path of a folder of Earmark's that `path` lies in."""
    telling = {name for _, names in _TELLING_NAMES for name in names}
    for parent in path.parents:
        if kind := own_folder_kind({name for name in telling if os.path.lexists(parent / name)}):
            return kind, parent
    return None


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    #: The kind of output in the folder, such as "benchmark" or "run".
    kind: str
    #: The name of the file that identifies a finished folder of this kind, if there is one.
    header_name: str | None = None

    @property
    def _marker(self) -> Path:
        """This file is written first, so that we recognise the folder after an interruption."""
        return self.path / f".earmark-{self.kind}"

    @cached_property
    def _lock(self) -> FileLock:
        """There is only one, so that a command that holds the folder can claim it again."""
        return FileLock(self.path / _LOCK_NAME)

    def check(self) -> None:
        """Refuse a path that contains anything other than this kind of Earmark output."""
        if not self.path.exists():
            return
        if not self.path.is_dir():
            raise InputError(f"{self.path} is a file, so nothing was written. Choose a folder.")
        if self._marker.exists() or self._has_header():
            return
        if others := sorted({entry.name for entry in self.path.iterdir()} - _HARMLESS_NAMES):
            raise InputError(
                f"{self.path} is not an Earmark {self.kind} and is not empty (it holds "
                f"{others[0]}), so nothing was written. Choose a new or empty folder."
            )

    def mark(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        self._marker.touch()

    @contextmanager
    def claimed(self, wait_s: float = _LOCK_WAIT_S) -> Iterator[Path]:
        self.check()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=wait_s)
        except Timeout:
            raise InputError(
                f"another Earmark command is writing to {self.path}. "
                "Wait for it, or choose another folder."
            ) from None
        try:
            self.mark()
            for leftover in partial_files(self.path):
                leftover.unlink()
            yield self.path
        finally:
            self._lock.release()

    def unclaim(self) -> None:
        """Empty a claimed folder that holds nothing but the marker and the lock."""
        ours = {self._marker, self.path / _LOCK_NAME}
        with suppress(OSError):
            if {entry.name for entry in set(self.path.iterdir()) - ours} <= _HARMLESS_NAMES:
                for path in ours:
                    path.unlink(missing_ok=True)

    def _has_header(self) -> bool:
        if self.header_name is None or not (header := self.path / self.header_name).is_file():
            return False
        return f'"earmark-{self.kind}"'.encode() in header.read_bytes()


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a temporary folder that is renamed to `path` on success, so `path` is never partial."""
    path = path.resolve()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists, so nothing was written. Choose a new folder.")
    scratch = OutputFolder(path.with_name(f".{path.name}.partial"), "scratch")
    with scratch.claimed():
        content = scratch.path / "content"
        try:
            shutil.rmtree(content, ignore_errors=True)  # An interrupted attempt may have left it.
            content.mkdir()
            yield content
            if path.exists():
                path.rmdir()
            content.rename(path)
        finally:
            shutil.rmtree(scratch.path, ignore_errors=True)
