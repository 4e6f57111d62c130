"""Measure the signal of one file, block by block."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import decode
from earmark.audio.edits import Span
from earmark.audio.loudness import measure_level
from earmark.audio.samples import BLOCK_FRAMES, Block, BlockCursor, as_float, to_frames
from earmark.qa.files import AudioFile

#: Raise this when a change alters any measurement.
MEASUREMENTS = "measurements/2"

_FULL_SCALE = 0.999
_WINDOW_FRAMES = 1024
_SILENT_POWER = 1e-7  # -70 dBFS
_LEAD_IN_POWER = 1e-4  # 40 dB below the loudest moment
_WINDOWS_PER_SPECTRUM = 4
_BANDS = 64
_DROP_BANDS = 5
_DROP_DB = 30
_AROUND_A_JOIN_S = 0.01
_TAPER = np.kaiser(_WINDOW_FRAMES, 14).astype(np.float32)


class Measurements(NamedTuple):
    #: The largest sample, where full scale is 1.
    peak: float
    loudness_lufs: float | None
    #: The DC offset of the channel in which it is largest.
    offset: float
    silent_share: float
    #: The fraction of samples that end a run of three at full scale, and the time of the first such
    #: run.
    clipped_share: float
    first_clipped_s: float | None
    #: The frequency at which the spectrum drops steeply, if there is one.
    cutoff_hz: int | None
    #: The level of the difference between the first two channels, relative to their own level. It
    #: is None for mono.
    channel_difference_db: float | None
    #: The time before the sound first comes within 40 dB of its loudest moment.
    leading_silence_s: float


def decibels(power_ratio: float) -> float:
    return 10 * math.log10(max(power_ratio, 1e-20))


def measure_file(file: AudioFile) -> Measurements:
    """Measure a file. Raises UnreadableAudio if it cannot be decoded."""
    rate_hz, channels, frames = file.shape
    cursor, meter = BlockCursor(decode(file.path, 0, frames)), _Meter(channels)
    for start in range(0, frames, BLOCK_FRAMES):
        meter.add(np.ascontiguousarray(cursor.take_as_float(BLOCK_FRAMES).T), start)
    whole = Span(digest=file.sha256, start_frame=0, **file.shape._asdict())
    difference_db = decibels(meter.difference / meter.energy if meter.energy else 0)
    return Measurements(
        peak=meter.peak,
        loudness_lufs=measure_level(whole, {file.sha256: file.path}).loudness_lufs,
        offset=float(max(meter.sums, key=abs)) / frames,
        silent_share=meter.silent_windows / max(frames // _WINDOW_FRAMES, 1),
        clipped_share=meter.clipped / (frames * channels),
        first_clipped_s=None if meter.first_clipped is None else meter.first_clipped / rate_hz,
        cutoff_hz=_cutoff_hz(meter.spectrum, rate_hz),
        channel_difference_db=difference_db if channels > 1 else None,
        leading_silence_s=meter.leading_windows * _WINDOW_FRAMES / rate_hz,
    )


class _Meter:
    def __init__(self, channels: int) -> None:
        self.peak = self.energy = self.difference = 0.0
        self.silent_windows = self.clipped = 0
        self.first_clipped: int | None = None
        self.sums = np.zeros(channels)
        self.spectrum = np.zeros(_WINDOW_FRAMES // 2)
        self._powers = [np.zeros(0)]

    @property
    def leading_windows(self) -> int:
        powers = np.concatenate(self._powers)
        return int(np.argmax(powers > _LEAD_IN_POWER * powers.max())) if len(powers) else 0

    def add(self, waves: Block, start_frame: int) -> None:
        """Add a block with the shape (channels, frames), in which sums per channel are fast."""
        from scipy import fft

        peak = float(max(waves.max(), -waves.min()))
        self.peak = max(self.peak, peak)
        self.sums += waves.sum(axis=1)
        if peak >= _FULL_SCALE:
            self._count_clipping(waves, start_frame)
        if len(waves) > 1:
            self.energy += float(np.square(waves[:2]).sum()) / 2
            self.difference += float(np.square(waves[0] - waves[1]).sum())
        if count := waves.shape[1] // _WINDOW_FRAMES:
            windows = waves[:, : count * _WINDOW_FRAMES].reshape(-1, count, _WINDOW_FRAMES)
            powers = np.einsum("cwf,cwf->cw", windows, windows).max(axis=0) / _WINDOW_FRAMES
            self._powers.append(powers)
            self.silent_windows += int(np.count_nonzero(powers < _SILENT_POWER))
            spectra = fft.rfft(windows[:, ::_WINDOWS_PER_SPECTRUM] * _TAPER)[..., 1:]
            self.spectrum += np.square(np.abs(spectra)).sum(axis=(0, 1))

    def _count_clipping(self, waves: Block, start_frame: int) -> None:
        for at_full_scale in (waves >= _FULL_SCALE, waves <= -_FULL_SCALE):
            flat = at_full_scale[:, 2:] & at_full_scale[:, 1:-1] & at_full_scale[:, :-2]
            if count := int(np.count_nonzero(flat)):
                self.clipped += count
                if self.first_clipped is None:
                    self.first_clipped = start_frame + int(flat.any(axis=0).argmax())


def _cutoff_hz(spectrum: Block, rate_hz: int) -> int | None:
    """Find the steep drop that a resampler's filter leaves. A dull sound falls only gradually."""
    bands_db = 10 * np.log10(np.median(spectrum.reshape(_BANDS, -1), axis=1) + 1e-20)
    above_db = np.maximum.accumulate(bands_db[::-1])[::-1]
    falls_db = bands_db[:-_DROP_BANDS] - above_db[_DROP_BANDS:]
    # In the lowest eighth of the spectrum, a drop comes from the sound itself, such as a bass note
    # or a hum.
    drops = np.flatnonzero(falls_db[_BANDS // 8 :] > _DROP_DB) + _BANDS // 8
    if not len(drops):
        return None
    edge = drops[-1] + int(np.argmax(above_db[drops[-1] :] < bands_db[drops[-1]] - _DROP_DB))
    return int(round(edge / _BANDS * rate_hz / 2, -2))


def measure_joins(job: tuple[AudioFile, Sequence[float]]) -> list[tuple[float, float, float]]:
    """Return each join's time, the jump in the waveform there, and the largest jump nearby."""
    file, times_s = job
    rate_hz, _, frames = file.shape
    reach, steps = max(to_frames(_AROUND_A_JOIN_S, rate_hz), 4), []
    for time_s in times_s:
        if reach <= (frame := to_frames(time_s, rate_hz)) <= frames - reach:
            blocks = decode(file.path, frame - reach, frame + reach)
            sizes = np.abs(np.diff(np.concatenate([*map(as_float, blocks)]), axis=0)).max(axis=1)
            around = max(sizes[: reach - 2].max(), sizes[reach + 1 :].max())
            steps.append((time_s, float(sizes[reach - 2 : reach + 1].max()), float(around)))
    return steps
