"""Balancing the classes of planned items."""

import math
from collections.abc import Collection
from statistics import median_low
from typing import Literal

Balance = Literal["exact", "loose", "none"]

_LOOSE_RATIO = 1.5


def largest_class(sizes: Collection[int], balance: Balance) -> int:
    """How many items a class may have. `loose` does not let one rare class shrink all others."""
    if balance == "none" or not sizes:
        return max(sizes, default=0)
    return min(sizes) if balance == "exact" else math.ceil(_LOOSE_RATIO * median_low(sizes))
