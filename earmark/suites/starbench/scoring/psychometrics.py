"""Fitting a psychometric function: how the share of right answers grows with the stimulus."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

CRITERION = 0.75

# A model that cannot hear may deny the sound, pick any option, or pick one of two.
_FLOORS = (0.02, 0.25, 0.5)
# A model that can hear still makes occasional mistakes.
_CEILINGS = (0.98, 0.9, 0.8)
#: A 95 % interval holds the curves whose log-likelihood is at most this far below the best one's.
_LIKELIHOOD_DROP = 1.92


class Curve(NamedTuple):
    """A logistic function that rises from `floor` to `ceiling`."""

    midpoint: float
    width: float
    floor: float
    ceiling: float

    def at(self, stimulus: ArrayLike) -> NDArray[Any]:
        return _logistic(stimulus, *self)

    @property
    def threshold(self) -> float:
        """The stimulus at which the curve reaches the criterion."""
        return float(_threshold(*self))


class Fit(NamedTuple):
    curve: Curve
    #: The 95 % interval of the threshold, from the profile likelihood.
    low: float
    high: float

    @property
    def threshold(self) -> float:
        return self.curve.threshold


def fit_curve(stimuli: Sequence[float], scores: Sequence[float]) -> Fit:
    """Find the most likely curve by grid search, because all-or-none data has no finite optimum.

    Each score counts as one independent observation.
    """
    values, index = np.unique(stimuli, return_inverse=True)
    right, asked = np.bincount(index, scores), np.bincount(index)
    span = float(np.ptp(values)) or 1.0
    midpoints = np.linspace(values[0] - span / 2, values[-1] + span / 2, 201)
    grid = np.meshgrid(midpoints, span * np.geomspace(0.01, 0.3, 10), _FLOORS, _CEILINGS)
    candidates = [axis.reshape(-1, 1) for axis in grid]
    shares = _logistic(values, *candidates)
    likelihoods = (right * np.log(shares) + (asked - right) * np.log1p(-shares)).sum(axis=1)
    plausible = _threshold(*candidates)[likelihoods >= likelihoods.max() - _LIKELIHOOD_DROP]
    best = Curve(*(float(axis[likelihoods.argmax(), 0]) for axis in candidates))
    return Fit(best, float(plausible.min()), float(plausible.max()))


def _threshold(midpoint: Any, width: Any, floor: Any, ceiling: Any) -> Any:
    return midpoint + width * np.log((CRITERION - floor) / (ceiling - CRITERION))


def _logistic(
    stimulus: ArrayLike, midpoint: Any, width: Any, floor: Any, ceiling: Any
) -> NDArray[Any]:
    rise = (1 + np.tanh((np.asarray(stimulus) - midpoint) / (2 * width))) / 2
    shares: NDArray[Any] = floor + (ceiling - floor) * rise
    return shares
