"""Small copies of a clip in memory, for a model's request or a web page."""

import io
from collections.abc import Iterable
from pathlib import Path

import soundfile

from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import Block, Shape, as_float
from earmark.audio.sources import examined_span

MP3_RATES_HZ = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)


def file_recipe(path: Path) -> tuple[Recipe, Locations]:
    """Return a recipe for an existing file, so that more steps can be added.

    The path is used in place of a digest, which would take time to compute.
    """
    span = examined_span(path)
    return span, {span.digest: path}


def mp3_rate_hz(rate_hz: int) -> int:
    """Return the lowest MP3 sample rate that is at least `rate_hz`, or else the highest one."""
    return next((offered for offered in MP3_RATES_HZ if offered >= rate_hz), MP3_RATES_HZ[-1])


def mp3_bytes(shape: Shape, blocks: Iterable[Block], compression: float) -> bytes:
    """Encode as variable-bit-rate MP3. `compression` runs from 0 (best) to 0.9 (smallest)."""
    buffer = io.BytesIO()
    with soundfile.SoundFile(
        buffer,
        "w",
        shape.rate_hz,
        shape.channels,
        format="MP3",
        bitrate_mode="VARIABLE",
        compression_level=compression,
    ) as file:
        for block in blocks:
            file.write(as_float(block).clip(-1, 1))
    return buffer.getvalue()
