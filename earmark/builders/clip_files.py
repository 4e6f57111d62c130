"""Putting every planned clip into the benchmark folder, with as little rendering as possible."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import Rendered
from earmark.audio.store import ClipPlan, ClipRegister, render_clips
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import AUDIO_FOLDER, BenchmarkFolder, audio_file_name
from earmark.builders.builder import Services
from earmark.core.digests import file_digest
from earmark.core.errors import EarmarkError
from earmark.core.progress import progress
from earmark.core.storage.files import check_room, copy_file, partial_path, path_inside

#: Takes recipe digests, and yields their clips in batches. While a batch is in use, the build's
#: `Sources` know where its recordings are.
ClipPlans = Callable[[Collection[str]], Iterable[Iterable[ClipPlan]]]

_FILE_FIELDS = {"path", "sha256", "samples_sha256", "clipped_samples", "published_path"}


class ClipFiles:
    """Each clip is already in the folder, or can be copied from elsewhere, or must be rendered."""

    def __init__(
        self,
        sizes: Mapping[str, int],
        plans: ClipPlans,
        folder: BenchmarkFolder,
        services: Services,
    ) -> None:
        """`sizes` has the size in bytes of each clip that is wanted, by its recipe's digest."""
        self.sizes = sizes
        self._plans = plans
        self._services = services
        self._register = ClipRegister(services.cache)
        #: The clips that are in the folder.
        self.files = {
            clip.recipe_sha256 or "": Clip(**clip.model_dump(include=_FILE_FIELDS))
            for item in (folder.items.uncorrected() if folder.is_finished else ())
            for clip in item.clips
            if clip.recipe_sha256 in sizes
            and clip.sha256
            and services.cache.holds(path_inside(folder.path, clip.path), clip.sha256)
        }
        places = {key: self._register.find(key) for key in sizes if key not in self.files}
        self._elsewhere = {key: place for key, place in places.items() if place}
        self.to_render = [key for key, place in places.items() if not place]

    def write_to(self, folder: Path) -> list[UnreadableAudio]:
        """Put the clips into a locked folder. Return an error for each damaged source."""
        to_copy = []
        for recipe_sha256, (_, rendered) in self._elsewhere.items():
            path = folder / audio_file_name(rendered.sha256)
            if self._services.cache.holds(path, rendered.sha256):  # An interrupted build left it.
                self._accept(recipe_sha256, path, rendered, folder)
            else:
                to_copy.append(recipe_sha256)
        check_room(folder, sum(self.sizes[key] for key in (*self.to_render, *to_copy)))
        self._copy(to_copy, folder)
        return self._render(folder)

    def finished(self, unrendered: Item) -> Item:
        """After `write_to`, the item with its files."""

        def with_file(clip: Clip) -> Clip:
            file = self.files[clip.recipe_sha256 or ""]
            return clip.replace(**file.model_dump(include=_FILE_FIELDS))

        references = {name: with_file(c) for name, c in (unrendered.references or {}).items()}
        audio = tuple(map(with_file, unrendered.audio))
        return unrendered.replace(audio=audio, references=references or unrendered.references)

    def clipped_samples(self) -> list[int]:
        """A number for each clip that exceeded full scale."""
        return [clip.clipped_samples for clip in self.files.values() if clip.clipped_samples]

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
                if scratch:
                    self._accept(recipe_sha256, scratch, self._elsewhere[recipe_sha256][1], folder)
                else:
                    self.to_render.append(recipe_sha256)
                advance()

    def _render(self, folder: Path) -> list[UnreadableAudio]:
        services, damage = self._services, []
        for batch in self._plans(self.to_render):
            clips = [clip for clip in batch if clip.recipe_sha256 not in self.files]
            for clip in (
                clip for clip in clips if not clip.has_sources(services.sources.locations)
            ):
                raise EarmarkError(
                    f"a clip of {', '.join(clip.sources):.200} could not be copied to {folder}, "
                    "and its recordings are not on this machine. Check that the disk has room, and "
                    "run the command again."
                )
            for clip, scratch, result in render_clips(
                clips,
                lambda _: partial_path(folder / AUDIO_FOLDER),
                services.sources.locations,
                services.workers,
            ):
                if isinstance(result, Rendered):
                    self._accept(clip.recipe_sha256, scratch, result, folder)
                else:
                    damage.append(result)
        return damage

    def _accept(self, recipe_sha256: str, file: Path, rendered: Rendered, folder: Path) -> None:
        """Record a clip as soon as it is in place, so an interrupted build loses little work."""
        if file != (path := folder / (name := audio_file_name(rendered.sha256))):
            file.replace(path)
        self._register.remember(recipe_sha256, path, rendered)
        self.files[recipe_sha256] = Clip(
            path=name,
            sha256=rendered.sha256,
            samples_sha256=rendered.sha256,  # our files hold nothing but the format and samples
            clipped_samples=rendered.clipped_samples or None,
        )


def _checked_copy(source: Path, sha256: str, folder: Path) -> Path | None:
    """Copy a clip to a temporary name in the folder. Return that if the copy has this digest."""
    scratch = partial_path(folder / AUDIO_FOLDER)
    with suppress(OSError):  # If the fault is in this folder, rendering will report it.
        copy_file(source, scratch)
        if file_digest(scratch) == sha256:
            return scratch
        scratch.unlink()
    return None
