"""Rendering the first clips on idle workers, while the rest of the plan is still being made."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import Rendered
from earmark.audio.store import ClipRegister, start_rendering
from earmark.builders.builder import Services
from earmark.builders.planning.item_spool import SpooledItem

#: A smaller plan is finished before a worker has started.
_FEWEST_CLIPS = 16
_JOBS_PER_WORKER = 2


class HeadStart:
    """The clips get temporary names, because the plan may still fail or change.

    A clip that fails here is simply left out. Rendering it again reports the error.
    """

    def __init__(self, services: Services, new_scratch_path: Callable[[], Path]) -> None:
        self._services = services
        self._register = ClipRegister(services.cache)
        self._new_scratch_path = new_scratch_path
        self._offered: set[str] = set()
        self._waiting: deque[tuple[str, SpooledItem]] = deque()
        self._running: list[Future[Rendered | UnreadableAudio]] = []
        self._started: dict[str, tuple[Path, Future[Rendered | UnreadableAudio]]] = {}

    def offer(self, item: SpooledItem) -> None:
        """Queue the item's clips, and give the workers more to do. It never waits for them."""
        for clip in item.outline.clips if item.had_sources else ():
            if clip.recipe_sha256 not in self._offered:
                self._offered.add(clip.recipe_sha256)
                self._waiting.append((clip.recipe_sha256, item))
        self._running = [job for job in self._running if not job.done()]
        most_running = self._services.workers.count * _JOBS_PER_WORKER
        is_worth_it = len(self._offered) >= _FEWEST_CLIPS
        while is_worth_it and self._waiting and len(self._running) < most_running:
            self._start(*self._waiting.popleft())

    def finish(self) -> dict[str, tuple[Path, Rendered]]:
        """Wait for the running clips. Return each finished one's file, by its recipe's digest."""
        wait(self._running)
        return {
            recipe_sha256: (path, result)
            for recipe_sha256, (path, job) in self._started.items()
            if not job.exception() and isinstance(result := job.result(), Rendered)
        }

    @property
    def has_begun(self) -> bool:
        return bool(self._started)

    def discard(self) -> None:
        for path, _ in self.finish().values():
            path.unlink()

    def _start(self, recipe_sha256: str, item: SpooledItem) -> None:
        if self._register.find(recipe_sha256) is None:
            services, path = self._services, self._new_scratch_path()
            clip = item.clip(recipe_sha256)
            job = start_rendering(clip, path, services.sources.locations, services.workers)
            self._running.append(job)
            self._started[recipe_sha256] = path, job
