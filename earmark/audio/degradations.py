"""Recipe steps that make a clip harder to hear. Each holds the whole clip in memory."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, model_validator

from earmark.audio.hrtf import convolved
from earmark.audio.recipe import AnyRecipe, Effect, Locations, Recipe
from earmark.audio.samples import Block, Shape, to_amplitude, to_frames
from earmark.audio.synthesis import Generator

_LOWEST_PINK_HZ = 20
_HIGHEST_PEAK = 0.99
#: The listener is this far from the source, in a room of this size.
_DISTANCE_M, _ROOM_M3 = 2, 150
_STOP_BAND_DB = 80
#: The width of the low-pass filter's slope, as a share of its cut-off frequency.
_TRANSITION = 0.1


class PinkNoise(Generator):
    """Gaussian noise with equal power in each octave above 20 Hz, independent in each channel."""

    STEP = "pink/1"

    rms_dbfs: float
    seed: NonNegativeInt

    def blocks(self, locations: Locations) -> Iterator[Block]:
        white = _gaussian(self.seed, self.frames, self.channels)
        frequencies_hz = np.fft.rfftfreq(self.frames, 1 / self.rate_hz)[:, np.newaxis]
        slope = (frequencies_hz >= _LOWEST_PINK_HZ) / np.sqrt(np.maximum(frequencies_hz, 1))
        pink = np.fft.irfft(np.fft.rfft(white, axis=0) * slope, self.frames, axis=0)
        yield _at_rms(pink, to_amplitude(self.rms_dbfs))


class WithNoise(Effect):
    """Adds noise at a signal-to-noise ratio, with both powers measured over the whole clip.

    If the sum would clip, all of it is turned down, which keeps the ratio.
    """

    STEP = "with_noise/1"

    noise: AnyRecipe
    snr_db: float

    @model_validator(mode="after")
    def _shapes_match(self) -> Self:
        if self.noise.shape != self.of.shape:
            raise ValueError("the noise must have the clip's rate, channels and length")
        return self

    @property
    def inputs(self) -> tuple[Recipe, ...]:
        return self.of, self.noise

    def blocks(self, locations: Locations) -> Iterator[Block]:
        signal = self.of.samples(locations)
        noise = _at_rms(self.noise.samples(locations), _rms(signal) * to_amplitude(-self.snr_db))
        yield _unclipped(signal + noise)


class Reverberated(Effect):
    """Puts a clip in a room whose sound dies away by 60 dB in `rt60_s`. The clip grows by that.

    The response is the direct sound and a tail of decaying noise (Polack's model). Unlike a
    simulated shoebox, it has exactly the reverberation time that was asked for.
    """

    STEP = "reverberated/1"

    rt60_s: PositiveFloat
    seed: NonNegativeInt

    @property
    def shape(self) -> Shape:
        before = self.of.shape
        return before._replace(frames=before.frames + self._tail_frames)

    @property
    def _tail_frames(self) -> int:
        return max(1, to_frames(self.rt60_s, self.of.shape.rate_hz))

    def blocks(self, locations: Locations) -> Iterator[Block]:
        dry, frames = self.of.samples(locations), self._tail_frames
        decay = 10 ** (-3 * np.arange(frames) / frames)
        tail = _gaussian(self.seed, frames, dry.shape[1]) * decay[:, np.newaxis]
        # At the critical distance, by Sabine's theory, the tail has the direct sound's energy.
        critical_distance_m = 0.057 * math.sqrt(_ROOM_M3 / self.rt60_s)
        tail *= _DISTANCE_M / critical_distance_m / np.sqrt((tail**2).sum(axis=0))
        wet = convolved(dry, np.vstack([np.ones_like(tail[:1]), tail]))
        yield _unclipped(_at_rms(wet, _rms(dry) * math.sqrt(len(dry) / len(wet))))


class LowPass(Effect):
    """Removes the frequencies above `cutoff_hz`, without delaying the others."""

    STEP = "low_pass/1"

    cutoff_hz: PositiveFloat

    @model_validator(mode="after")
    def _below_nyquist(self) -> Self:
        if self.cutoff_hz >= (highest_hz := self.shape.rate_hz / 2):
            raise ValueError(f"the clip has no frequencies above {highest_hz:g} Hz")
        return self

    def blocks(self, locations: Locations) -> Iterator[Block]:
        from scipy.signal import firwin, kaiserord

        rate_hz, _, frames = self.shape
        taps, beta = kaiserord(_STOP_BAND_DB, _TRANSITION * self.cutoff_hz / (rate_hz / 2))
        response = firwin(taps | 1, self.cutoff_hz, window=("kaiser", beta), fs=rate_hz)
        filtered = convolved(self.of.samples(locations), response[:, np.newaxis])
        yield _unclipped(filtered[len(response) // 2 :][:frames])


class HighPass(LowPass):
    """Removes the frequencies below `cutoff_hz`: all that the low-pass filter would keep."""

    STEP = "high_pass/1"

    def blocks(self, locations: Locations) -> Iterator[Block]:
        (low,) = super().blocks(locations)
        yield _unclipped(self.of.samples(locations) - low)


def _gaussian(seed: int, frames: int, channels: int) -> Block:
    # NumPy guarantees that the legacy generator gives the same numbers in every version.
    return np.random.RandomState(seed % 2**32).normal(size=(frames, channels))


def _rms(block: Block) -> float:
    return math.sqrt(np.mean(np.square(block, dtype=np.float64)))


def _at_rms(block: Block, rms: float) -> Block:
    return block * (rms / (_rms(block) or 1))


def _unclipped(block: Block) -> Block:
    peak = float(np.abs(block).max())
    return block * (_HIGHEST_PEAK / peak) if peak > 1 else block
