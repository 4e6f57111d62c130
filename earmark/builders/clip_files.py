"""Putting every planned clip into the benchmark folder, with as little rendering as possible."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import Rendered
from earmark.audio.store import ClipRegister, render_clips
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.folder import AUDIO_FOLDER, audio_file_name
from earmark.builders.builder import Services
from earmark.builders.planning.item_spool import ClipOutline, SpooledItem
from earmark.core.digests import file_digest
from earmark.core.errors import EarmarkError
from earmark.core.progress import progress
from earmark.core.storage.files import check_room, copy_file, partial_path


class ClipFiles:
    """Each clip is already in the folder, or can be copied from elsewhere, or must be rendered."""

    def __init__(
        self, items: Sequence[SpooledItem], earlier: Benchmark | None, services: Services
    ) -> None:
        self._services = services
        self._register = ClipRegister(services.cache)
        self._items = items
        self.wanted = {clip.recipe_sha256: clip for item in items for clip in item.outline.clips}
        self._users = {clip.recipe_sha256: item for item in items for clip in item.outline.clips}
        self._in_folder = self._intact_files(earlier) if earlier else {}
        self._elsewhere: dict[str, tuple[Path, Rendered]] = {}
        self.to_render: list[ClipOutline] = []
        for recipe_sha256, clip in self.wanted.items():
            if recipe_sha256 in self._in_folder:
                continue
            if found := self._register.find(recipe_sha256):
                self._elsewhere[recipe_sha256] = found
            else:
                self.to_render.append(clip)

    def items_with_missing_sources(self) -> set[str]:
        """The ids of items with a clip to render from a source that is not on this machine."""
        unrenderable = {clip.recipe_sha256 for clip in self.to_render if not self._can_render(clip)}
        return {
            item.outline.id
            for item in self._items
            if any(clip.recipe_sha256 in unrenderable for clip in item.outline.clips)
        }

    def take(self, ready: Mapping[str, tuple[Path, Rendered]], folder: Path) -> None:
        """Move in the temporary files of the recipes that were rendered during planning."""
        for recipe_sha256 in ready.keys() & self.wanted.keys():
            self._move_in(recipe_sha256, *ready[recipe_sha256], folder)

    def write_to(self, folder: Path) -> list[UnreadableAudio]:
        """Put the clips into a claimed folder. Return an error for each damaged source.

        A file's name is its digest, so the clips of the folder's last version are not disturbed.
        """
        to_copy = self._not_yet_in(folder)
        missing = [*self._unrendered(), *(self.wanted[recipe_sha256] for recipe_sha256 in to_copy)]
        size_bytes = sum(clip.size_bytes for clip in missing)
        check_room(folder, size_bytes)
        self._copy(to_copy, folder)
        return self._render(folder)

    def files(self) -> dict[str, Clip]:
        """After `write_to`, the file of each recipe, by the recipe's digest."""
        return self._in_folder

    def _unrendered(self) -> list[ClipOutline]:
        return [clip for clip in self.to_render if clip.recipe_sha256 not in self._in_folder]

    def _not_yet_in(self, folder: Path) -> list[str]:
        """Accept the clips that an interrupted build left here, and return the other recipes."""
        others = []
        for recipe_sha256, (_, rendered) in self._elsewhere.items():
            path = folder / audio_file_name(rendered.sha256)
            if self._services.cache.holds(path, rendered.sha256):
                self._accept(recipe_sha256, path, rendered)
            else:
                others.append(recipe_sha256)
        return others

    def _copy(self, recipes: Sequence[str], folder: Path) -> None:
        """A clip whose file has changed or vanished since it was found is rendered instead."""

        def copy(recipe_sha256: str) -> Path | None:
            source, rendered = self._elsewhere[recipe_sha256]
            return _checked_copy(source, rendered.sha256, folder)

        with (
            ThreadPoolExecutor(self._services.workers.count) as threads,
            progress("Copying clips", len(recipes)) as advance,
        ):
            for recipe_sha256, scratch in zip(recipes, threads.map(copy, recipes), strict=True):
                source, rendered = self._elsewhere[recipe_sha256]
                if scratch:
                    self._move_in(recipe_sha256, scratch, rendered, folder)
                elif self._can_render(self.wanted[recipe_sha256]):
                    self.to_render.append(self.wanted[recipe_sha256])
                else:
                    raise EarmarkError(
                        f"{source} could not be copied to {folder}, and its recordings are not on "
                        "this machine. Check that the disk has room, and run the command again."
                    )
                advance()

    def _render(self, folder: Path) -> list[UnreadableAudio]:
        services, damage = self._services, []
        for clip, scratch, result in render_clips(
            {clip.recipe_sha256: clip.shared_work for clip in self._unrendered()},
            lambda recipe_sha256: self._users[recipe_sha256].clip(recipe_sha256),
            lambda _: partial_path(folder / AUDIO_FOLDER),
            services.sources.locations,
            services.workers,
        ):
            if isinstance(result, Rendered):
                self._move_in(clip.recipe_sha256, scratch, result, folder)
            else:
                damage.append(result)
        return damage

    def _move_in(self, recipe_sha256: str, scratch: Path, rendered: Rendered, folder: Path) -> None:
        path = scratch.replace(folder / audio_file_name(rendered.sha256))
        self._accept(recipe_sha256, path, rendered)

    def _accept(self, recipe_sha256: str, path: Path, rendered: Rendered) -> None:
        """Record a clip as soon as it is in place, so an interrupted build loses little work."""
        self._register.remember(recipe_sha256, path, rendered)
        self._in_folder[recipe_sha256] = _file_of(self.wanted[recipe_sha256], rendered)

    def _can_render(self, clip: ClipOutline) -> bool:
        item, locations = self._users[clip.recipe_sha256], self._services.sources.locations
        return item.had_sources or all(
            span.digest in locations for span in item.clip(clip.recipe_sha256).recipe.find(Span)
        )

    def _intact_files(self, earlier: Benchmark) -> dict[str, Clip]:
        return {
            clip.recipe_sha256: clip
            for item in earlier.items
            for clip in item.clips
            if clip.recipe_sha256 in self.wanted
            and clip.sha256
            and self._services.cache.holds(earlier.audio_path(clip), clip.sha256)
        }


def _checked_copy(source: Path, sha256: str, folder: Path) -> Path | None:
    """Copy a clip to a temporary name in the folder. Return that if the copy has this digest."""
    scratch = partial_path(folder / AUDIO_FOLDER)
    with suppress(OSError):  # If the fault is in this folder, rendering will report it.
        copy_file(source, scratch)
        if file_digest(scratch) == sha256:
            return scratch
        scratch.unlink()
    return None


def _file_of(clip: ClipOutline, rendered: Rendered) -> Clip:
    return Clip(
        path=audio_file_name(rendered.sha256),
        sha256=rendered.sha256,
        samples_sha256=rendered.sha256,  # our files hold nothing but the format and samples
        recipe_sha256=clip.recipe_sha256,
        clipped_samples=rendered.clipped_samples or None,
        **clip.shape._asdict(),
    )
