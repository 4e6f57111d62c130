"""A benchmark's audio files, and the cached results that are computed from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from earmark.audio.decode import DECODER_VERSION
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.qa.files import AudioFile
from earmark.qa.measuring import MEASUREMENTS, Measurements, measure_file

Job = TypeVar("Job")


class BenchmarkAudio:
    def __init__(self, benchmark: Benchmark, cache: Cache, workers: Workers) -> None:
        self._benchmark = benchmark
        self._cache = cache
        self._workers = workers

    @cached_property
    def paths(self) -> dict[str, Path]:
        """The clips that are on disk, by their paths within the benchmark."""
        clips = {clip.path: clip for item in self._benchmark.items for clip in item.clips}
        found = {}
        for name, clip in clips.items():
            try:
                if (path := self._benchmark.audio_path(clip)).is_file():
                    found[name] = path
            except (InputError, OSError):  # The path leads outside the benchmark, or is too long.
                continue
        return found

    @property
    def is_present(self) -> bool:
        return bool(self.paths)

    @cached_property
    def files(self) -> dict[str, AudioFile]:
        """The files in `paths` that can be opened as audio."""
        return {name: file for name, file in self._probed.items() if isinstance(file, AudioFile)}

    @cached_property
    def _probed(self) -> dict[str, AudioFile | UnreadableAudio]:
        probed = self.probe(self.paths.values())
        return {name: probed[path] for name, path in self.paths.items()}

    @cached_property
    def _measured(self) -> dict[str, Measurements | UnreadableAudio]:
        """The measurements of each file, by its digest."""
        jobs = {file.sha256: file for file in self.files.values()}
        return {
            key: result if isinstance(result, UnreadableAudio) else Measurements(*result)
            for key, result in self.computed(MEASUREMENTS, measure_file, jobs, "Measuring clips")
        }

    @property
    def is_measured(self) -> bool:
        """Whether the measurements are already computed, so that using them costs nothing."""
        return "_measured" in vars(self)

    def damage(self, clip: Clip) -> str | None:
        """Return why a clip on disk cannot be decoded to its end, or None if it can."""
        file = self._probed.get(clip.path)
        result = self._measured[file.sha256] if isinstance(file, AudioFile) else file
        return result.reason if isinstance(result, UnreadableAudio) else None

    def measured(self, item: Item) -> Iterator[tuple[Clip, AudioFile, Measurements]]:
        """Yield the item's input clips that can be decoded, with their measurements."""
        for clip, file in self.heard(item):
            if isinstance(measurements := self._measured[file.sha256], Measurements):
                yield clip, file, measurements

    def heard(self, item: Item) -> Iterator[tuple[Clip, AudioFile]]:
        """Yield the item's input clips that can be opened."""
        return ((clip, self.files[clip.path]) for clip in item.audio if clip.path in self.files)

    def probe(self, paths: Iterable[Path]) -> dict[Path, AudioFile | UnreadableAudio]:
        return {
            path: AudioFile(path, span.digest, span.shape) if isinstance(span, Span) else span
            for path, span in Sources(self._cache, self._workers, "sha256").probe(paths).items()
        }

    def computed(
        self, kind: str, work: Callable[[Job], Any], jobs: Mapping[str, Job], activity: str
    ) -> Iterator[tuple[str, Any]]:
        """Yield each cache key in `jobs` with `work(job)`, or with the UnreadableAudio it raised.

        `work` must return a JSON-like value. It runs on the workers, unless its result is cached.
        """
        results = cached_map(
            partial(_run_keyed, work),
            jobs.items(),
            key_of=lambda keyed_job: keyed_job[0],
            kind=f"{kind}/{DECODER_VERSION}",
            cache=self._cache,
            workers=self._workers,
            activity=activity,
            catch=UnreadableAudio,
        )
        return ((key, result) for (key, _), result in results)


def _run_keyed(work: Callable[[Job], Any], keyed_job: tuple[str, Job]) -> Any:
    return work(keyed_job[1])
