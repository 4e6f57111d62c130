"""The measures that all parts of the witness use."""

import re
from collections.abc import Sequence

import numpy as np

from earmark.audio.samples import Block
from earmark.benchmark.witness import Hearing, Sound

SAME = r"same|equal|identical"

_QUIET_SHARE = 1e-4  # of the clip's peak
_LEAST_PAUSE_S = 0.5


def options_saying(pattern: str, choices: Sequence[str]) -> tuple[str, ...]:
    return tuple(each for each in choices if re.search(rf"\b(?:{pattern})\b", each, re.IGNORECASE))


def concluded(evidence: str, pattern: str, choices: Sequence[str], is_sure: bool = True) -> Hearing:
    """Return a result that chooses the one option which matches the pattern."""
    matching = options_saying(pattern, choices)
    if len(matching) != 1:
        return Hearing(f"{evidence}, which does not match exactly one option")
    return Hearing(evidence, matching[0], matching if is_sure else ())


def stretches(sound: Sound) -> list[tuple[int, int]]:
    """The first frame and the end of each stretch of sound between pauses."""
    loudness = np.abs(sound.samples[:, 0]) + np.abs(sound.samples[:, -1])
    frames = np.flatnonzero(loudness > _QUIET_SHARE * loudness.max(initial=0))
    if not len(frames):
        return []
    pauses = np.flatnonzero(np.diff(frames) > _LEAST_PAUSE_S * sound.rate_hz)
    starts, ends = frames[[0, *pauses + 1]], frames[[*pauses, -1]] + 1
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def level_db(samples: Block) -> float:
    return float(10 * np.log10(np.square(samples, dtype=np.float64).mean() + 1e-40))


def strongest_line(sound: Sound) -> tuple[float, float]:
    """The spectrum's peak in hertz, and the share of the energy that lies at it."""
    from scipy import fft

    wave = sound.samples[:, 0].astype(np.float64)
    size = fft.next_fast_len(len(wave), real=True)
    power = np.abs(fft.rfft(wave * np.hanning(len(wave)), size)) ** 2
    peak = int(power.argmax())
    share = power[max(0, peak - 3) : peak + 4].sum() / (power.sum() or 1)
    return peak * sound.rate_hz / size, float(share)
