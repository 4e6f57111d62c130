"""Small MP3 copies of clips, so that a page still plays when it is sent somewhere alone."""

from collections.abc import Iterable
from pathlib import Path

from earmark.audio.decode import measure
from earmark.audio.edits import converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.transcode import file_recipe, mp3_bytes, mp3_rate_hz
from earmark.core.cache import Cache
from earmark.core.files import replacing
from earmark.core.parallel import Workers

_KIND = "previews"
_COMPRESSION = 0.7
_HIGHEST_RATE_HZ = 32000


def previews(
    paths: Iterable[Path], budget_s: float, cache: Cache, workers: Workers
) -> dict[Path, Path]:
    """A preview for each of the first readable clips that fit in the budget."""
    chosen: dict[Path, Path] = {}
    for path in paths:
        try:
            budget_s -= measure(path).duration_s
        except UnreadableAudio:
            continue
        if budget_s < 0:
            break
        chosen[path] = cache.path(_KIND, cache.file_digest(path), ".mp3")
    lacking = [pair for pair in chosen.items() if not _is_intact(pair[1], cache)]
    for (path, preview), is_written in workers.run(
        _write, lacking, "Preparing audio", batch_size=4
    ):
        if is_written:
            cache.put(_KIND, preview.stem, cache.file_digest(preview))
        else:
            del chosen[path]
    return chosen


def _is_intact(preview: Path, cache: Cache) -> bool:
    return cache.holds(preview, cache.get(_KIND, preview.stem))


def _write(paths: tuple[Path, Path]) -> bool:
    path, preview = paths
    try:
        original, locations = file_recipe(path)
        rate_hz, channels, _ = original.shape
        recipe = converted(
            original, mp3_rate_hz(min(rate_hz, _HIGHEST_RATE_HZ)), 2 if channels == 2 else 1
        )
        content = mp3_bytes(recipe.shape, recipe.blocks(locations), _COMPRESSION)
    except UnreadableAudio:
        return False
    with replacing(preview) as scratch:
        scratch.write_bytes(content)
    return True
