"""A benchmark's audio files, and what is computed from them once per content."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from earmark.audio.decode import DECODER_VERSION
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import Shape
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.core.cache import Cache
from earmark.core.errors import InputError
from earmark.core.parallel import Workers

Job = TypeVar("Job")

_MOST_JOBS_PER_BATCH = 64
_BATCHES_PER_WORKER = 16


class File(NamedTuple):
    #: Absolute, so that a cluster's workers find it.
    path: Path
    sha256: str
    shape: Shape


@dataclass(frozen=True)
class Collection:
    """Audio from elsewhere: another benchmark, or a training set."""

    name: str
    #: What a finding calls each file.
    files: Mapping[Path, str]


class Audio:
    def __init__(self, benchmark: Benchmark, cache: Cache, workers: Workers) -> None:
        self._benchmark = benchmark
        self._cache = cache
        self._workers = workers
        #: Why a clip cannot be read, by its path within the benchmark. `files` fills it.
        self.unreadable: dict[str, str] = {}

    @cached_property
    def paths(self) -> dict[str, Path]:
        """The clips that are on disk, by their paths within the benchmark."""
        clips = {clip.path: clip for item in self._benchmark.items for clip in item.clips}
        found = {}
        for name, clip in clips.items():
            try:
                if (path := self._benchmark.audio_path(clip)).is_file():
                    found[name] = path
            except (InputError, OSError):  # it leads outside, or is too long for a file's name
                continue
        return found

    @property
    def is_present(self) -> bool:
        return bool(self.paths)

    @cached_property
    def files(self) -> dict[str, File]:
        """Those of `paths` that open."""
        files, reasons = self.probe(list(self.paths.values()))
        self.unreadable |= {name: reasons[p] for name, p in self.paths.items() if p in reasons}
        return {name: files[path] for name, path in self.paths.items() if path in files}

    def heard(self, item: Item) -> Iterator[tuple[Clip, File]]:
        """The readable clips that a model hears."""
        return ((clip, self.files[clip.path]) for clip in item.audio if clip.path in self.files)

    def probe(self, paths: list[Path]) -> tuple[dict[Path, File], dict[Path, str]]:
        """The files that open, and why the others do not."""
        probed = Sources(self._cache, self._workers).probe(paths)
        return (
            {p: File(p, s.sha256, s.shape) for p, s in probed.items() if isinstance(s, Span)},
            {p: e.reason for p, e in probed.items() if isinstance(e, UnreadableAudio)},
        )

    def computed(
        self, kind: str, work: Callable[[Job], Any], jobs: Mapping[str, Job], activity: str
    ) -> Iterator[tuple[str, Any]]:
        """Each key with `work(job)`, which is JSON-like, or with the UnreadableAudio it raised.

        Results come from the cache where they can, and otherwise from the workers.
        """
        kind, lacking = f"{kind}/{DECODER_VERSION}", []
        for key, job in jobs.items():
            if (known := self._cache.get(kind, key)) is None:
                lacking.append((key, job))
            else:
                yield key, known
        share = len(lacking) // (self._workers.count * _BATCHES_PER_WORKER)
        batch_size = min(max(share, 4), _MOST_JOBS_PER_BATCH)
        attempt = partial(_attempt, work)
        for (key, _), result in self._workers.run(attempt, lacking, activity, batch_size):
            if not isinstance(result, UnreadableAudio):
                self._cache.put(kind, key, result)
            yield key, result


def _attempt(work: Callable[[Job], Any], keyed_job: tuple[str, Job]) -> Any:
    try:
        return work(keyed_job[1])
    except UnreadableAudio as error:
        return error
