"""Measuring the answers of `needle`, `count` and `order` from the samples.

Signal processing cannot recognise a label. So each item has its pieces of evidence as references,
and the witness searches the long clip for them. It is not told where they were placed.
"""

import math
import re
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from earmark.benchmark.item import Item
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.suites.audiomarathon.details import EVIDENCE, PlantedDetails

#: The start and end of a stretch of the clip, in seconds.
_Stretch = tuple[float, float]

_NO_OPTION = ("none of the options",)
_SILENT_PEAK = 3e-4  # -70 dBFS
#: The evidence is where the clip correlates this well with it, and nearly as well as anywhere.
_LEAST_LIKENESS, _SHARE_OF_THE_BEST = 0.4, 0.95
_FILTER_FRAMES = 64
_SLACK_S = 0.01


def _covers(item: Item) -> bool:
    return bool(item.choices and PlantedDetails.of(item).asked)


def _references(item: Item) -> list[str]:
    names = (name for name in item.references or () if name.startswith(EVIDENCE))
    return sorted(names, key=lambda name: int(name.removeprefix(EVIDENCE)))


def _measure(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    """The first sound is the clip. The others are the evidence, in the order of their names.

    The question may be in any language, so the form of the options says which task it is.
    """
    evidence_frames = sum(len(each.samples) for each in sounds[1:])
    is_planted = bool(evidence_frames) and len(sounds[0].samples) > 2 * evidence_frames
    if not (is_planted and (kind := _kind_of(choices, len(sounds) - 1))):
        return None
    clip, *evidence = sounds
    if any(np.abs(each.samples).max() < _SILENT_PEAK for each in evidence):
        return Hearing("a piece of the evidence is silent", possible=_NO_OPTION)
    if any(len(each.samples) < _FILTER_FRAMES for each in evidence):
        return None
    found = [_occurrences(each, clip) for each in evidence]
    if not all(found):
        return Hearing("a piece of the evidence is not in the clip", possible=_NO_OPTION)
    stretches = _merged([stretch for each in found for stretch in each])
    if kind == "needle":
        fitting = [choice for choice in choices if _lies_within(stretches, choice)]
    elif kind == "count":
        fitting = [choice for choice in choices if _numbers_in(choice) == [len(stretches)]]
    else:
        played = tuple(sorted(range(len(found)), key=found.__getitem__))
        orders = zip(permutations(range(len(found))), sorted(choices), strict=True)
        fitting = [choice for order, choice in orders if order == played]
    times = ", ".join(f"{start_s:.1f}-{end_s:.1f} s" for start_s, end_s in stretches)
    return Hearing(
        f"the evidence is heard at {times}", next(iter(fitting), None), tuple(fitting) or _NO_OPTION
    )


def _kind_of(choices: Sequence[str], pieces: int) -> str | None:
    are_orders = len({"".join(sorted(choice)) for choice in choices}) == 1
    if are_orders and len(choices) == math.factorial(pieces) > 1:
        return "order"
    counts = {len(_numbers_in(choice)) for choice in choices}
    return "count" if counts == {1} else "needle" if counts == {2} and pieces == 1 else None


def _numbers_in(option: str) -> list[float]:
    return list(map(float, re.findall(r"\d+(?:\.\d+)?", option)))


def _occurrences(evidence: Sound, clip: Sound) -> list[_Stretch]:
    """Every stretch of the clip in which the evidence is heard, whatever else sounds there."""
    from scipy import signal

    part, whole = (each.samples.mean(axis=1, dtype=np.float32) for each in (evidence, clip))
    if evidence.rate_hz != clip.rate_hz or len(part) > len(whole):
        return []
    # The filter flattens the spectrum, and turns down the bands in which other sounds are stronger.
    own, usual = (
        signal.welch(each, nperseg=_FILTER_FRAMES, noverlap=0)[1] for each in (part, whole)
    )
    gains = np.sqrt(own) / (own + usual + 1e-6 * own.max())
    taps = np.fft.fftshift(np.fft.irfft(gains / gains.max())) * signal.get_window(
        "hann", _FILTER_FRAMES
    )
    part, whole = (
        signal.oaconvolve(each, taps.astype(np.float32), "same") for each in (part, whole)
    )
    energies, energy = np.cumsum(np.pad(whole, (1, 0)) ** 2, dtype=np.float64), (part**2).sum()
    overlaps = signal.oaconvolve(whole, part[::-1], "valid")
    around = energies[len(part) :] - energies[: -len(part)]
    likeness = overlaps / np.sqrt(np.maximum(around, energy / 4) * energy)
    least = max(_LEAST_LIKENESS, _SHARE_OF_THE_BEST * likeness.max())
    starts, _ = signal.find_peaks(np.pad(likeness, 1), height=least, distance=len(part))
    return [((n - 1) / clip.rate_hz, (n - 1 + len(part)) / clip.rate_hz) for n in starts.tolist()]


def _merged(stretches: Sequence[_Stretch]) -> list[_Stretch]:
    """Stretches that overlap or touch are heard as one."""
    merged: list[_Stretch] = []
    for start_s, end_s in sorted(stretches):
        if merged and start_s <= merged[-1][1] + _SLACK_S:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end_s))
        else:
            merged.append((start_s, end_s))
    return merged


def _lies_within(stretches: Sequence[_Stretch], option: str) -> bool:
    edges_s = _numbers_in(option)
    return edges_s[0] - _SLACK_S <= stretches[0][0] and stretches[-1][1] <= edges_s[1] + _SLACK_S


WITNESS = Witness(covers=_covers, measure=_measure, references=_references)
