"""The store of rendered clips. Clips are stored by recipe digest, so each is rendered once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import AnyRecipe, Locations
from earmark.audio.render import Rendered, recipe_digest, render
from earmark.audio.samples import Encoding
from earmark.audio.wav import wav_size_bytes
from earmark.core.cache import Cache
from earmark.core.parallel import Workers
from earmark.core.records import Record

_KIND = "clips"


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


@dataclass(frozen=True)
class _RenderJob:
    clip: ClipPlan
    path: Path
    locations: Locations


class ClipStore:
    def __init__(self, cache: Cache, workers: Workers) -> None:
        self._cache = cache
        self._workers = workers

    def path(self, clip: ClipPlan) -> Path:
        return self._cache.path(_KIND, clip.recipe_sha256, ".wav")

    def find(self, clip: ClipPlan) -> Rendered | None:
        """Return the stored clip's digest, or None if its file is missing or has changed."""
        known = self._cache.get(_KIND, clip.recipe_sha256)
        if known and self._cache.holds(self.path(clip), known["sha256"]):
            return Rendered(sha256=known["sha256"], clipped_samples=known["clipped_samples"])
        return None

    def render(
        self, clips: Iterable[ClipPlan], locations: Locations
    ) -> dict[str, Rendered | UnreadableAudio]:
        """Render the clips into the store.

        Each clip is recorded as soon as it is finished, so an interrupted build loses little work.
        """
        groups: dict[Hashable, list[_RenderJob]] = defaultdict(list)
        for key, clip in {clip.recipe_sha256: clip for clip in clips}.items():
            job = _RenderJob(clip, self.path(clip), _locations_for(clip, locations))
            groups[clip.recipe.shared_work or key].append(job)
        are_single = all(len(group) == 1 for group in groups.values())
        activity = "Rendering clips" if are_single else "Rendering groups of clips"
        results = {}
        for group, rendered in self._workers.run(_render_all, list(groups.values()), activity):
            for job, result in zip(group, rendered, strict=True):
                results[job.clip.recipe_sha256] = result
                if isinstance(result, Rendered):
                    self._cache.remember_digest(job.path, result.sha256)
                    self._cache.put(_KIND, job.clip.recipe_sha256, result.model_dump())
        return results


def _locations_for(clip: ClipPlan, locations: Locations) -> Locations:
    return {digest: locations[digest] for step in clip.recipe.walk() for digest in step.files}


def _render_all(group: list[_RenderJob]) -> list[Rendered | UnreadableAudio]:
    return list(map(_render, group))


def _render(job: _RenderJob) -> Rendered | UnreadableAudio:
    try:
        return render(job.clip.recipe, job.path, job.clip.encoding, job.locations)
    except UnreadableAudio as error:
        return error
