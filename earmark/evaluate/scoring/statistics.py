"""Confidence intervals for scores whose items are not independent."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_UPPER_QUANTILE = 0.975
# Tuned by simulation. Without it, the interval for 30 groups that score near 90 % contains the true
# value only 92 % of the time.
_UNSEEN_GROUPS = 0.25


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class ClusteredMean(NamedTuple):
    mean: float
    #: The variance of the mean. It is zero if there is one group, or if all groups agree.
    variance: float
    degrees_of_freedom: float
    #: The number of equal groups that would carry as much information.
    effective_groups: float
    #: The number of equal groups that effectively contribute to the variance.
    informative_groups: float = 0


def clustered_mean(
    values: Sequence[float], groups: Sequence[str], weights: Sequence[float] | None = None
) -> ClusteredMean:
    """A weighted mean with its cluster-robust variance, corrected for large groups (CR2)."""
    shares = np.ones(len(values)) if weights is None else np.array(weights, dtype=float)
    mean = math.fsum(shares * values) / math.fsum(shares)
    shares /= shares.sum()
    _, group_of = np.unique(groups, return_inverse=True)
    group_shares = np.bincount(group_of, shares)
    effective_groups = 1 / float(np.sum(group_shares**2))
    if len(group_shares) < 2:
        return ClusteredMean(mean, 0, 1, 1)
    residuals = np.bincount(group_of, shares * (np.asarray(values) - mean))
    terms, degrees_of_freedom = residuals**2 / (1 - group_shares), max(effective_groups - 1, 1)
    if (variance := float(terms.sum())) <= 1e-20:
        return ClusteredMean(mean, 0, degrees_of_freedom, effective_groups)
    informative_groups = variance**2 / float(np.sum(terms**2))
    return ClusteredMean(mean, variance, degrees_of_freedom, effective_groups, informative_groups)


def estimate_mean(
    values: Sequence[float], groups: Sequence[str], weights: Sequence[float] | None = None
) -> Estimate:
    """The mean of values of any sign, such as differences, with a 95 % interval by Student's t.

    One group says nothing about other groups, so its interval is the whole range of the values.
    If all groups agree, the interval allows for the largest share of groups that could disagree
    without being in the sample (Clopper and Pearson's bound for no events).
    """
    mean, variance, degrees_of_freedom, effective_groups, _ = clustered_mean(
        values, groups, weights
    )
    if not variance:
        widest = max(1, *map(abs, values))
        unseen = 1 - (1 - _UPPER_QUANTILE) ** (1 / effective_groups) if len(set(groups)) > 1 else 1
        return Estimate(mean, mean - unseen * (widest + mean), mean + unseen * (widest - mean))
    from scipy import special

    margin = float(special.stdtrit(degrees_of_freedom, _UPPER_QUANTILE) * math.sqrt(variance))
    return Estimate(mean, mean - margin, mean + margin)


def estimate_difference(
    differences: Sequence[float], groups: Sequence[str], weights: Sequence[float] | None = None
) -> Estimate:
    """The mean difference of paired scores.

    The interval is cut to the possible range, which it could exceed if there are few groups.
    """
    mean, low, high = estimate_mean(differences, groups, weights)
    widest = max(1, *map(abs, differences))
    return Estimate(mean, max(low, -widest), min(high, widest))


def estimate_fraction(
    values: Sequence[float], groups: Sequence[str], weights: Sequence[float] | None = None
) -> Estimate:
    """The mean of scores from 0 to 1, with a 95 % interval clustered by group.

    It is Wilson's interval at the effective sample size, so it stays accurate near 0 and 1.
    """
    if not all(0 <= value <= 1 for value in values):  # an official scorer may go below zero
        return estimate_mean(values, groups, weights)
    mean, variance, degrees_of_freedom, effective_groups, informative = clustered_mean(
        values, groups, weights
    )
    from scipy import special

    z = special.ndtri(_UPPER_QUANTILE)
    t = special.stdtrit(degrees_of_freedom, _UPPER_QUANTILE)
    size = effective_groups
    if variance:
        # The interval is never narrower than if every item were independent, and never wider than
        # if each group were a single item.
        independent = clustered_mean(values, list(map(str, range(len(values)))), weights).variance
        variance, widest = max(variance, independent), mean * (1 - mean) / effective_groups
        # Near 0 or 1 the rare group that fails as a whole is often not in the sample at all.
        variance += max(widest - variance, 0) * _UNSEEN_GROUPS / (informative + _UNSEEN_GROUPS)
        size = max(size, mean * (1 - mean) / variance * (z / t) ** 2)
    centre = (mean + z**2 / (2 * size)) / (1 + z**2 / size)
    margin = z * math.sqrt(mean * (1 - mean) / size + z**2 / (4 * size**2)) / (1 + z**2 / size)
    low, high = max(0.0, float(centre - margin)), min(1.0, float(centre + margin))
    return Estimate(mean, min(low, mean), max(high, mean))
