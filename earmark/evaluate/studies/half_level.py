"""The level of a condition at which a model has lost half of its margin over chance.

At each tested level we know, with an interval, how far the score is above the middle between the
originals' score and chance. The half level is where that distance crosses 0. Its interval holds
the levels at which the distance could be 0.
"""

import math
from collections.abc import Mapping, Sequence

from earmark.benchmark.variants import Condition
from earmark.evaluate.scoring.statistics import Estimate

_LOST = "Half of the margin over chance is"
_UNCERTAIN = (
    "These items cannot place the loss of half of the margin over chance within the tested "
    "levels. Ask more items, or add levels."
)


def half_level(
    condition: Condition, margins: Mapping[float, Estimate]
) -> tuple[Estimate | None, str]:
    """The level, and a sentence about it. `margins` goes from the mildest level to the hardest."""
    lost = [level for level, margin in margins.items() if margin.high < 0]
    if all(margin.low > 0 for margin in margins.values()):
        return None, "No tested level loses half of the margin over chance."
    if not lost:
        return None, _UNCERTAIN
    if condition.harder is None:
        return None, f"{_LOST} lost at {', '.join(map(condition.shown, lost))}."
    levels = list(margins)
    if condition.harder == "farther from 0":  # amplifying and attenuating are two ways down
        levels = [level for level in levels if level * lost[0] >= 0]
    if lost[0] == levels[0]:
        return None, f"{_LOST} already lost at {condition.shown(lost[0])}. Try milder levels."
    if margins[levels[0]].low <= 0:
        return None, _UNCERTAIN
    curves = zip(*(margins[level] for level in levels), strict=True)
    level, *ends = (_crossing(levels, each, condition.is_logarithmic) for each in curves)
    half = Estimate(level, min(ends), max(ends))
    value, low, high = (float(f"{each:.3g}") for each in half)
    interval = f"95 % interval {low:g} to {condition.shown(high)}"
    return half, f"{_LOST} lost at about {condition.shown(value)} ({interval})."


def _crossing(levels: Sequence[float], heights: Sequence[float], is_logarithmic: bool) -> float:
    """Where a curve that starts above 0 first reaches it."""
    after = next(index for index, height in enumerate(heights) if height <= 0)
    milder, harder = levels[after - 1], levels[after]
    share = heights[after - 1] / (heights[after - 1] - heights[after])
    if is_logarithmic:
        return milder * math.pow(harder / milder, share)
    return milder + share * (harder - milder)
