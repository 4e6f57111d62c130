"""Whether a recording changes over time. Stationary or looping sound has no order to recover."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SLOW_S = 1.0
_FAST_S = 0.06
#: A repetition counts if it reaches across this share of the recording, and so from part to part.
_LAG_SHARES = (1 / 5, 2 / 3)
#: A rhythm that rises or falls by more than this over the recording still has an order, as
#: footsteps that come nearer have.
_MOST_DRIFT_DB = 6
_MOST_STEPS = 3000


def change_db(power: NDArray[Any], floor: float, step_s: float) -> float:
    """The standard deviation of the level from second to second, averaged over the bands.

    `power` has the shape (steps, bands), and anything below `floor` counts as silence.
    """
    return float(_levels_db(power, floor, round(_SLOW_S / step_s)).std(axis=0).mean())


def repetition(power: NDArray[Any], floor: float, step_s: float) -> float:
    """From 0 to 1: how much better the sound matches itself after some lag than after shorter ones.

    An exact loop gives 1.
    """
    stride = -(-len(power) // _MOST_STEPS)  # the work grows with the square of the length
    levels_db = _levels_db(power, floor, stride * round(_FAST_S / step_s))[::stride]
    shortest, longest = (int(share * len(levels_db)) for share in _LAG_SHARES)
    mismatches_db, best = np.zeros(longest), 0.0
    for lag in range(1, longest):
        differences_db = levels_db[lag:] - levels_db[:-lag]
        mismatches_db[lag] = np.abs(differences_db).mean()
        drift_db = np.abs(differences_db.mean(axis=0)).mean() * len(levels_db) / lag
        if lag >= shortest and drift_db <= _MOST_DRIFT_DB:
            usual_db = np.median(mismatches_db[lag // 2 : lag])
            best = max(best, 1 - mismatches_db[lag] / usual_db if usual_db else 0)
    return float(best)


def _levels_db(power: NDArray[Any], floor: float, steps: int) -> NDArray[Any]:
    windows = np.lib.stride_tricks.sliding_window_view(power, min(steps, len(power) // 3 or 1), 0)
    levels_db: NDArray[Any] = 10 * np.log10(windows.mean(axis=2) + floor)
    return levels_db
