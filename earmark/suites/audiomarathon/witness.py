"""Measuring the answers of `needle`, `count` and `order` from the samples.

Signal processing cannot recognise a label. So each item has its pieces of evidence as references,
and the witness searches the long clip for them. It is not told where they were placed.
"""

import re
from collections.abc import Sequence

import numpy as np

from earmark.benchmark.item import Item
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.suites.audiomarathon.details import EVIDENCE, PlantedDetails

#: The start and end of a stretch of the clip, in seconds.
_Stretch = tuple[float, float]

_NO_OPTION = ("none of the options",)
_SILENT_PEAK = 3e-4  # -70 dBFS
_MOST_MISFIT = 0.001  # of the energy of the evidence
_SLACK_S = 0.01


def _covers(item: Item) -> bool:
    return bool(item.choices and PlantedDetails.of(item).asked)


def _references(item: Item) -> list[str]:
    names = (name for name in item.references or () if name.startswith(EVIDENCE))
    return sorted(names, key=lambda name: int(name.removeprefix(EVIDENCE)))


def _measure(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    """The first sound is the clip. The others are the evidence, in the order of their labels."""
    if not (kind := re.search(r"When is it heard|How many separate|In what order", question)):
        return None
    if len(sounds) < 2:
        return Hearing("a label cannot be recognised without an example of its sound")
    clip, *evidence = sounds
    if any(np.abs(each.samples).max() < _SILENT_PEAK for each in evidence):
        return Hearing("a piece of the evidence is silent", possible=_NO_OPTION)
    found = [_occurrences(each, clip) for each in evidence]
    if not all(found):
        return Hearing("a piece of the evidence is not in the clip", possible=_NO_OPTION)
    stretches = _merged([stretch for each in found for stretch in each])
    if kind[0].startswith("When"):
        fitting = [choice for choice in choices if _lies_within(stretches, choice)]
    elif kind[0].startswith("How"):
        fitting = [choice for choice in choices if choice.split()[:1] == [str(len(stretches))]]
    else:
        names = question.partition(': "')[2].rpartition('". ')[0].split('", "')
        if len(names) != len(found):
            return Hearing("the question does not name one sound for each piece of evidence")
        order = ", then ".join(name for _, name in sorted(zip(found, names, strict=True)))
        fitting = [choice for choice in choices if choice == order]
    times = ", ".join(f"{start_s:.1f}-{end_s:.1f} s" for start_s, end_s in stretches)
    return Hearing(
        f"the evidence is heard at {times}", next(iter(fitting), None), tuple(fitting) or _NO_OPTION
    )


def _occurrences(evidence: Sound, clip: Sound) -> list[_Stretch]:
    """Every stretch of the clip that has the samples of the evidence."""
    from scipy import signal

    part, whole = (each.samples.mean(axis=1, dtype=np.float64) for each in (evidence, clip))
    if evidence.rate_hz != clip.rate_hz or len(part) > len(whole):
        return []
    energies, own = np.cumsum(np.pad(whole**2, (1, 0))), (part**2).sum()
    overlaps = signal.oaconvolve(whole, part[::-1], "valid")
    misfits = energies[len(part) :] - energies[: -len(part)] - 2 * overlaps + own
    starts_s = np.flatnonzero(misfits <= _MOST_MISFIT * own) / clip.rate_hz
    return _merged([(start_s, start_s + len(part) / clip.rate_hz) for start_s in starts_s.tolist()])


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
    if len(edges_s := list(map(float, re.findall(r"\d+(?:\.\d+)?", option)))) != 2:
        return False
    return edges_s[0] - _SLACK_S <= stretches[0][0] and stretches[-1][1] <= edges_s[1] + _SLACK_S


WITNESS = Witness(covers=_covers, measure=_measure, references=_references)
