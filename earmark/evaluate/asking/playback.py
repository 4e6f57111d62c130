"""The audio of a run's prompts: a benchmark's own clips, and clips derived from them."""

from collections.abc import Callable, Iterable
from pathlib import Path

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Encoding
from earmark.audio.sources import Sources
from earmark.audio.store import ClipPlan, ClipStore
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.models.prompt import AudioPart, Prompt


class Playback:
    """Provides audio parts. If `listens` is false, it reads no file and needs only metadata."""

    def __init__(self, benchmark: Benchmark, cache: Cache, workers: Workers, listens: bool) -> None:
        self._benchmark = benchmark
        self._cache = cache
        self._listens = listens
        self._sources = Sources(cache, workers)
        self._store = ClipStore(cache, workers)
        self._derived: dict[Path, ClipPlan] = {}

    def original(self, clip: Clip) -> AudioPart:
        path = self._benchmark.audio_path(clip, fetch=self._listens)
        # Use the file's actual digest, because published metadata records none.
        is_heard = self._listens and path.is_file()
        return AudioPart(
            path, self._cache.file_digest(path) if is_heard else clip.sha256 or clip.path
        )

    def digest_of(self, clip: Clip) -> str:
        """The same for two copies of a file. It downloads nothing."""
        if digest := clip.samples_sha256 or clip.sha256:
            return digest
        path = self._benchmark.audio_path(clip, fetch=False)
        return self._cache.file_digest(path) if path.is_file() else str(path)

    def derived(
        self, part: AudioPart, change: Callable[[Span], Recipe], encoding: Encoding = "float32"
    ) -> AudioPart:
        """The part after `change`, such as one ear alone. `prepare` renders it."""
        if not self._listens:
            return part
        if part.path in self._derived:
            self._render([self._derived[part.path]])
        whole = self._sources.probe([part.path])[part.path]
        if isinstance(whole, UnreadableAudio):
            return part  # its request fails with the reason
        if (recipe := change(whole)) == whole:
            return part
        clip = ClipPlan(recipe=recipe, encoding=encoding)
        self._derived[self._store.path(clip)] = clip
        return AudioPart(self._store.path(clip), clip.recipe_sha256, recipe.shape)

    def prepare(self, prompts: Iterable[Prompt]) -> None:
        """Render the derived clips that these prompts play."""
        paths = {part.path for prompt in prompts for part in prompt.audio}
        self._render([clip for path, clip in self._derived.items() if path in paths])

    def _render(self, clips: list[ClipPlan]) -> None:
        missing = [clip for clip in clips if self._store.find(clip) is None]
        self._store.render(missing, self._sources.locations)
