"""Synthesised instruments, for music that needs no recording.

All play at one tempo and in one pentatonic scale, so any of them sound well together.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.random import RandomState
from pydantic import NonNegativeInt

from earmark.audio.recipe import Locations
from earmark.audio.samples import Block, to_frames
from earmark.audio.synthesis import Generator

InstrumentName = Literal["bass", "bells", "drums", "flute"]

_BEAT_S = 0.5
_SCALE_SEMITONES = (0, 3, 5, 7, 10, 12)
_PEAK = 0.9
_RAMP_S = 0.005


class Instrument(Generator):
    STEP = "instrument/1"

    name: InstrumentName
    #: Selects the notes that it plays.
    seed: NonNegativeInt = 0

    def blocks(self, locations: Locations) -> Iterator[Block]:
        take = _take(self.name, self.seed, self.frames, self.rate_hz)
        yield np.repeat(take[:, np.newaxis], self.channels, axis=1)


@lru_cache(maxsize=8)
def _take(name: InstrumentName, seed: int, frames: int, rate_hz: int) -> Block:
    generator = RandomState(seed % 2**32)
    times_s = np.arange(to_frames(_BEAT_S, rate_hz)) / rate_hz
    ramps = np.clip(np.minimum(times_s, times_s[-1] - times_s) / _RAMP_S, 0, 1)
    beats = [ramps * _BEATS[name](times_s, generator) for _ in range(0, frames, len(times_s))]
    wave: Block = np.concatenate(beats)[:frames]
    wave *= _PEAK / (np.abs(wave).max() or 1)
    return wave.astype(np.float32)


def _note(
    times_s: Block, lowest_hz: float, partials: dict[float, float], generator: RandomState
) -> Block:
    """One note of the scale. `partials` gives the amplitude at each multiple of its pitch."""
    pitch_hz = lowest_hz * 2 ** (generator.choice(_SCALE_SEMITONES) / 12)
    nyquist_hz = 0.5 / times_s[1]
    note: Block = sum(
        amplitude * np.sin(2 * np.pi * multiple * pitch_hz * times_s)
        for multiple, amplitude in partials.items()
        if multiple * pitch_hz < nyquist_hz
    ) + np.zeros_like(times_s)
    return note


def _bass(times_s: Block, generator: RandomState) -> Block:
    pluck: Block = np.exp(-times_s / 0.3)
    return pluck * _note(times_s, 55, {order: 1 / order for order in range(1, 9)}, generator)


def _bells(times_s: Block, generator: RandomState) -> Block:
    strike: Block = np.exp(-times_s / 0.15)
    return strike * _note(times_s, 880, {1: 1, 2.76: 0.4, 5.4: 0.15}, generator)


def _flute(times_s: Block, generator: RandomState) -> Block:
    swell: Block = np.clip(np.minimum(times_s, times_s[-1] - times_s) / 0.06, 0, 1)
    breath = generator.normal(0, 0.02, len(times_s))
    return swell * (_note(times_s, 440, {1: 1, 2: 0.25, 3: 0.1}, generator) + breath)


def _drums(times_s: Block, generator: RandomState) -> Block:
    """A bass drum or a snare on the beat, and a hi-hat between the beats."""
    noise = generator.normal(size=len(times_s))
    if generator.rand() < 0.5:
        hit = np.sin(2 * np.pi * (55 * times_s - 2 * np.exp(-times_s / 0.02)))
    else:
        hit = 0.5 * noise + 0.5 * np.sin(2 * np.pi * 190 * times_s)
    since_hat_s = (times_s - _BEAT_S / 2) % _BEAT_S
    hat = 0.15 * np.diff(noise, prepend=0) * np.exp(-since_hat_s / 0.025)
    beat: Block = hit * np.exp(-times_s / 0.08) + hat
    return beat


_BEATS: dict[InstrumentName, Callable[[Block, RandomState], Block]] = {
    "bass": _bass,
    "bells": _bells,
    "drums": _drums,
    "flute": _flute,
}
