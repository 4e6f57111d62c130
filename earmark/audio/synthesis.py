"""Recipe steps that generate sound without a source file."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import BLOCK_FRAMES, Block, Shape, to_amplitude

_SINE_ROW_FRAMES = 512


class Generator(Recipe):
    rate_hz: PositiveInt
    frames: PositiveInt
    channels: PositiveInt = 1

    @property
    def shape(self) -> Shape:
        return Shape(self.rate_hz, self.channels, self.frames)

    def _block_ranges(self) -> Iterator[range]:
        for start in range(0, self.frames, BLOCK_FRAMES):
            yield range(start, min(start + BLOCK_FRAMES, self.frames))


class Silence(Generator):
    STEP = "silence/1"

    def blocks(self, locations: Locations) -> Iterator[Block]:
        for frames in self._block_ranges():
            yield np.zeros((len(frames), self.channels), np.int16)


class Tone(Generator):
    """A sine that starts at phase zero, the same in every channel."""

    STEP = "tone/2"

    frequency_hz: PositiveFloat
    peak_dbfs: float

    @model_validator(mode="after")
    def _below_nyquist(self) -> Self:
        if self.frequency_hz >= self.rate_hz / 2:
            raise ValueError(f"a rate of {self.rate_hz} Hz cannot hold {self.frequency_hz:g} Hz")
        return self

    def blocks(self, locations: Locations) -> Iterator[Block]:
        radians_per_frame = 2 * np.pi * self.frequency_hz / self.rate_hz
        steps = np.arange(_SINE_ROW_FRAMES) * radians_per_frame
        sines, cosines = (to_amplitude(self.peak_dbfs) * wave(steps) for wave in (np.sin, np.cos))
        for frames in self._block_ranges():
            # Using sin(a + b) = sin a cos b + cos a sin b is faster than computing a sine for each
            # frame.
            starts = np.array(frames[::_SINE_ROW_FRAMES])[:, np.newaxis] * radians_per_frame
            wave = np.sin(starts) * cosines
            wave += np.cos(starts) * sines
            mono = wave.reshape(-1, 1)[: len(frames)]
            yield mono if self.channels == 1 else np.repeat(mono, self.channels, axis=1)


class Noise(Generator):
    """White Gaussian noise, independent in each channel."""

    STEP = "noise/1"

    rms_dbfs: float
    seed: NonNegativeInt

    def blocks(self, locations: Locations) -> Iterator[Block]:
        # NumPy guarantees that the legacy generator gives the same numbers in every version.
        generator = np.random.RandomState(self.seed % 2**32)
        for frames in self._block_ranges():
            yield generator.normal(0, to_amplitude(self.rms_dbfs), (len(frames), self.channels))
