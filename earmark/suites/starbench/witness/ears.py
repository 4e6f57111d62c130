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
    loudness = np.abs(sound.samples[:, 0]) + np.abs(sound.samples[:, 1])
    onset = int(np.argmax(loudness > _ONSET_SHARE * loudness.max()))
    lead_in, length = (to_frames(s, sound.rate_hz) for s in (_LEAD_IN_S, _FIRST_WAVE_S))
    wave = sound.part(onset, onset + length).samples
    azimuths_deg = _fitting_azimuths(sound.part(onset - lead_in, onset + length))
    return Arrival(balance_db(wave), level_db(wave), azimuths_deg)


def _fitting_azimuths(wave: Sound) -> tuple[int, ...]:
    """Find the directions that fit both ears.

    For the true direction, the left signal filtered by the right ear's response equals the right
    signal filtered by the left ear's response, whatever the source is.
    """
    azimuths_deg, responses = _horizon(wave.rate_hz)
    frames = len(wave.samples)
    crossed = convolved(wave.samples[:, np.newaxis], responses[:frames, :, ::-1])[:frames]
    misfit = np.square(crossed[..., 0] - crossed[..., 1]).sum(axis=0)
    total = np.square(crossed).sum(axis=(0, 2))
    # The constant stops float32 rounding from favouring one of two equally good directions.
    misfit_db = 10 * np.log10((misfit + 1e-30) / (total + 1e-30) + 1e-8)
    if misfit_db.min() > _FITS_BELOW_DB:
        return ()
    return tuple(sorted(azimuths_deg[misfit_db < misfit_db.min() + _AS_GOOD_WITHIN_DB].tolist()))


@lru_cache(maxsize=4)
def _horizon(rate_hz: int) -> tuple[Block, Block]:
    """KEMAR's azimuths at ear level, and their responses as taps by directions by ears."""
    head = read_head(KEMAR, rate_hz)
    level = np.abs(head.directions[:, 2]) < 1e-3
    azimuths = [round(Position.at(tuple(row)).azimuth_deg) % 360 for row in head.directions[level]]
    return np.array(azimuths), head.responses[level].transpose(1, 0, 2)
