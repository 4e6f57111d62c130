"""Propose where to cut a recording into three parts.

We do not use librosa's onset detection. It finds short attacks, whereas a cut needs a lasting
change in the sound, and other cuts would change the items that were already built.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveFloat

from earmark.audio.edits import Span, converted
from earmark.core.records import Record, Settings
from earmark.suites.starbench.builder.temporal.time_structure import change_db, repetition

#: Raise this when a change moves any cut or measurement.
CUTS_VERSION = 3

_RATE_HZ = 16000
_STEP_S = 0.02
_BAND_EDGES_HZ = (0, 200, 400, 600, 900, 1300, 1900, 2700, 3900, 5600)
_RANGE_DB = 50  # Anything this far below the loudest moment counts as silence.
_CONTEXT_STEPS = 15
# A cut's score falls by this much, times its distance from an exact third as a fraction of the
# recording.
_BALANCE_DB = 6


class CutRules(Settings):
    #: The shortest length of a part.
    min_part_s: PositiveFloat = 1.5
    #: This much is removed at each cut, so that the continuity of the waveform does not reveal the
    #: order.
    gap_s: PositiveFloat = 0.3


class CutPoints(Record):
    #: The start and end of each part. It is empty if the sound is too short for three parts.
    parts_s: tuple[tuple[float, float], ...] = ()
    #: The RMS of the quietest part.
    level_dbfs: float = 0
    #: The difference between the two most different parts, averaged over the frequency bands.
    contrast_db: float = 0
    #: See `time_structure`.
    change_db: float = 0
    repetition: float = 0


@dataclass(frozen=True)
class CutJob:
    span: Span
    path: Path
    rules: CutRules


def propose_cuts(job: CutJob) -> CutPoints:
    """Find the two cuts at which the most new sound begins, preferring parts of equal length.

    Raises UnreadableAudio if the recording cannot be decoded.
    """
    samples = converted(job.span, _RATE_HZ, 1).samples({job.span.digest: job.path})[:, 0]
    power = _band_power(samples)
    total = power.sum(axis=1)
    sounding = np.flatnonzero(total > total.max(initial=0) * 10 ** (-_RANGE_DB / 10))
    part, gap = (int(np.ceil(s / _STEP_S)) for s in (job.rules.min_part_s, job.rules.gap_s))
    if not len(sounding) or sounding[-1] + 1 - sounding[0] < 3 * part + 2 * gap:
        return CutPoints()
    start, end = int(sounding[0]), int(sounding[-1]) + 1
    floor = total.max() * 10 ** (-_RANGE_DB / 10) / len(_BAND_EDGES_HZ)
    rise_db = _rises_db(10 * np.log10(power + floor))
    first, second = _best_pair(rise_db, start, end, part + gap, part)
    parts = ((start, first - gap), (first, second - gap), (second, end))
    means = [power[begin:stop].mean(axis=0) for begin, stop in parts]
    contrasts = (
        np.abs(10 * np.log10((one + floor) / (other + floor))).mean()
        for one, other in itertools.combinations(means, 2)
    )
    return CutPoints(
        parts_s=tuple((round(a * _STEP_S, 3), round(b * _STEP_S, 3)) for a, b in parts),
        level_dbfs=round(10 * np.log10(max(min(mean.sum() for mean in means), 1e-20)), 1),
        contrast_db=round(max(contrasts), 2),
        change_db=round(change_db(power[start:end], floor, _STEP_S), 2),
        repetition=round(repetition(power[start:end], floor, _STEP_S), 2),
    )


def _band_power(samples: NDArray[Any]) -> NDArray[Any]:
    """Return the power with the shape (steps, bands). A step's bands add up to its mean square."""
    size = round(_STEP_S * _RATE_HZ)
    steps = samples[: len(samples) // size * size].reshape(-1, size).astype(np.float64)
    window = np.hanning(size)
    spectra = np.abs(np.fft.rfft((steps - samples.mean()) * window)) ** 2
    spectra *= 2 / (size * (window**2).sum())
    return np.add.reduceat(spectra, [round(hz * _STEP_S) for hz in _BAND_EDGES_HZ], axis=1)


def _rises_db(levels_db: NDArray[Any]) -> NDArray[Any]:
    """Return, for each step, how much louder the bands are just after it than just before it."""
    reach = _CONTEXT_STEPS
    sums = np.cumsum(np.pad(levels_db, ((reach + 1, reach), (0, 0)), mode="edge"), axis=0)
    before, after = sums[reach:-reach] - sums[: -2 * reach], sums[2 * reach :] - sums[reach:-reach]
    lasting = np.maximum(after - before, 0).mean(axis=1)[:-1] / reach
    # The rise from one step to the next locates the attack, which the wide context alone would
    # blur.
    sudden = np.maximum(np.diff(levels_db, axis=0, prepend=levels_db[:1]), 0).mean(axis=1)
    # We cut one step early, so that the whole attack is kept.
    rises: NDArray[Any] = np.roll(0.75 * lasting + 0.25 * sudden, -1)
    return rises


def _best_pair(
    rise_db: NDArray[Any], start: int, end: int, spacing: int, last_part: int
) -> tuple[int, int]:
    firsts = np.arange(start + spacing, end - last_part - spacing + 1)
    seconds = firsts + spacing
    first_scores, second_scores = (
        rise_db[steps] - _BALANCE_DB * np.abs((steps - start) / (end - start) - third)
        for steps, third in ((firsts, 1 / 3), (seconds, 2 / 3))
    )
    second = int(np.argmax(np.maximum.accumulate(first_scores) + second_scores))
    return int(firsts[np.argmax(first_scores[: second + 1])]), int(seconds[second])
