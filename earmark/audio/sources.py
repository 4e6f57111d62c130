"""Source files: what each one is, learnt once and remembered until the file changes."""

from collections.abc import Iterable
from pathlib import Path

from earmark.audio.decode import DECODER_VERSION, measure
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.core.cache import Cache, file_stamp
from earmark.core.digests import file_digest
from earmark.core.parallel import Workers

_KIND = f"source/{DECODER_VERSION}"
_FILES_PER_BATCH = 32


class Sources:
    """Turns paths into spans, and remembers for the renderer where each digest is found."""

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers
        self._condemned: dict[Path, UnreadableAudio] = {}
        self.locations: dict[str, Path] = {}

    def probe(self, paths: Iterable[Path]) -> dict[Path, Span | UnreadableAudio]:
        """For each path, the span of the whole file or the reason why it is unusable."""
        found: dict[Path, Span | UnreadableAudio] = {}
        unknown: dict[Path, str | None] = {}
        for path in dict.fromkeys(paths):
            stamp = file_stamp(path) if path.is_file() else None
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
            if isinstance(result, Span) and (stamp := unknown[path]):
                self._cache.put(_KIND, stamp, result.model_dump(exclude={"step"}))
        for path, result in found.items():
            if isinstance(result, Span):
                self.locations[result.sha256] = path
        return found

    def register(self, path: Path) -> str:
        """The digest by which a recipe names a file that is not audio, such as a SOFA file."""
        sha256 = self._cache.file_digest(path)
        self.locations[sha256] = path
        return sha256

    def condemn(self, damage: UnreadableAudio) -> None:
        """Remember damage that only rendering revealed, so that no later plan uses the file."""
        self._condemned[damage.path] = damage
        if damage.path.is_file() and not isinstance(damage.__cause__, OSError):
            self._cache.put(_KIND, file_stamp(damage.path), damage.reason)


def whole_file(path: Path) -> Span:
    rate_hz, channels, frames = measure(path)
    return Span(
        sha256=file_digest(path), rate_hz=rate_hz, channels=channels, start_frame=0, frames=frames
    )


def _probe(path: Path) -> Span | UnreadableAudio:
    try:
        return whole_file(path)
    except UnreadableAudio as error:
        return error
