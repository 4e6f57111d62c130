"""A source that moves along a straight line at a constant speed, in the open air."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import soxr
from numpy.typing import NDArray
from pydantic import model_validator

from earmark.audio.geometry import SPEED_OF_SOUND_M_S, Point
from earmark.audio.hrtf import Binaural, Head, convolved
from earmark.audio.recipe import Effect, Locations
from earmark.audio.samples import BLOCK_FRAMES, Block, to_frames

_OVERSAMPLING = 4  # keeps the error of linear interpolation below -50 dB up to 5 kHz
_KNOT_FRAMES = 8
_CLOSEST_M = 0.1
_CROSSFADE_S = 0.02


class Moving(Effect):
    """The sound at the origin, with its Doppler shift and a gain of 1 / distance in metres.

    The clip begins when the first sound arrives.
    """

    STEP = "moving/2"

    #: The positions of the source when it emits its first frame and its last frame.
    start_m: Point
    end_m: Point

    @model_validator(mode="after")
    def _can_be_simulated(self) -> Self:
        if self.shape.channels != 1:
            raise ValueError("a moving source must be mono")
        if math.dist(self.start_m, self.end_m) / self.shape.duration_s > SPEED_OF_SOUND_M_S / 2:
            raise ValueError("the source moves at over half the speed of sound")
        start, travel = np.array(self.start_m), np.subtract(self.end_m, self.start_m)
        share = np.clip(-(start * travel).sum() / ((travel**2).sum() or 1), 0, 1)
        if math.hypot(*(start + share * travel)) < _CLOSEST_M:
            raise ValueError("the source passes through the listener")
        return self

    def emitted(self, frames: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each heard frame, return when (in frames) and where the source emitted it."""
        rate_hz, _, length = self.shape
        start = np.array(self.start_m)
        velocity = (self.end_m - start) / length
        sound = SPEED_OF_SOUND_M_S / rate_hz
        heard = frames + math.hypot(*start) / sound
        # The earlier root of |start + velocity * t| = sound * (heard - t).
        a = sound**2 - (velocity**2).sum()
        b = sound**2 * heard + (start * velocity).sum()
        c = (sound * heard) ** 2 - (start**2).sum()
        times = (b - np.sqrt(b**2 - a * c)) / a
        return times, start + times[:, np.newaxis] * velocity

    def blocks(self, locations: Locations) -> Iterator[Block]:
        rate_hz, _, frames = self.shape
        dry = self.of.samples(locations)[:, 0].astype(np.float32)
        fine = np.pad(soxr.resample(dry, rate_hz, rate_hz * _OVERSAMPLING), (0, 2))
        # The path is smooth, so we solve it only every few frames and interpolate in between.
        knots = np.arange(0, frames + _KNOT_FRAMES, _KNOT_FRAMES)
        times, places_m = self.emitted(knots)
        gains = 1 / np.sqrt((places_m**2).sum(axis=1))
        for start in range(0, frames, BLOCK_FRAMES):
            heard = np.arange(start, min(start + BLOCK_FRAMES, frames))
            places = np.clip(np.interp(heard, knots, times) * _OVERSAMPLING, 0, len(fine) - 2)
            before = places.astype(np.intp)
            wave = fine[before] + (places - before) * (fine[before + 1] - fine[before])
            yield (wave * np.interp(heard, knots, gains))[:, np.newaxis]


class PastHead(Binaural):
    """Renders a `Moving` source binaurally, by crossfading between the directions' responses."""

    STEP = "past_head/1"

    @model_validator(mode="after")
    def _has_a_path(self) -> Self:
        if not isinstance(self.of, Moving):
            raise ValueError("its input must be a Moving step")
        return self

    def at_ears(self, dry: Block, head: Head) -> Block:
        assert isinstance(self.of, Moving)
        hop = to_frames(_CROSSFADE_S, self.shape.rate_hz)
        centres = np.arange(0, len(dry) + hop, hop)
        responses = head.responses[head.nearest(self.of.emitted(centres)[1])]
        window = np.sin(np.pi * np.arange(2 * hop) / (2 * hop))[:, np.newaxis] ** 2
        padded = np.pad(dry, ((hop, 2 * hop), (0, 0)))
        ears = np.zeros((len(padded) + responses.shape[1], 2), np.float32)
        for start, response in zip(centres, responses, strict=True):
            grain = convolved(padded[start : start + 2 * hop] * window, response)
            ears[start : start + len(grain)] += grain
        return ears[hop:]
