"""Synthesised everyday sounds, for scenes that need no recording.

Each sound is broadband, because listeners need that to hear elevation and to tell front from back.
Each also begins abruptly, which the precedence effect needs.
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

SoundName = Literal["alarm", "applause", "telephone", "engine"]

_PEAK = 0.9
_HIGHEST_PARTIAL_HZ = 14000


class EverydaySound(Generator):
    STEP = "sound/1"

    name: SoundName
    #: Selects one variant of the sound, with its own pitch, rhythm and noise.
    seed: NonNegativeInt = 0

    def blocks(self, locations: Locations) -> Iterator[Block]:
        take = _take(self.name, self.seed, self.frames, self.rate_hz)
        yield np.repeat(take[:, np.newaxis], self.channels, axis=1)


@lru_cache(maxsize=8)
def _take(name: SoundName, seed: int, frames: int, rate_hz: int) -> Block:
    wave = _MAKERS[name](frames, rate_hz, RandomState(seed % 2**32))
    wave *= np.minimum(1, np.arange(frames, 0, -1) / (0.01 * rate_hz))
    return (wave * (_PEAK / (np.abs(wave).max() or 1))).astype(np.float32)


def _buzz(pitch_hz: float, frames: int, rate_hz: int, generator: RandomState) -> Block:
    """Harmonics that fall 6 dB an octave. The period is a whole number of frames."""
    period = round(rate_hz / pitch_hz)
    orders = np.arange(1, max(1, min(_HIGHEST_PARTIAL_HZ // pitch_hz, (period - 1) // 2)) + 1)
    phases = np.arange(period)[:, np.newaxis] * orders / period + generator.rand(len(orders))
    return np.resize((np.sin(2 * np.pi * phases) / orders).sum(axis=1), frames)


def _alarm(frames: int, rate_hz: int, generator: RandomState) -> Block:
    period_s = generator.uniform(0.25, 0.35)
    within_s = np.arange(frames) / rate_hz % period_s
    gate = np.clip(np.minimum(within_s / 0.0003, (0.6 * period_s - within_s) / 0.005), 0, 1)
    beeps: Block = gate * _buzz(generator.uniform(700, 1000), frames, rate_hz, generator)
    return beeps


def _applause(frames: int, rate_hz: int, generator: RandomState) -> Block:
    decay = np.exp(-np.arange(to_frames(0.05, rate_hz)) / (0.006 * rate_hz))
    wave = np.zeros(frames + len(decay))
    for start in [0, *generator.randint(0, frames, 45 * frames // rate_hz)]:
        hands = np.hanning(generator.randint(3, 8))
        clap = np.convolve(generator.normal(size=len(decay)), hands / hands.sum(), "same") * decay
        wave[start : start + len(decay)] += clap * (generator.uniform(0.3, 1) if start else 1)
    return np.tanh(wave[:frames])


def _telephone(frames: int, rate_hz: int, generator: RandomState) -> Block:
    """A clapper strikes a bell 20 times a second, in rings of 0.7 s."""
    times_s = np.arange(to_frames(0.15, rate_hz)) / rate_hz
    partials_hz = generator.uniform(1000, 1300) * np.array([1, 1.52, 2.31, 3.17, 4.43, 6.1, 8.3])
    partials_hz = partials_hz[partials_hz < rate_hz / 2]
    strike = np.sin(2 * np.pi * times_s[:, np.newaxis] * partials_hz).sum(axis=1)
    strike *= np.exp(-times_s / 0.03)
    strike += generator.normal(size=len(times_s)) * np.exp(-times_s / 0.002)
    wave = np.zeros(frames + len(strike))
    for count, start in enumerate(range(0, frames, rate_hz // 20)):
        if count % 18 < 14:
            wave[start : start + len(strike)] += strike
    return wave[:frames]


def _engine(frames: int, rate_hz: int, generator: RandomState) -> Block:
    """Steady in pitch and level, so that any change comes from its motion."""
    hum = _buzz(generator.uniform(110, 260), frames, rate_hz, generator)
    return hum + generator.normal(0, 0.05, frames)


_MAKERS: dict[SoundName, Callable[[int, int, RandomState], Block]] = {
    "alarm": _alarm,
    "applause": _applause,
    "telephone": _telephone,
    "engine": _engine,
}
