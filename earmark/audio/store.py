"""Rendering clips on the workers, and remembering where they lie, so each is rendered once."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import AnyRecipe, Locations
from earmark.audio.render import Rendered, recipe_digest, render
from earmark.audio.samples import Encoding
from earmark.audio.wav import wav_size_bytes
from earmark.core.errors import EarmarkError
from earmark.core.lazy_list import LazyList
from earmark.core.parallel import Workers
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.core.storage.stamps import file_stamp, has_settled

_KIND = "clips"
#: How many files are remembered for one recipe. Any of them may have been deleted since.
_MOST_PLACES = 4


class ClipPlan(Record):
    """A clip that has not been rendered yet."""

    recipe: AnyRecipe
    encoding: Encoding = "pcm16"
    #: The names of the sources within their corpus, in playing order. They are not part of the
    #: recipe digest.
    sources: tuple[str, ...] = ()

    @cached_property
    def recipe_sha256(self) -> str:
        return recipe_digest(self.recipe, self.encoding)

    @property
    def size_bytes(self) -> int:
        return wav_size_bytes(self.recipe.shape, self.encoding)

    @property
    def files(self) -> set[str]:
        """The digests of the files that it is rendered from."""
        return {digest for step in self.recipe.walk() for digest in step.files}

    def has_sources(self, locations: Locations) -> bool:
        return all(digest in locations for digest in self.files)


@dataclass(frozen=True)
class _RenderJob:
    clip: ClipPlan
    path: Path
    locations: Locations

    @classmethod
    def of(cls, clip: ClipPlan, path: Path, locations: Locations) -> Self:
        return cls(clip, path.absolute(), {digest: locations[digest] for digest in clip.files})


class ClipRegister:
    """Remembers, by recipe digest, the digest of a clip and the files that hold it."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        #: The path, stamp and digest of each new file, oldest first.
        self._unsettled: deque[tuple[Path, str, str]] = deque()

    def find(self, recipe_sha256: str) -> tuple[Path, Rendered] | None:
        """Return a file that still holds the clip, in any benchmark or in the cache itself."""
        if (known := self._cache.get(_KIND, recipe_sha256)) is None:
            return None
        for path in map(Path, known.get("places", ())):
            with suppress(OSError):  # Another user's benchmark may no longer be readable.
                if self._cache.holds(path, known["sha256"]):
                    return path, _rendered(known)
        return None

    def remember(self, recipe_sha256: str, path: Path, rendered: Rendered) -> None:
        known = self._cache.get(_KIND, recipe_sha256) or {}
        places = list(dict.fromkeys([str(path.absolute()), *known.get("places", ())]))
        self._unsettled.append((path, file_stamp(path), rendered.sha256))
        entry = rendered.model_dump() | {"places": places[:_MOST_PLACES]}
        self._cache.put(_KIND, recipe_sha256, entry)
        self._remember_settled_digests()

    def _remember_settled_digests(self) -> None:
        """Syncing each clip would be slow. So those of the last minute are read again next time."""
        with suppress(OSError):
            while self._unsettled and has_settled(self._unsettled[0][0]):
                _, stamp, sha256 = self._unsettled.popleft()
                self._cache.put("sha256", stamp, sha256)


class ClipStore:
    """Clips of no benchmark, such as one ear of a clip. Their files are in the cache."""

    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers

    def path(self, clip: ClipPlan) -> Path:
        return self._cache.path(_KIND, clip.recipe_sha256, ".wav")

    def find(self, clip: ClipPlan) -> Rendered | None:
        """Return the stored clip's digest, or None if its file is missing or has changed."""
        known = self._cache.get(_KIND, clip.recipe_sha256)
        if known and self._cache.holds(self.path(clip), known["sha256"]):
            return _rendered(known)
        return None

    def render(
        self, clips: Iterable[ClipPlan], locations: Locations
    ) -> dict[str, Rendered | UnreadableAudio]:
        """Render the clips into the store.

        Each clip is recorded as soon as it is finished, so an interrupted command loses little.
        """
        register, results = ClipRegister(self._cache), {}
        for clip, path, result in render_clips(clips, self.path, locations, self._workers):
            results[clip.recipe_sha256] = result
            if isinstance(result, Rendered):
                register.remember(clip.recipe_sha256, path, result)
        return results


def render_clips(
    clips: Iterable[ClipPlan],
    path_of: Callable[[ClipPlan], Path],
    locations: Locations,
    workers: Workers,
) -> Iterator[tuple[ClipPlan, Path, Rendered | UnreadableAudio]]:
    """Yield each distinct clip with its path and its result, as soon as it is finished."""

    def jobs_of(group: list[ClipPlan]) -> list[_RenderJob]:
        return [_RenderJob.of(clip, path_of(clip), locations) for clip in group]

    groups: dict[Hashable, list[ClipPlan]] = defaultdict(list)
    for recipe_sha256, clip in {clip.recipe_sha256: clip for clip in clips}.items():
        groups[clip.recipe.shared_work or recipe_sha256].append(clip)
    are_single = all(len(group) == 1 for group in groups.values())
    activity = "Rendering clips" if are_single else "Rendering groups of clips"
    for group, results in workers.run(
        _render_all, LazyList(jobs_of, list(groups.values())), activity
    ):
        for job, result in zip(group, results, strict=True):
            if isinstance(result, Rendered) and not job.path.is_file():
                raise EarmarkError(
                    f"a clip that a worker wrote is not in {job.path.parent}. On a cluster, mount "
                    "that folder at the same path on every worker."
                )
            yield job.clip, job.path, result


def _rendered(entry: dict[str, Any]) -> Rendered:
    return Rendered(sha256=entry["sha256"], clipped_samples=entry["clipped_samples"])


def _render_all(group: list[_RenderJob]) -> list[Rendered | UnreadableAudio]:
    return list(map(_render, group))


def _render(job: _RenderJob) -> Rendered | UnreadableAudio:
    try:
        return render(job.clip.recipe, job.path, job.clip.encoding, job.locations)
    except UnreadableAudio as error:
        return error
