"""One metric for several rows on the same items: their values, and their paired differences."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean, stdev
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.evaluate.comparing.significance import paired_p_value
from earmark.evaluate.scoring.formulas import Floats, Formula, MarkedItem
from earmark.evaluate.scoring.metrics import Metric, Slice
from earmark.evaluate.scoring.results import AnyScorer
from earmark.evaluate.scoring.statistics import Estimate, estimate_difference, estimate_fraction

#: An item's influence on a metric is measured by adding this much of the item.
_NUDGE = 1e-4

_Flags: TypeAlias = NDArray[np.bool_] | np.bool_


class PairedFigures:
    def __init__(
        self,
        formula: Formula,
        scorer: AnyScorer,
        samples: Mapping[str, Sequence[Sequence[MarkedItem]]],
        groups: Sequence[str],
    ) -> None:
        """`samples` has each row's samples, which all list the items in the order of `groups`."""
        self._scorer, self._groups = scorer, np.array(groups)
        every = [item for of_row in samples.values() for sample in of_row for item in sample]
        counts, self._value_of, weights = formula(every, scorer)
        self._weights = weights.reshape(-1, len(groups)).max(axis=0)
        tables = iter(counts.reshape(-1, len(groups), counts.shape[1]))
        self._tables = {row: [next(tables) for _ in each] for row, each in samples.items()}

    def counts_anything(self, row: str) -> bool:
        return bool(self._mean_counts[row].any())

    def item_count(self, *rows: str) -> int:
        """How many items count for at least one of the rows."""
        return int(np.any([self._mean_counts[row].any(axis=1) for row in rows], axis=0).sum())

    def value(self, row: str) -> float:
        return fmean(self._sample_values(row))

    def item_values(self, row: str) -> list[float | None]:
        """The metric on each item alone."""
        counts = self._mean_counts[row]
        values = zip(self._value_of(counts), map(np.any, counts), strict=True)
        return [float(value) if is_counted else None for value, is_counted in values]

    def metric(self, row: str, name: str, slice_: Slice, is_fraction: bool) -> Metric | None:
        """Its interval comes from each item's influence, which for a mean is the item's score."""
        if not (is_counted := self._mean_counts[row].any(axis=1)).any():
            return None
        counts, values = self._mean_counts[row][is_counted], self._sample_values(row)
        totals = counts.sum(axis=0, keepdims=True)
        pooled = self._value_of(totals)
        influences = (self._value_of(totals + _NUDGE * counts) - pooled) / _NUDGE
        shares, groups = self._shares_and_groups(is_counted)
        scores = np.round(pooled + influences / shares, 6)
        mean, low, high = estimate_fraction(scores.tolist(), groups, shares.tolist())
        value = fmean(values)
        low, high = low + value - mean, high + value - mean
        return Metric(
            name=name,
            scorer=self._scorer,
            slice=dict(slice_),
            value=value,
            low=min(low if counts.min() < 0 else max(low, 0), value),
            high=max(min(high, 1) if is_fraction else high, value),
            n=len(counts),
            samples=values if len(values) > 1 else None,
            spread=stdev(values) if len(values) > 1 else None,
        )

    def difference(self, first: str, second: str, is_fraction: bool) -> Estimate:
        parts, is_counted = self._swaps(first, second)
        shares, groups = self._shares_and_groups(is_counted)
        mean, low, high = estimate_difference((parts / shares).tolist(), groups, shares.tolist())
        value = self.value(first) - self.value(second)
        low, high = low + value - mean, high + value - mean
        if is_fraction:
            low, high = max(low, -1), min(high, 1)
        return Estimate(value, min(low, value), max(high, value))

    def p_value(self, first: str, second: str) -> float:
        parts, is_counted = self._swaps(first, second)
        return paired_p_value((parts * len(parts)).tolist(), self._groups[is_counted].tolist())

    def _shares_and_groups(self, is_counted: _Flags) -> tuple[Floats, list[str]]:
        weights = self._weights[is_counted]
        return weights / weights.sum(), self._groups[is_counted].tolist()

    def _swaps(self, first: str, second: str) -> tuple[Floats, _Flags]:
        """The part in the difference of each item that counts, and which items those are.

        That part is what the difference would lose if the rows swapped their replies to the item.
        For a plain mean, it is the difference between their scores, over the number of items.
        """
        ours, theirs = self._mean_counts[first], self._mean_counts[second]
        is_counted = np.any(np.hstack([ours, theirs]), axis=1)
        moved = (theirs - ours)[is_counted]
        our_totals, their_totals = (each.sum(axis=0, keepdims=True) for each in (ours, theirs))
        before = self._value_of(our_totals) - self._value_of(their_totals)
        after = self._value_of(our_totals + moved) - self._value_of(their_totals - moved)
        return np.where(moved.any(axis=1), (before - after) / 2, 0), is_counted

    def _sample_values(self, row: str) -> list[float]:
        totals = np.array([table.sum(axis=0) for table in self._tables[row]])
        return [float(value) for value in self._value_of(totals)]

    @cached_property
    def _mean_counts(self) -> dict[str, Floats]:
        return {
            row: np.mean(tables, axis=0) if tables[1:] else tables[0]
            for row, tables in self._tables.items()
        }
