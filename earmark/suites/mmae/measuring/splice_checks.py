"""Answering the rubrics of spliced speech, by searching the output for stretches of the input.

Magnitude spectrograms are compared, so a codec or a vocoder does little harm. Another utterance of
the same word does not match, because its harmonics lie elsewhere.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve

from earmark.audio.decode import read_samples
from earmark.audio.samples import Block
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.rubric import SignalCheck
from earmark.core.errors import InputError
from earmark.suites.mmae.details import SplicedDetails, SpliceFact
from earmark.suites.mmae.measuring.measurement import Measurement
from earmark.suites.mmae.measuring.unmixing import (
    RATE_HZ,
    TimedSamples,
    decibels,
    placed_wave,
    spectra_of,
)

_WINDOW, _HOP = 512, 64
_STEP_S = _HOP / RATE_HZ
#: From 125 Hz to 3.4 kHz, which even a clip at 8 kHz has.
_BAND = slice(4, 109)
#: Editors cut at slightly different places, so this much of either end of a stretch is ignored.
_EDGE_S = 0.04
_LEAST_CORRELATION = 0.85
_MOST_FOREIGN_DB = -20
_LEAST_SHARE_OF_A_TONE = 0.98


class _Match(NamedTuple):
    correlation: float
    #: How much later the stretch is heard in the output than in the input.
    shift_s: float
    #: The level of what the output has there beyond the input.
    foreign_db: float

    @property
    def is_found(self) -> bool:
        return self.correlation >= _LEAST_CORRELATION


def check_splices(
    benchmark: Benchmark, item: Item, checks: Mapping[str, SignalCheck], edited: Path
) -> dict[str, Measurement]:
    facts = SplicedDetails.of(item).splices
    if not {name for check in checks.values() for name in check.stems} <= facts.keys():
        raise InputError(f"{item.id} is missing facts that its signal checks name. Build it again.")
    before, after = _magnitudes(benchmark.audio_path(item.audio[0])), _magnitudes(edited)
    match = cache(lambda times_s: _match(times_s, before, after))
    kept = [match(times_s) for fact in facts.values() for times_s in fact.heard_s]
    if not (found := [each for each in kept if each.is_found]):
        return dict.fromkeys(
            checks, Measurement(False, "none of the input's speech is in the clip")
        )
    foreign_db = max(each.foreign_db for each in found)
    clean = Measurement(
        foreign_db <= _MOST_FOREIGN_DB,
        f"what is no part of the speech reaches {foreign_db:.0f} dB (allowed: {_MOST_FOREIGN_DB})",
    )

    def measured(fact: SpliceFact) -> Measurement:
        if fact.beep_s:
            return _beep(after[_steps(fact.beep_s)])
        matches = [match(each) for each in ([fact.gone_s] if fact.gone_s else fact.heard_s)]
        least = min(each.correlation for each in matches)
        evidence = (
            f"its best match has a correlation of {least:.2f} (found from {_LEAST_CORRELATION})"
        )
        if fact.gone_s or len(matches) == 1 or least < _LEAST_CORRELATION:
            return Measurement((least >= _LEAST_CORRELATION) != bool(fact.gone_s), evidence)
        (_, end_s), (start_s, _) = fact.heard_s
        pause_s = start_s + matches[1].shift_s - end_s - matches[0].shift_s
        least_s, most_s = fact.pause_s or (-2 * _EDGE_S, np.inf)
        evidence = f"the second part begins {pause_s:.2f} s after the end of the first"
        return Measurement(least_s <= pause_s <= most_s, evidence)

    return {
        id_: measured(facts[check.stems[0]]) if check.stems else clean
        for id_, check in checks.items()
    }


def _magnitudes(path: Path) -> Block:
    wave = placed_wave(TimedSamples(*read_samples(path)))
    return np.abs(spectra_of(wave, len(wave) + _WINDOW, _WINDOW, _HOP))[:, _BAND]


def _steps(times_s: tuple[float, float]) -> slice:
    return slice(round((times_s[0] + _EDGE_S) / _STEP_S), round((times_s[1] - _EDGE_S) / _STEP_S))


def _match(times_s: tuple[float, float], before: Block, after: Block) -> _Match:
    steps = _steps(times_s)
    part = before[steps]
    if not 0 < len(part) <= len(after):
        return _Match(0, 0, 0)
    # Without the voice's usual spectrum and each step's mean, two different words hardly correlate.
    usual = np.sqrt(before).mean(axis=0) + 1e-6
    wanted, heard = (
        flat - flat.mean(axis=1, keepdims=True)
        for flat in (np.sqrt(each, dtype=np.float64) / usual for each in (part, after))
    )
    products = fftconvolve(heard, wanted[::-1], "valid", axes=0).sum(axis=1)
    energies = np.convolve(np.square(heard).sum(axis=1), np.ones(len(part)), "valid")
    correlations = products / np.sqrt((energies + 1e-6) * (np.square(wanted).sum() + 1e-6))
    best = int(correlations.argmax())
    there = after[best : best + len(part)]
    power = np.square(there).sum() + 1e-12
    gain = np.sqrt(power / (np.square(part).sum() + 1e-12))
    foreign = np.square(np.maximum(there - 2 * gain * part, 0)).sum() / power
    return _Match(float(correlations[best]), (best - steps.start) * _STEP_S, decibels(foreign))


def _beep(magnitudes: Block) -> Measurement:
    powers = np.square(magnitudes).sum(axis=0)
    peak = int(powers.argmax())
    share = float(powers[max(0, peak - 2) : peak + 3].sum() / (powers.sum() + 1e-9))
    evidence = (
        f"{share:.0%} of the power there lies in one tone (wanted: {_LEAST_SHARE_OF_A_TONE:.0%})"
    )
    return Measurement(share >= _LEAST_SHARE_OF_A_TONE, evidence)
