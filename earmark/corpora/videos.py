"""The videos of one build. Each is downloaded once, and cached under its digest."""

import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from urllib.parse import urlsplit

from earmark.core.digests import SOURCE_ALGORITHM, file_digest
from earmark.core.errors import InputError
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.corpora.downloader import FetchFailed, Fetching, download
from earmark.corpora.links import Link

_KIND = "videos"
# After this many bot checks in a row we stop, because more requests would only prolong the block.
_BOT_CHECKS_TO_GIVE_UP = 3
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Videos:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._bot_checks: Counter[str] = Counter()
        self._next_start: dict[str, float] = defaultdict(float)
        self._scheduling = threading.Lock()
        #: Why each link failed in this build. The next build tries it again.
        self.failures: dict[Link, str] = {}

    def with_digest(self, digest: str) -> Path | None:
        path = self._cache.path(_KIND, digest, "")
        return path if self._cache.holds(path, digest, SOURCE_ALGORITHM) else None

    def find(self, link: Link) -> Path | None:
        """The link's file, if it has been fetched."""
        digest = self._cache.get(_KIND, link.name)
        return self.with_digest(digest) if digest else None

    def reject(self, link: Link, reason: str) -> None:
        """Mark a downloaded file as unusable, so that the next build downloads it again."""
        self.failures[link] = reason
        self._cache.put(_KIND, link.name, None)

    def fetch(self, links: Iterable[Link], settings: Fetching) -> None:
        """Download the missing videos. Afterwards each link is in the cache or in `failures`."""
        missing = [
            link for link in dict.fromkeys(links) if not (link in self.failures or self.find(link))
        ]
        if missing and settings.cookies and not settings.cookies.is_file():
            raise InputError(f"fetch.cookies: {settings.cookies} does not exist. Check the path.")
        cancelled = threading.Event()
        with (
            ThreadPoolExecutor(settings.concurrency) as threads,
            progress("Fetching videos", len(missing)) as advance,
        ):
            try:
                jobs = [threads.submit(self._fetch, link, settings, cancelled) for link in missing]
                for job in as_completed(jobs):
                    job.result()
                    advance()
            finally:
                cancelled.set()

    def _fetch(self, link: Link, settings: Fetching, cancelled: threading.Event) -> None:
        if cancelled.wait(0 if self._is_blocked(link) else self._wait_s(link, settings)):
            return
        if self._is_blocked(link):
            self.failures[link] = (
                f"it was not tried, because {link.site} has blocked this machine as a bot; wait, "
                "or set fetch.cookies and pause_s"
            )
            return
        with tempfile.TemporaryDirectory(prefix="fetching-", dir=self._cache.root) as scratch:
            try:
                self._keep(link, download(link.name, Path(scratch), settings, cancelled))
                self._bot_checks[link.site] = 0
            except FetchFailed as failure:
                self.failures[link] = str(failure)
                self._bot_checks[link.site] += failure.is_bot_check

    def _is_blocked(self, link: Link) -> bool:
        return self._bot_checks[link.site] >= _BOT_CHECKS_TO_GIVE_UP

    def _wait_s(self, link: Link, settings: Fetching) -> float:
        """Reserve the site's next turn, and return the time until then."""
        is_local = urlsplit(link.name).hostname in _THIS_MACHINE
        if is_local and "pause_s" not in settings.model_fields_set:
            return 0
        with self._scheduling:
            now = time.monotonic()
            start = max(now, self._next_start[link.site])
            self._next_start[link.site] = start + settings.pause_s
        return start - now

    def _keep(self, link: Link, fetched: Path) -> None:
        digest = file_digest(fetched, SOURCE_ALGORITHM)
        path = self._cache.path(_KIND, digest, "")
        path.parent.mkdir(parents=True, exist_ok=True)
        fetched.replace(path)
        self._cache.remember_digest(path, digest, SOURCE_ALGORITHM)
        self._cache.put(_KIND, link.name, digest)
