"""Where the source with each digest lies, and the check that it is still that source."""

import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from earmark.audio.errors import UnreadableAudio
from earmark.core.digests import Algorithm, file_digest
from earmark.core.errors import EarmarkError
from earmark.core.storage.stamps import file_stamp

T = TypeVar("T")

if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # Before Python 3.12, `Path` itself cannot be extended.

_SEAL_LENGTH = 8


class _SourcePath(_SystemPath):
    """A path that carries a checksum of the file's stamp, also into a worker."""

    seal: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _source_path, (str(self), self.seal)


class SourceLocations(Mapping[str, Path]):
    def __init__(self) -> None:
        #: By digest, the seal and the path in one string, which takes a quarter of the memory.
        self.entries: dict[str, str] = {}

    def add(self, digest: str, path: Path, stamp: str) -> None:
        """`stamp` is the one that the file had when its digest was computed."""
        self.entries[digest] = f"{_seal_of(stamp)}{path}"

    def __getitem__(self, digest: str) -> Path:
        entry = self.entries[digest]
        return _source_path(entry[_SEAL_LENGTH:], entry[:_SEAL_LENGTH])

    def __contains__(self, digest: object) -> bool:
        return digest in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def while_unchanged(blocks: Iterable[T], path: Path, digest: str) -> Iterator[T]:
    """Pass on what is read from a source. Results are cached by its digest, so it must have it."""
    try:
        for block in blocks:
            check_unchanged(path, digest)
            yield block
    except UnreadableAudio:
        check_unchanged(path, digest)
        raise


def check_unchanged(path: Path, digest: str) -> None:
    if not isinstance(path, _SourcePath):
        return
    try:
        if (seal := _seal_of(file_stamp(path))) == path.seal:
            return
        # Its rights may have changed, or a worker on another machine may see another stamp.
        is_same = any(file_digest(path, algorithm) == digest for algorithm in get_args(Algorithm))
    except OSError:
        return  # The decoder reports a file that cannot be reached.
    if not is_same:
        raise EarmarkError(f"{path} changed while it was being used. Run the command again.")
    path.seal = seal


def _source_path(name: str, seal: str | None) -> Path:
    path = _SourcePath(name)
    path.seal = seal
    return path


def _seal_of(stamp: str) -> str:
    return f"{zlib.crc32(stamp.encode()):0{_SEAL_LENGTH}x}"
