"""Detecting that a build would change nothing, without planning it again."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

import earmark
from earmark.benchmark.header import tool_versions
from earmark.builders.manifest import Manifest
from earmark.builders.summary import BuildSummary, Changes
from earmark.core.cache import Cache
from earmark.core.digests import digest_of
from earmark.core.file_changes import state_of
from earmark.core.plugins import has_outside_plugins
from earmark.core.text import ENCODING_VARIABLE

_CACHE_KIND = "receipt/1"
_CLOCK_TICK_NS = 20_000_000  # file times lag the clock by up to a tick


class UpToDateCheck:
    """Records the state of a build's inputs and output. Create it before the build starts."""

    def __init__(self, manifest: Manifest, folder: Path, options: object, cache: Cache) -> None:
        self._started_ns = time.time_ns() - _CLOCK_TICK_NS
        self._folder = folder
        self._cache = cache
        self._output = str(folder.resolve())
        self._ignored = (self._output, str(cache.root))
        self._named = {str(path) for path in _paths_in(manifest.model_dump())}
        code = [tool_versions(), state_of(earmark.__path__).digest]
        encoding = os.environ.get(ENCODING_VARIABLE)
        self._request = digest_of([manifest.model_dump(mode="json"), options, encoding, code])

    def unchanged_summary(self) -> BuildSummary | None:
        """Return the last build's summary if nothing has changed since then."""
        stored = self._cache.get(_CACHE_KIND, self._output)
        # Another package's reader may read files in ways that we do not see.
        if (
            not stored
            or stored["request"] != self._request
            or has_outside_plugins("builders", "corpora")
        ):
            return None
        if stored["output"] != state_of([self._output]).digest:
            return None
        if stored["state"] != state_of(stored["inputs"], self._ignored).digest:
            return None
        summary = TypeAdapter(BuildSummary).validate_python(stored["summary"])
        changes = Changes(added=0, removed=0, changed=0, unchanged=summary.items)
        return replace(
            summary, path=self._folder, rendered_clips=0, rendered_bytes=0, changes=changes
        )

    def record(self, summary: BuildSummary, noted: Iterable[str]) -> None:
        """Store the state, but only if the build is complete and no input changed while it ran."""
        ours = tuple(f"{folder}{os.sep}" for folder in self._ignored)
        inputs = sorted(path for path in {*self._named, *noted} if not path.startswith(ours))
        state = state_of(inputs, self._ignored)
        if summary.is_complete and state.last_change_ns < self._started_ns:
            stored = {
                "request": self._request,
                "inputs": inputs,
                "state": state.digest,
                "output": state_of([self._output]).digest,
                "summary": TypeAdapter(BuildSummary).dump_python(summary, mode="json"),
            }
            self._cache.put(_CACHE_KIND, self._output, stored)


def _paths_in(settings: object) -> Iterator[Path]:
    if isinstance(settings, Path):
        yield settings
    elif isinstance(settings, dict | list | tuple):
        for each in settings.values() if isinstance(settings, dict) else settings:
            yield from _paths_in(each)
