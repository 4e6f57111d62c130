"""Choosing a stretch of a noise recording in which there is something to hear."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import as_float

_STEP_FRAMES = 256
#: A stretch 20 dB below its recording's mean power is a pause. Raised to the wanted level, it
#: would be nothing, or only the recorder's hiss.
_LEAST_SHARE_OF_POWER = 0.01


@dataclass(frozen=True)
class NoiseStretches:
    locations: Locations
    _energies: dict[Recipe, NDArray[np.float64]] = field(default_factory=dict)

    def start(self, recording: Recipe, frames: int, generator: random.Random) -> int:
        """The first frame of a random stretch. Raises ValueError if there is only silence."""
        last_start = recording.shape.frames - frames
        start = generator.randint(0, last_start)
        if recording not in self._energies:
            self._energies[recording] = np.cumsum(np.concatenate([[0], *self._steps(recording)]))
        energy = self._energies[recording]
        if not energy[-1]:
            raise ValueError("a noise recording is silent at the clip's rate and channels")
        # Wherever a stretch starts within a step, it covers at least this many whole steps.
        steps = max(frames // _STEP_FRAMES - 1, 1)
        least = _LEAST_SHARE_OF_POWER * energy[-1] * steps / (len(energy) - 1)
        is_heard = energy[steps:] - energy[:-steps] >= least
        if is_heard[min(-(-start // _STEP_FRAMES), len(is_heard) - 1)]:
            return start
        return min(
            int(generator.choice(np.flatnonzero(is_heard).tolist())) * _STEP_FRAMES, last_start
        )

    def _steps(self, recording: Recipe) -> Iterator[NDArray[np.float64]]:
        """The energy in each step. A recording of hours is never in memory as a whole."""
        rest = np.zeros(0)
        for block in recording.blocks(self.locations):
            powers = np.concatenate([rest, np.square(as_float(block), dtype=float).sum(axis=1)])
            whole, rest = np.split(powers, [len(powers) // _STEP_FRAMES * _STEP_FRAMES])
            yield whole.reshape(-1, _STEP_FRAMES).sum(axis=1)
        yield rest.sum(keepdims=True)
