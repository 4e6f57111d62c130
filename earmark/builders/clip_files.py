"""Putting every planned clip into the benchmark folder, with as little rendering as possible."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import Rendered
from earmark.audio.store import ClipPlan, ClipStore
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import audio_file_name
from earmark.benchmark.item import Clip
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import Services
from earmark.core.files import check_room, copy_file
from earmark.core.progress import progress


class ClipFiles:
    """Each clip is already in the folder, or in the store, or still to be rendered."""

    def __init__(
        self, items: Sequence[PlannedItem], earlier: Benchmark | None, services: Services
    ) -> None:
        self._services = services
        self._store = ClipStore(services.cache, services.workers)
        self.wanted = {clip.recipe_sha256: clip for item in items for clip in item.clips}
        self._in_folder = self._intact_files(earlier) if earlier else {}
        self._in_store: dict[str, Rendered] = {}
        self.to_render: list[ClipPlan] = []
        for recipe_sha256, clip in self.wanted.items():
            if recipe_sha256 in self._in_folder:
                continue
            if rendered := self._store.find(clip):
                self._in_store[recipe_sha256] = rendered
            else:
                self.to_render.append(clip)

    def items_with_missing_sources(self, items: Sequence[PlannedItem]) -> set[str]:
        """The ids of items with a clip to render from a source that is not on this machine."""
        locations = self._services.sources.locations
        unrenderable = {
            clip.recipe_sha256
            for clip in self.to_render
            if any(span.digest not in locations for span in clip.recipe.find(Span))
        }
        return {
            item.id for item in items if any(c.recipe_sha256 in unrenderable for c in item.clips)
        }

    def render(self) -> list[UnreadableAudio]:
        """Render the missing clips, and return an error for each damaged source that was found."""
        check_room(self._services.cache.root, sum(clip.size_bytes for clip in self.to_render))
        results = self._store.render(self.to_render, self._services.sources.locations)
        self._in_store |= {
            recipe_sha256: result
            for recipe_sha256, result in results.items()
            if isinstance(result, Rendered)
        }
        return [result for result in results.values() if isinstance(result, UnreadableAudio)]

    def files(self) -> dict[str, Clip]:
        """For each recipe's digest, describe the file that `copy_to` will put in the folder."""
        new = {
            recipe_sha256: _file_of(self.wanted[recipe_sha256], result)
            for recipe_sha256, result in self._in_store.items()
        }
        return self._in_folder | new

    def copy_to(self, folder: Path) -> None:
        """Copy the clips that are missing in the folder from the store."""
        cache = self._services.cache
        copies = {
            destination: (self._store.path(self.wanted[recipe_sha256]), result.sha256)
            for recipe_sha256, result in self._in_store.items()
            if not cache.holds(
                destination := folder / audio_file_name(result.sha256), result.sha256
            )
        }

        def copy(destination: Path) -> Path:
            copy_file(copies[destination][0], destination)
            return destination

        with (
            ThreadPoolExecutor(self._services.workers.count) as threads,
            progress("Copying clips", len(copies)) as advance,
        ):
            for destination in threads.map(copy, copies):
                cache.remember_digest(destination, copies[destination][1])
                advance()

    def _intact_files(self, earlier: Benchmark) -> dict[str, Clip]:
        return {
            clip.recipe_sha256: clip
            for item in earlier.items
            for clip in item.clips
            if clip.recipe_sha256 in self.wanted
            and clip.sha256
            and self._services.cache.holds(earlier.audio_path(clip), clip.sha256)
        }


def _file_of(clip: ClipPlan, rendered: Rendered) -> Clip:
    return Clip(
        path=audio_file_name(rendered.sha256),
        sha256=rendered.sha256,
        samples_sha256=rendered.sha256,  # our files hold nothing but the format and samples
        recipe_sha256=clip.recipe_sha256,
        clipped_samples=rendered.clipped_samples or None,
        **clip.recipe.shape._asdict(),
    )
