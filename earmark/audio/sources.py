"""Source files: what each one is, learnt once and remembered until the file changes."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from earmark.audio.decode import ABSENT, DECODER_VERSION, measure
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.core.cache import Cache, file_stamp
from earmark.core.digests import file_digest
from earmark.core.errors import EarmarkError
from earmark.core.parallel import Workers
from earmark.core.watching import note_input

_KIND = f"source/{DECODER_VERSION}"
_FILES_PER_BATCH = 32


class _Locations(Mapping[str, Path]):
    """Held as text, which takes a quarter of a Path's memory."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def add(self, sha256: str, path: Path) -> None:
        self._names[sha256] = str(path)

    def __getitem__(self, sha256: str) -> Path:
        return Path(self._names[sha256])

    def __contains__(self, sha256: object) -> bool:
        return sha256 in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Sources:
    """Turns paths into spans, and remembers for the renderer where each digest is found."""

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers
        self._condemned: dict[Path, UnreadableAudio] = {}
        self.locations = _Locations()

    def probe(self, paths: Iterable[Path]) -> dict[Path, Span | UnreadableAudio]:
        """For each path, the span of the whole file or the reason why it is unusable."""
        found: dict[Path, Span | UnreadableAudio] = {}
        unknown: dict[Path, str | None] = {}
        for path in dict.fromkeys(paths):
            note_input(path)
            stamp = _stamp_if_present(path)
            if path in self._condemned:
                found[path] = self._condemned[path]
            elif not stamp or (known := self._cache.get(_KIND, stamp)) is None:
                unknown[path] = stamp
            else:
                is_damaged = isinstance(known, str)
                found[path] = UnreadableAudio(path, known) if is_damaged else Span(**known)
        probed = self._workers.run(_probe, list(unknown), "Reading recordings", _FILES_PER_BATCH)
        for path, result in probed:
            found[path] = result
            _check_seen_by_worker(result)
            if isinstance(result, Span) and (stamp := unknown[path]):
                self._cache.put(_KIND, stamp, result.model_dump(exclude={"step"}))
        for path, result in found.items():
            if isinstance(result, Span):
                self.locations.add(result.sha256, path)
        return found

    def register(self, path: Path) -> str:
        """The digest by which a recipe names a file that is not audio, such as a SOFA file."""
        sha256 = self._cache.file_digest(path)
        self.locations.add(sha256, path)
        return sha256

    def condemn(self, damage: UnreadableAudio) -> None:
        """Remember damage that only rendering revealed, so that no later plan uses the file."""
        _check_seen_by_worker(damage)
        self._condemned[damage.path] = damage
        if damage.path.is_file() and not isinstance(damage.__cause__, OSError):
            self._cache.put(_KIND, file_stamp(damage.path), damage.reason)


def whole_file(path: Path) -> Span:
    rate_hz, channels, frames = measure(path)
    return Span(
        sha256=file_digest(path), rate_hz=rate_hz, channels=channels, start_frame=0, frames=frames
    )


def _stamp_if_present(path: Path) -> str | None:
    try:
        return file_stamp(path)
    except (OSError, ValueError):
        return None


def _check_seen_by_worker(result: Span | UnreadableAudio) -> None:
    """A cluster's missing mount must not pass for a missing recording."""
    if isinstance(result, UnreadableAudio) and result.reason == ABSENT and result.path.is_file():
        raise EarmarkError(
            f"a worker does not see {result.path}. Mount the corpus at that path on every worker."
        )


def _probe(path: Path) -> Span | UnreadableAudio:
    try:
        return whole_file(path)
    except UnreadableAudio as error:
        return error
