"""The outline of a clip's waveform, small enough to store for thousands of clips."""

import base64
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import DECODER_VERSION, decode, measure
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import as_float
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.core.storage.stamps import file_stamp

_COLUMNS = 120
_MOST_CHANNELS = 2
#: Quieter clips are not enlarged any further, so that silence looks silent.
_FAINTEST_PEAK = 1e-3


class Waveform(NamedTuple):
    duration_s: float
    #: For each channel, one byte for each column's peak, in base64.
    channels: list[str]


def waveforms(paths: Iterable[Path], cache: Cache, workers: Workers) -> dict[Path, Waveform]:
    results = cached_map(
        _outline,
        paths,
        key_of=file_stamp,
        kind=f"waveforms/{DECODER_VERSION}",
        cache=cache,
        workers=workers,
        activity="Drawing waveforms",
        catch=UnreadableAudio,
        batch_size=64,
    )
    return {
        path: Waveform(*result)
        for path, result in results
        if not isinstance(result, UnreadableAudio)
    }


def _outline(path: Path) -> Waveform:
    shape, position = measure(path), 0
    peaks = np.zeros((_COLUMNS, min(shape.channels, _MOST_CHANNELS)))
    edges = np.linspace(0, shape.frames, _COLUMNS, endpoint=False).astype(int)
    for block in filter(len, decode(path, 0, shape.frames)):
        first, last = np.searchsorted(edges, [position, position + len(block) - 1], "right") - 1
        starts = np.maximum(edges[first : last + 1] - position, 0)
        levels = np.maximum.reduceat(np.abs(as_float(block[:, :_MOST_CHANNELS])), starts)
        peaks[first : last + 1] = np.fmax(peaks[first : last + 1], levels)
        position += len(block)
    scaled = np.nan_to_num(255 * peaks / max(peaks.max(), _FAINTEST_PEAK)).astype(np.uint8)
    return Waveform(
        round(shape.duration_s, 3), [base64.b64encode(each.tobytes()).decode() for each in scaled.T]
    )
