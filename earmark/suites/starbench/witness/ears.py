"""Locating a sound from what reaches the two ears before the first echo.

Measured over a whole clip, a room's echoes put many tonal sounds on the wrong side. This does not
happen with the first wave.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from earmark.audio.geometry import Position
from earmark.audio.hrtf import KEMAR, convolved, read_head
from earmark.audio.samples import Block, to_frames
from earmark.benchmark.witness import Sound
from earmark.suites.starbench.witness.hearing import level_db

_ONSET_SHARE = 0.02  # of the peak
_FIRST_WAVE_S = 0.0025
_LEAD_IN_S = 0.003
_AHEAD_WITHIN_DB = 1
_FITS_BELOW_DB = -20
_AS_GOOD_WITHIN_DB = 3


class Arrival(NamedTuple):
    #: Right ear minus left.
    balance_db: float
    level_db: float
    #: The directions that fit both ears' signals. It is empty unless the head was KEMAR.
    azimuths_deg: tuple[int, ...]

    @property
    def side(self) -> int:
        """-1 for left, 1 for right, and 0 for neither."""
        return side_of(self.balance_db)

    def __str__(self) -> str:
        fit = " or ".join(f"{azimuth}°" for azimuth in self.azimuths_deg)
        balance = f"the right ear is at {self.balance_db:+.1f} dB against the left"
        return f"{balance}, which fits {fit}" if fit else balance


def side_of(balance_db: float) -> int:
    return 0 if abs(balance_db) < _AHEAD_WITHIN_DB else 1 if balance_db > 0 else -1


def balance_db(ears: Block) -> float:
    return level_db(ears[:, 1]) - level_db(ears[:, 0])


def first_arrival(sound: Sound) -> Arrival:
    wave = _first_wave(sound, lead_in_s=0).samples
    directions = _fitting_directions(_first_wave(sound, _LEAD_IN_S), at_ear_level=True)
    azimuths_deg = sorted(round(each.azimuth_deg) % 360 for each in directions)
    return Arrival(balance_db(wave), level_db(wave), tuple(azimuths_deg))


def elevations_deg(sound: Sound) -> list[int]:
    """The elevations that fit both ears' signals. It is empty unless the head was KEMAR."""
    directions = _fitting_directions(_first_wave(sound, _LEAD_IN_S), at_ear_level=False)
    return sorted({round(each.elevation_deg) for each in directions})


def onset_frame(sound: Sound) -> int:
    loudness = np.abs(sound.samples[:, 0]) + np.abs(sound.samples[:, 1])
    return int(np.argmax(loudness > _ONSET_SHARE * loudness.max()))


def _first_wave(sound: Sound, lead_in_s: float) -> Sound:
    onset = onset_frame(sound)
    lead_in, length = (to_frames(s, sound.rate_hz) for s in (lead_in_s, _FIRST_WAVE_S))
    return sound.part(onset - lead_in, onset + length)


def _fitting_directions(wave: Sound, at_ear_level: bool) -> list[Position]:
    """Find the directions that fit both ears.

    For the true direction, the left signal filtered by the right ear's response equals the right
    signal filtered by the left ear's response, whatever the source is.
    """
    directions, responses = _kemar(wave.rate_hz, at_ear_level)
    frames = len(wave.samples)
    crossed = convolved(wave.samples[:, np.newaxis], responses[:frames, :, ::-1])[:frames]
    misfit = np.square(crossed[..., 0] - crossed[..., 1]).sum(axis=0)
    total = np.square(crossed).sum(axis=(0, 2))
    # The constant stops float32 rounding from favouring one of two equally good directions.
    misfit_db = 10 * np.log10((misfit + 1e-30) / (total + 1e-30) + 1e-8)
    if misfit_db.min() > _FITS_BELOW_DB:
        return []
    best = np.flatnonzero(misfit_db < misfit_db.min() + _AS_GOOD_WITHIN_DB)
    return [directions[index] for index in best]


@lru_cache(maxsize=4)
def _kemar(rate_hz: int, at_ear_level: bool) -> tuple[list[Position], Block]:
    """KEMAR's directions, and their responses as taps by directions by ears."""
    head = read_head(KEMAR, rate_hz)
    wanted = np.abs(head.directions[:, 2]) < (1e-3 if at_ear_level else np.inf)
    directions = [Position.at(tuple(row)) for row in head.directions[wanted]]
    return directions, head.responses[wanted].transpose(1, 0, 2)
