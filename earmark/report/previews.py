"""Small MP3 copies of clips, so that a page plays its audio even without the benchmark."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.audio.decode import measure
from earmark.audio.edits import converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.transcode import file_recipe, mp3_bytes, mp3_rate_hz
from earmark.core.digests import file_digest
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.core.storage.files import replacing

_KIND = "previews"
_COMPRESSION = 0.7
_HIGHEST_RATE_HZ = 32000
#: The budget counts as spent after this many clips did not fit into the rest of it.
_MOST_MISSES = 20


class _PreviewJob(NamedTuple):
    clip: Path
    preview: Path


def first_clips(paths: Iterable[Path], budget_s: float) -> list[Path]:
    """The first readable clips that fit into `budget_s`. A longer one is passed over."""
    chosen, left_s, misses = [], budget_s, 0
    for path in paths if budget_s > 0 else ():
        try:
            duration_s = measure(path).duration_s
        except UnreadableAudio:
            continue
        if duration_s <= left_s:
            chosen.append(path)
            left_s -= duration_s
        elif duration_s <= budget_s and (misses := misses + 1) >= _MOST_MISSES:
            break
    return chosen


def previews(paths: Iterable[Path], cache: Cache, workers: Workers) -> dict[Path, Path]:
    """The MP3 file of each clip that can be read."""
    chosen = {path: cache.path(_KIND, cache.file_digest(path), ".mp3") for path in paths}
    for job, result in cached_map(
        _write_preview,
        [_PreviewJob(clip, preview) for clip, preview in chosen.items()],
        key_of=lambda job: job.preview.stem,
        kind=_KIND,
        cache=cache,
        workers=workers,
        activity="Preparing audio",
        catch=UnreadableAudio,
        batch_size=4,
        is_valid=lambda job, sha256: cache.holds(job.preview, sha256),
    ):
        if isinstance(result, UnreadableAudio):
            del chosen[job.clip]
    return chosen


def _write_preview(job: _PreviewJob) -> str:
    """Write the MP3 file and return its digest."""
    original, locations = file_recipe(job.clip)
    rate_hz, channels, _ = original.shape
    recipe = converted(
        original, mp3_rate_hz(min(rate_hz, _HIGHEST_RATE_HZ)), 2 if channels == 2 else 1
    )
    content = mp3_bytes(recipe.shape, recipe.blocks(locations), _COMPRESSION)
    with replacing(job.preview) as scratch:
        scratch.write_bytes(content)
    return file_digest(job.preview)
