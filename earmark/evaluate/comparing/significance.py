"""Paired tests between runs, and the correction for multiple comparisons."""

from collections.abc import Sequence

import numpy as np

_MOST_GROUPS_ENUMERATED = 16
_MOST_GROUPS_RESAMPLED = 200
_RESAMPLES = 50_000


def paired_p_value(differences: Sequence[float], groups: Sequence[str]) -> float:
    """The two-sided p-value for "the runs are equally good", from sign flips of whole groups.

    With right-or-wrong scores and one item per group, this is McNemar's exact test.
    """
    from scipy import special

    sums = np.bincount(np.unique(groups, return_inverse=True)[1], differences)
    sums = sums[np.abs(sums) > 1e-12]
    count, observed = len(sums), abs(sums.sum())
    if not count:
        return 1.0
    if np.allclose(np.abs(sums), abs(sums[0])):
        fewer = min(np.count_nonzero(sums > 0), np.count_nonzero(sums < 0))
        return min(1.0, 2 * float(special.bdtr(fewer, count, 0.5)))
    if count > _MOST_GROUPS_RESAMPLED:
        return 2 * float(special.ndtr(-observed / np.sqrt(np.sum(sums**2))))
    if count <= _MOST_GROUPS_ENUMERATED:
        flips = np.arange(2**count)[:, np.newaxis] >> np.arange(count) & 1
    else:
        flips = np.random.RandomState(0).randint(0, 2, (_RESAMPLES, count), np.int8)
        flips[0] = 0  # the observed signs count too, so p is never 0
    return float(np.mean(np.abs((1 - 2 * flips) @ sums) >= observed - 1e-9))


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values.

    Rejecting those below 0.05 keeps the probability of any false positive, over all the tests,
    under 5 %.
    """
    order = np.argsort(p_values)
    stepped = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return [float(value) for value in adjusted]
