"""Metrics as functions of sums over the items, so that they can be computed again from a run.

In this form, a comparison can compute a metric on the items that runs share, and can see how it
would change if two runs swapped their replies to one item.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.evaluate.scoring.results import AnyScorer
from earmark.language.word_accuracy import WordErrors

Floats: TypeAlias = NDArray[np.float64]


class Mark(NamedTuple):
    """How one request fared under one scorer."""

    #: None if the scorer drops the reply.
    score: float | None
    choices: Sequence[str] = ()
    answer: str | None = None
    chosen: str | None = None
    #: Its further scores and those of the user's own metrics, by name.
    others: Mapping[str, float] = MappingProxyType({})
    word_errors: WordErrors | None = None


class MarkedItem(NamedTuple):
    """One item in one sample of a run."""

    task: str
    #: The metric that is the mean of its marks' scores, such as "accuracy" or "iou".
    measure: str
    marks: Sequence[Mark]


class Tally(NamedTuple):
    #: A row for each item. It is all zeros if the metric leaves the item out.
    counts: Floats
    #: Gives the metric for each row of column totals.
    value_of: Callable[[Floats], Floats]
    #: How much each item weighs in it, on any scale.
    weights: Floats


Formula: TypeAlias = Callable[[Sequence[MarkedItem], AnyScorer], Tally]


def ratio(parts: Iterable[tuple[float, float]]) -> Tally:
    """The sum of the first numbers over the sum of the second ones, or 0 if there is nothing."""

    def value_of(totals: Floats) -> Floats:
        return totals[:, 0] / np.where(totals[:, 1] > 0, totals[:, 1], np.inf)

    counts = np.array(list(parts), dtype=float).reshape(-1, 2)
    return Tally(counts, value_of, np.maximum(counts[:, 1], 1))


def item_mean(score_of: Callable[[MarkedItem, Mark], float | None]) -> Formula:
    """The mean in which each item counts once. A score of None is left out."""

    def part(item: MarkedItem) -> tuple[float, float]:
        scores = [score for mark in item.marks if (score := score_of(item, mark)) is not None]
        return (fmean(scores), 1) if scores else (0, 0)

    return lambda items, _: ratio(map(part, items))


def over_tasks(
    items: Sequence[MarkedItem],
    tally_of: Callable[[Sequence[MarkedItem]], Tally],
    shares_of: Callable[[Collection[str]], Mapping[str, float]],
) -> Tally:
    """A weighted mean of the tasks' values. A task that is given no share is left out."""
    places = defaultdict(list)
    for place, item in enumerate(items):
        places[item.task].append(place)
    if not (shares := shares_of(places.keys())):
        return ratio((0, 0) for _ in items)
    tallies = {task: tally_of([items[place] for place in places[task]]) for task in shares}
    ends = list(accumulate((tally.counts.shape[1] for tally in tallies.values()), initial=0))
    columns = {task: slice(*span) for task, span in zip(shares, pairwise(ends), strict=True)}
    counts, weights = np.zeros((len(items), ends[-1])), np.ones(len(items))
    for task, tally in tallies.items():
        counts[places[task], columns[task]] = tally.counts
        weights[places[task]] = shares[task] * tally.weights / tally.weights.sum()

    def value_of(totals: Floats) -> Floats:
        values = [tallies[task].value_of(totals[:, columns[task]]) for task in shares]
        return np.asarray(np.average(values, axis=0, weights=list(shares.values())))

    return Tally(counts, value_of, weights)


def shared_formula(name: str | None) -> Formula:
    """The formula of a metric that no suite defines. None stands for each item's own score."""
    if name == "wer":
        return lambda items, _: ratio(
            (item.marks and item.marks[0].word_errors) or (0, 0) for item in items
        )
    return item_mean(
        lambda item, mark: (
            mark.score if name in (None, item.measure) else mark.others.get(name or "")
        )
    )
