"""Questions about the height of a sound. The ears are matched against KEMAR's responses."""

import re
from collections.abc import Sequence
from itertools import product

from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.witness.ears import elevations_deg
from earmark.suites.starbench.witness.hearing import SAME, concluded, options_saying

# KEMAR was measured every 10° of elevation, so a source may be up to half of that from its match.
_HALF_STEP_DEG = 5


def hear_height(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing:
    if len(sounds) > 2 or not (stated := re.search(r"(\d+(?:\.\d+)?) ?°", question)):
        return Hearing("the question does not say which angle separates its options")
    border_deg, fits = float(stated[1]), list(map(elevations_deg, sounds))
    if not all(fits):
        return Hearing("no direction of the KEMAR head fits the two ears")
    if any(each[-1] - each[0] > 4 * _HALF_STEP_DEG for each in fits):
        return Hearing("on the midline both ears hear alike, so height cannot be measured")

    def verdict(first_deg: float, second_deg: float | None = None) -> str:
        if second_deg is None:
            return (
                "level" if abs(first_deg) <= border_deg else "above" if first_deg > 0 else "below"
            )
        if abs(first_deg - second_deg) < border_deg:
            return SAME
        return "1|first" if first_deg > second_deg else "2|second"

    matched = [each[len(each) // 2] for each in fits]
    evidence = f"the ears fit an elevation of {' and then '.join(f'{each}°' for each in matched)}"
    hearing = concluded(evidence, verdict(*matched), choices)
    allowed = {verdict(*heights) for heights in product(*map(_possible_heights_deg, fits))}
    possible = options_saying("|".join(sorted(allowed)), choices)
    return Hearing(hearing.evidence, hearing.choice, possible if hearing.choice else ())


def _possible_heights_deg(fits: Sequence[int]) -> range:
    return range(fits[0] - _HALF_STEP_DEG, fits[-1] + _HALF_STEP_DEG + 1)
