"""A run's scores by task, category and the like, and which of these tables say the most."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from earmark.benchmark.stored.header import PARENT_TAG
from earmark.benchmark.variants import CONDITIONS
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.studies.degradation import ORIGINAL

_MOST_MAIN_BREAKDOWNS = 2
_MOST_ROWS_OF_A_MAIN_BREAKDOWN = 12


@dataclass(frozen=True)
class Breakdown:
    tags: tuple[str, ...]
    #: For each value of the tags, its metrics.
    rows: dict[str, list[Metric]]

    @property
    def title(self) -> str:
        return " and ".join(self.tags).replace("_", " ")


def breakdowns(metrics: Iterable[Metric]) -> list[Breakdown]:
    """A table of one row would only repeat the overall score, so it is left out."""
    rows: dict[tuple[str, ...], dict[str, list[Metric]]] = defaultdict(lambda: defaultdict(list))
    for metric in metrics:
        if metric.slice and list(metric.slice) != ["control"]:
            rows[tuple(metric.slice)][", ".join(map(str, metric.slice.values()))].append(metric)
    return [Breakdown(tags, dict(found)) for tags, found in rows.items() if len(found) > 1]


def main_breakdowns(found: Sequence[Breakdown]) -> list[Breakdown]:
    """By condition, parent or task if it has them, or else the shortest, categories first."""
    if varied := [each for each in found if each.tags[0] in CONDITIONS and ORIGINAL in each.rows]:
        return varied
    for tags in ((PARENT_TAG,), ("task",)):
        if chosen := [each for each in found if each.tags == tags]:
            return chosen
    short = [
        each
        for each in found
        if len(each.tags) == 1 and len(each.rows) <= _MOST_ROWS_OF_A_MAIN_BREAKDOWN
    ]
    short.sort(key=lambda each: (each.tags != ("category",), len(each.rows)))
    return short[:_MOST_MAIN_BREAKDOWNS]


def shown_alike(first: Metric, second: Metric) -> bool:
    """Whether the two would be printed as the same figure, for the same number of items."""
    return (first.shown(first.value), first.n) == (second.shown(second.value), second.n)
