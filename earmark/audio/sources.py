"""Source files: what each one is, learnt once and remembered until the file changes."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

from earmark.audio.decode import ABSENT, DECODER_VERSION, measure
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.core.cache import Cache, file_stamp
from earmark.core.digests import SOURCE_ALGORITHM, Algorithm, file_digest
from earmark.core.errors import EarmarkError
from earmark.core.file_changes import note_input
from earmark.core.parallel import Workers

_FILES_PER_BATCH = 32
_FACTS_PER_WRITE = 200


class _Locations(Mapping[str, Path]):
    """Held as text, which takes a quarter of a Path's memory."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def add(self, digest: str, path: Path) -> None:
        self._names[digest] = str(path)

    def __getitem__(self, digest: str) -> Path:
        return Path(self._names[digest])

    def __contains__(self, digest: object) -> bool:
        return digest in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class Sources:
    """Turns paths into spans, and remembers for the renderer where each digest is found.

    A benchmark's own clips are known by their SHA-256, which `algorithm` then names.
    """

    def __init__(
        self, cache: Cache, workers: Workers, algorithm: Algorithm = SOURCE_ALGORITHM
    ) -> None:
        self._algorithm = algorithm
        self._kind = f"source/{algorithm}/{DECODER_VERSION}"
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
            elif not stamp or (known := self._cache.get(self._kind, stamp)) is None:
                unknown[path] = stamp
            else:
                is_damaged = isinstance(known, str)
                found[path] = UnreadableAudio(path, known) if is_damaged else Span(**known)
        probe = partial(_probe, algorithm=self._algorithm)
        probed = self._workers.run(probe, list(unknown), "Reading recordings", _FILES_PER_BATCH)
        while results := dict(islice(probed, _FACTS_PER_WRITE)):
            facts = {}
            for path, result in results.items():
                _check_seen_by_worker(result)
                if isinstance(result, Span) and (stamp := unknown[path]):
                    facts[stamp] = result.model_dump(exclude={"step"})
            self._cache.put_all(self._kind, facts)
            found |= results
        for path, result in found.items():
            if isinstance(result, Span):
                self.locations.add(result.digest, path)
        return found

    def register(self, path: Path) -> str:
        """The digest by which a recipe names a file that is not audio, such as a SOFA file."""
        digest = self._cache.file_digest(path, self._algorithm)
        self.locations.add(digest, path)
        return digest

    def condemn(self, damage: UnreadableAudio) -> None:
        """Remember damage that only rendering revealed, so that no later plan uses the file."""
        _check_seen_by_worker(damage)
        self._condemned[damage.path] = damage
        if damage.path.is_file() and not isinstance(damage.__cause__, OSError):
            self._cache.put(self._kind, file_stamp(damage.path), damage.reason)


def whole_file(path: Path, algorithm: Algorithm = SOURCE_ALGORITHM) -> Span:
    shape = measure(path)
    return Span(digest=file_digest(path, algorithm), start_frame=0, **shape._asdict())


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


def _probe(path: Path, algorithm: Algorithm) -> Span | UnreadableAudio:
    try:
        return whole_file(path, algorithm)
    except UnreadableAudio as error:
        return error
