"""`scores.json`, and the means and slices that fill it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Self, get_args

from earmark.benchmark.item import Tag
from earmark.benchmark.variants import ORIGINAL_TAG, variation_of
from earmark.core.errors import InputError
from earmark.core.records import Record, added_field
from earmark.core.text import natural_order
from earmark.evaluate.scoring.results import AnyScorer, Outcome, Result, Scorer
from earmark.evaluate.scoring.statistics import estimate_fraction
from earmark.evaluate.scoring.usage import Usage
from earmark.report.blocks import Score, shown_figure

if TYPE_CHECKING:
    import pandas as pd

Slice = Mapping[str, Tag]

_MOST_VALUES_OF_A_SLICING_TAG = 30
_LONGEST_VALUE_OF_A_SLICING_TAG = 200


class Metric(Record):
    name: str
    scorer: AnyScorer
    slice: dict[str, Tag]
    value: float
    #: The ends of a 95 % interval, clustered by group.
    low: float
    high: float
    #: The number of items, no matter how often each was asked.
    n: int
    chance: float | None = None
    #: With `--samples`, the value in each sample, and their standard deviation.
    samples: tuple[float, ...] | None = added_field(None)
    spread: float | None = added_field(None)
    #: Only your own metric has one, if only "". The others are fractions.
    unit: str | None = added_field(None)

    @property
    def key(self) -> tuple[str, str, frozenset[tuple[str, Tag]]]:
        """What sets it apart from the run's other metrics."""
        return self.name, self.scorer, frozenset(self.slice.items())

    def as_score(self, stated_n: int | None = None) -> Score:
        """It names its number of items if that is not the one that is stated beside it."""
        count = None if stated_n in (None, self.n) else self.n
        return Score(self.value, self.low, self.high, self.chance, count, self.spread, self.unit)

    def shown(self, number: float) -> str:
        return shown_figure(number, self.unit)

    def moved_to(self, value: float) -> Self:
        """With that value, and with its interval moved as far."""
        low, high = (end + value - self.value for end in (self.low, self.high))
        low, high = max(low, min(self.low, 0)), min(high, 1) if self.high <= 1 else high
        return self.replace(value=value, low=min(low, value), high=max(high, value))


class Scores(Record):
    format_version: int = 1
    metrics: tuple[Metric, ...]
    outcomes: dict[Outcome, int]
    usage: Usage | None = added_field(None)

    @classmethod
    def of(cls, metrics: Iterable[Metric], results: Sequence[Result]) -> Self:
        counts = Counter(result.outcome for result in results)
        outcomes = {
            outcome: counts[outcome]
            for outcome in get_args(Outcome)
            if counts[outcome] or outcome != "answered"
        }
        return cls(metrics=tuple(metrics), outcomes=outcomes)

    @property
    def overall(self) -> list[Metric]:
        """The metrics over all items. The two scorers of each metric are next to each other."""
        overall = [metric for metric in self.metrics if not metric.slice]
        names = [metric.name for metric in overall]
        return sorted(overall, key=lambda metric: names.index(metric.name))

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each metric, scorer and slice. The overall rows have the slice "all"."""
        import pandas as pd

        def row(metric: Metric) -> dict[str, object]:
            named = ", ".join(f"{tag}={value}" for tag, value in metric.slice.items())
            return metric.model_dump() | {"slice": named or "all"}

        metrics = [*self.overall, *(metric for metric in self.metrics if metric.slice)]
        rows = list(map(row, metrics))
        return pd.DataFrame(rows, columns=None if rows else list(Metric.model_fields))

    def metric(self, name: str, scorer: AnyScorer = "strict", **slice_: Tag) -> Metric:
        """For example `scores.metric("accuracy", task="asc")`."""
        for metric in self.metrics:
            if (metric.name, metric.scorer, metric.slice) == (name, scorer, slice_):
                return metric
        raise InputError(f"This run has no {scorer} {name} for the slice {slice_}.")


def mean_metric(
    name: str,
    scorer: Scorer,
    slice_: Slice,
    scored: Sequence[tuple[Result, float]],
    *,
    weights: Sequence[float] | None = None,
    chance: float | None = None,
) -> Metric:
    """The mean of scores, each given with the result that it belongs to."""
    groups = [result.item.group for result, _ in scored]
    estimate = estimate_fraction([score for _, score in scored], groups, weights)
    items = len({result.item.id for result, _ in scored})
    return Metric(
        name=name, scorer=scorer, slice=dict(slice_), n=items, chance=chance, **estimate._asdict()
    )


def sliced_means(
    name: str,
    scorer: Scorer,
    results: Sequence[Result],
    score_of: Callable[[Result], float | None],
    tags: Iterable[str],
) -> Iterator[Metric]:
    """A mean overall, by task and by each tag. A score of None is left out of the mean."""
    for slice_, members in slices(results, tags):
        scored = [(result, score) for result in members if (score := score_of(result)) is not None]
        if scored:
            chance = chance_level([result for result, _ in scored]) if name == "accuracy" else None
            yield mean_metric(name, scorer, slice_, scored, chance=chance)


def word_error_rates(results: Sequence[Result], tags: Iterable[str]) -> Iterator[Metric]:
    """The errors of all transcripts over all their words. Insertions can take it above 1."""
    for slice_, members in slices(results, tags):
        counted = [(result, result.word_errors) for result in members if result.word_errors]
        if not (words := sum(each.words for _, each in counted)):
            continue
        # A reference without words adds errors, but nothing to the denominator.
        weights = [max(each.words, 1) for _, each in counted]
        scale = sum(weights) / words
        rates = [(result, scale * each.errors / max(each.words, 1)) for result, each in counted]
        metric = mean_metric("wer", "strict", slice_, rates, weights=weights)
        yield metric.replace(low=max(metric.low, 0.0))


def slices(results: Sequence[Result], tags: Iterable[str]) -> Iterator[tuple[Slice, list[Result]]]:
    yield {}, list(results)
    for tag in dict.fromkeys(["task", *tags]):
        members: dict[Tag, list[Result]] = defaultdict(list)
        for result in results:
            value = result.item.task if tag == "task" else result.item.tags.get(tag)
            if value is not None:
                members[value].append(result)
        for value in sorted(members, key=_tag_order):
            yield {tag: value}, members[value]


def slicing_tags(results: Sequence[Result]) -> list[str]:
    """The tags that divide the items into a readable number of slices."""
    values: dict[str, set[Tag]] = defaultdict(set)
    for result in results:
        for tag, value in result.item.tags.items():
            values[tag].add(value)
    if results and variation_of(results[0].item):
        del values[ORIGINAL_TAG]
    return [
        tag
        for tag in values
        if 1 < len(values[tag]) <= _MOST_VALUES_OF_A_SLICING_TAG
        if all(len(str(value)) <= _LONGEST_VALUE_OF_A_SLICING_TAG for value in values[tag])
    ]


def chance_level(results: Sequence[Result]) -> float | None:
    chances = [chance for result in results if (chance := result.trial.chance) is not None]
    return fmean(chances) if chances else None


def _tag_order(value: Tag) -> tuple[bool, object]:
    return (True, natural_order(value)) if isinstance(value, str) else (False, value)
