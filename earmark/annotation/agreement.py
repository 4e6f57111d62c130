"""How far annotators agree, beyond chance."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """Nominal alpha of the values given to each unit, however many each has.

    None where it is undefined: no unit has two values, or only one value was ever given.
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
