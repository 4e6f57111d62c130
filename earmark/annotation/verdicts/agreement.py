"""Agreement between annotators, corrected for the agreement that is expected by chance."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Return Krippendorff's nominal alpha. Each unit may have any number of values.

    The result is None if alpha is undefined: no unit has two values, or all values are equal. The
    `krippendorff` package gives the same result, but its GPL licence does not suit Earmark's.
    """
    totals: Counter[Hashable] = Counter()
    observed = 0.0
    for values in units:
        if len(values) > 1:
            totals.update(values)
            observed += _unequal_pairs(Counter(values)) / (len(values) - 1)
    if len(totals) < 2:
        return None
    return 1 - observed * (totals.total() - 1) / _unequal_pairs(totals)


def _unequal_pairs(counts: Counter[Hashable]) -> int:
    return counts.total() ** 2 - sum(count**2 for count in counts.values())
