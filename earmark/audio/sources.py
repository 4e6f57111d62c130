"""Read the digest and shape of each source file, and cache them until the file changes."""

from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from earmark.audio.decode import DECODER_VERSION, Examined, decode, examine, measure
from earmark.audio.downmix import CancellationFinder, ChannelFacts
from earmark.audio.edits import Span
from earmark.audio.errors import MissingAudio, UnreachableAudio, UnreadableAudio
from earmark.audio.source_locations import SourceLocations
from earmark.core.digests import SOURCE_ALGORITHM, Algorithm, file_digest, new_hasher
from earmark.core.errors import EarmarkError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.core.storage.file_changes import note_input
from earmark.core.storage.stamps import file_stamp, settled_stamps

_FILES_PER_BATCH = 32


class Sources:
    """Turns paths into spans, and remembers the path of each digest for the renderer.

    A benchmark's own clips are identified by their SHA-256, so pass that as `algorithm` for them.
    """

    def __init__(
        self, cache: Cache, workers: Workers, algorithm: Algorithm = SOURCE_ALGORITHM
    ) -> None:
        self._algorithm = algorithm
        self._kind = f"source/{algorithm}/{DECODER_VERSION}"
        self._cache = cache
        self._workers = workers
        self._damaged: dict[Path, UnreadableAudio] = {}
        self.locations = SourceLocations()
        #: The files that `probe` could not use.
        self.failures: dict[Path, UnreadableAudio] = {}

    def forget(self) -> None:
        """Empty `locations` and `failures`, so that memory does not grow from task to task."""
        self.locations.entries.clear()
        self.failures.clear()

    def probe(self, paths: Iterable[Path]) -> dict[Path, Span | UnreadableAudio]:
        """Return, for each path, the span of the whole file or the reason why it is unusable."""
        found: dict[Path, Span | UnreadableAudio] = {}
        wanted = []
        for path in dict.fromkeys(paths):
            note_input(path)
            if path in self._damaged:
                found[path] = self._damaged[path]
            else:
                wanted.append(path)
        stamps = settled_stamps(wanted)
        for path, result in cached_map(
            partial(_span_fields, algorithm=self._algorithm),
            wanted,
            key_of=stamps.get,
            kind=self._kind,
            cache=self._cache,
            workers=self._workers,
            activity="Reading recordings",
            catch=UnreadableAudio,
            batch_size=_FILES_PER_BATCH,
        ):
            stamp = stamps.pop(path, "")
            if isinstance(result, UnreadableAudio):
                _check_seen_by_worker(result)
                found[path] = result
            elif isinstance(result, str):  # This is a reason that `condemn` stored.
                found[path] = UnreadableAudio(path, result)
            else:
                found[path] = span = Span(**result)
                self.locations.add(span.digest, path, stamp)
        self.failures |= {p: each for p, each in found.items() if isinstance(each, UnreadableAudio)}
        return found

    def register(self, path: Path) -> str:
        """Return the digest that recipes use for a non-audio file, such as a SOFA file."""
        stamp, digest = file_stamp(path), self._cache.file_digest(path, self._algorithm)
        self.locations.add(digest, path, stamp)
        return digest

    def condemn(self, damage: UnreadableAudio) -> None:
        """Keep a file that failed during rendering out of this command's next plan.

        Later commands leave it out too, but only if the fault lies in its content.
        """
        _check_seen_by_worker(damage)
        path = damage.path
        if path in self._damaged:
            return
        stamp = settled_stamps([path]).get(path)
        if stamp and _is_damaged(path):
            self._cache.put(self._kind, stamp, damage.reason)
            self._damaged[path] = damage
        else:
            self._damaged[path] = UnreachableAudio(path, damage.reason)


def whole_file(path: Path, algorithm: Algorithm = SOURCE_ALGORITHM) -> Span:
    finder, hasher = CancellationFinder(), new_hasher(algorithm)
    examined = examine(path, finder.listen, hasher.update)
    digest = hasher.hexdigest() if examined.gave_bytes else file_digest(path, algorithm)
    return _span_of(examined, finder, digest)


def examined_span(path: Path) -> Span:
    """The whole file, with what a downmix must know, and with its path in place of a digest."""
    finder = CancellationFinder()
    return _span_of(examine(path, finder.listen, lambda _: None), finder, str(path))


def _span_of(examined: Examined, finder: CancellationFinder, digest: str) -> Span:
    shape, retimed_from_frame, speakers, _ = examined
    facts = ChannelFacts(speakers=speakers, cancelling=finder.stretches)
    return Span(
        digest=digest,
        start_frame=0,
        retimed_from_frame=retimed_from_frame,
        channel_facts=facts if speakers or finder.stretches else None,
        **shape._asdict(),
    )


def _is_damaged(path: Path) -> bool:
    """Whether the file can be read to its end, and yet fails to decode once more."""
    try:
        file_digest(path, SOURCE_ALGORITHM)
        deque(decode(path, 0, measure(path).frames), maxlen=0)
    except (OSError, UnreachableAudio):
        return False
    except UnreadableAudio:
        return True
    return False


def _check_seen_by_worker(error: UnreadableAudio) -> None:
    """Stop if the file exists here but not on a worker, instead of reporting it as missing."""
    if isinstance(error, MissingAudio) and error.path.is_file():
        raise EarmarkError(
            f"a worker does not see {error.path}. Mount the corpus at that path on every worker."
        )


def _span_fields(path: Path, algorithm: Algorithm) -> dict[str, Any]:
    try:
        return whole_file(path, algorithm).as_fields()
    except OSError as error:
        raise UnreachableAudio(path, f"it cannot be read ({error.strerror})") from error
