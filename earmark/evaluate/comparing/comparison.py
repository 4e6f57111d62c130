"""Several runs on the items that they share: a table of results with paired tests."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from earmark.benchmark.item import Tag
from earmark.benchmark.suite import MetricDescription
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.records import Record
from earmark.evaluate.comparing.columns import Column, scorer_and_metric, tag_columns
from earmark.evaluate.comparing.compared_items import ComparedItem, compared_items
from earmark.evaluate.comparing.paired_figures import PairedFigures
from earmark.evaluate.comparing.rows import rows_of, seed_notes
from earmark.evaluate.comparing.saved_runs import SavedRun, differing_metrics, saved_runs
from earmark.evaluate.comparing.shared_items import ITEM_SCORE, SharedItems
from earmark.evaluate.comparing.significance import holm_adjusted
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import AnyScorer
from earmark.evaluate.scoring.statistics import Estimate

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANCE_LEVEL = 0.05
_MOST_VALUES_OF_A_TAG = 20


class RankedRun(Record):
    """A row of the table: one run, or several that differ only in their seed."""

    name: str
    #: The folder of its first run.
    path: Path
    #: One more than the number of runs that are significantly better.
    rank: int
    #: The metric that ranks the runs.
    overall: Metric
    #: Its figure in each of the comparison's columns.
    cells: tuple[Metric | None, ...]
    #: The ranking metric on each task alone.
    tasks: dict[str, Metric]

    @property
    def by_task(self) -> dict[str, Estimate]:
        return {task: _estimate(metric) for task, metric in self.tasks.items()}

    @property
    def score(self) -> Estimate:
        return _estimate(self.overall)


class Pair(Record):
    #: The run with the better score.
    first: str
    second: str
    #: How far the first is ahead, whether its metric is better when higher or when lower.
    difference: Estimate
    p_value: float
    #: By Holm's method, over all pairs.
    adjusted_p_value: float

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p_value < SIGNIFICANCE_LEVEL


class SliceDifference(Record):
    """How far one run is ahead of another on the items with one value of a tag."""

    tag: str
    value: str
    items: int
    first: str
    second: str
    difference: Estimate


class Comparison(Record):
    benchmark: str
    #: The metric or the scorer that was asked for.
    metric: str
    scorer: str
    ranked_by: Column
    #: What the ranking measures: the metric's title and its meaning, by its name.
    measures: dict[str, MetricDescription]
    #: The suite's own columns, and then the runs' further metrics.
    columns: tuple[Column, ...]
    items: int
    chance: float | None
    standings: tuple[RankedRun, ...]
    pairs: tuple[Pair, ...]
    #: The best run against each of the others, for each task and for tags with few values.
    differences: tuple[SliceDifference, ...]
    notes: tuple[str, ...]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each run, with its rank, its figures and the adjusted p against each other."""
        import pandas as pd

        from earmark.evaluate.comparing.leaderboard import sheet_rows

        return pd.DataFrame(sheet_rows(self))


def compare(
    runs: Sequence[Run], metric: str = "strict", scorer: str | None = None, by: str | None = None
) -> tuple[Comparison, list[ComparedItem]]:
    chosen_scorer, name = scorer_and_metric(metric, scorer)
    saved = saved_runs(runs, least=2)
    for run in saved:
        _check_scores_exist(run, chosen_scorer, name)
    shared = SharedItems(rows_of(saved, lambda _: ""), chosen_scorer)
    ranked_by = Column.of(name or _main_metric(shared), shared.suite)
    figures = _checked_figures(shared, ranked_by.metric)
    overall = {row: cell for row, cell in shared.cells(ranked_by).items() if cell}
    order = sorted(
        overall, key=lambda row: overall[row].value, reverse=not ranked_by.lower_is_better
    )
    pairs = _pairs(order, figures, ranked_by)
    losses = Counter(pair.second for pair in pairs if pair.is_significant)
    cells = list(_columns(shared, ranked_by, by))
    tasks = shared.table.headings("", (tags["task"] for tags in shared.tags))
    by_task = {str(t): shared.cells(ranked_by.replace(slice={"task": t})) for t in tasks}
    paths = {row.name: row.runs[0].run.path for row in shared.rows}
    names = shared.measures if ranked_by.metric == ITEM_SCORE else [ranked_by.metric]
    comparison = Comparison(
        benchmark=", ".join(dict.fromkeys(run.header.benchmark for run in runs)),
        metric=metric,
        scorer=chosen_scorer,
        ranked_by=ranked_by,
        measures={each: describe_metric(each, shared.suite) for each in names},
        columns=[column for column, _ in cells],
        items=max(each.n for each in overall.values()),
        chance=_chance(shared, overall[order[0]]),
        standings=[
            RankedRun(
                name=row,
                path=paths[row],
                rank=1 + losses[row],
                overall=overall[row],
                cells=[of_rows[row] for _, of_rows in cells],
                tasks={t: cell for t in by_task if (cell := by_task[t][row])},
            )
            for row in order
        ],
        pairs=pairs,
        differences=tuple(_slice_differences(shared, ranked_by, order)),
        notes=tuple(_notes(shared, overall)),
    )
    return comparison, compared_items(shared, ranked_by, order)


def _main_metric(shared: SharedItems) -> str:
    of_suite = shared.table.main_metric({str(tags["task"]) for tags in shared.tags})
    if of_suite and shared.has_formula(of_suite):
        return of_suite
    return shared.measures[0] if len(shared.measures) == 1 else ITEM_SCORE


def _check_scores_exist(run: SavedRun, scorer: AnyScorer, metric: str | None) -> None:
    path, stored = run.run.path, run.run.scores.metrics
    scorers, names = {m.scorer for m in stored}, {m.name for m in stored if m.scorer == scorer}
    if not stored:
        raise InputError(f"{path} has no scores. Its report says why.")
    if not names:
        raise InputError(f"{path} has no '{scorer}' score. {suggestion(scorer, scorers)}")
    # A protocol with other metrics still has an accuracy in which each item counts once.
    has_options = any(line.choices for lines in run.lines.values() for line in lines)
    if metric not in {None, *names, *["accuracy"] * has_options}:
        raise InputError(f"{path} has no '{metric}' score. {suggestion(str(metric), names)}")


def _checked_figures(shared: SharedItems, metric: str) -> PairedFigures:
    if metric in differing_metrics(shared.runs):
        raise InputError(
            f"The runs computed {metric} with different functions. Score them again with one."
        )
    figures = shared.figures(metric)
    for row in (row for row in shared.rows if not figures.counts_anything(row.name)):
        raise InputError(
            f"{row.runs[0].run.path} has no {shared.scorer} {metric} for any single shared item, "
            "so that cannot be tested. To see the runs' own scores without tests, add --table."
        )
    return figures


def _columns(
    shared: SharedItems, ranked_by: Column, by: str | None
) -> Iterator[tuple[Column, Mapping[str, Metric | None]]]:
    """Each column that has a figure, with its cells."""
    table, suite = shared.table, shared.suite
    tag, headings = tag_columns(table, shared.tags, by)
    is_papers_mean = ranked_by.metric == _main_metric(shared) and shared.has_formula(
        ranked_by.metric
    )
    metrics = table.column_metrics if is_papers_mean and tag == table.by else {}
    columns = [
        Column.of(metrics.get(str(value), ranked_by.metric), suite, title).replace(
            slice={tag: value}
        )
        for value, title in headings.items()
    ]
    # Beside a paper's own mean, the plain means of the same replies would only be in the way.
    plain = ("accuracy", "word_accuracy", "wer") if is_papers_mean else ()
    left_out = {ranked_by.metric, *plain, *differing_metrics(shared.runs)}
    left_out |= table.formulas.keys() - table.further_metrics
    stored = (m for run in shared.runs for m in run.run.scores.overall if m.scorer == shared.scorer)
    names = dict.fromkeys(each.name for each in stored if each.name not in left_out)
    for column in [*columns, *(Column.of(name, suite) for name in names)]:
        if any((cells := shared.cells(column)).values()):
            yield column, cells


def _lead(figures: PairedFigures, first: str, second: str, column: Column) -> Estimate:
    rows = (second, first) if column.lower_is_better else (first, second)
    return figures.difference(*rows, column.is_fraction)


def _pairs(order: Sequence[str], figures: PairedFigures, column: Column) -> list[Pair]:
    pairs = list(itertools.combinations(order, 2))
    p_values = [figures.p_value(*pair) for pair in pairs]
    return [
        Pair(
            first=first,
            second=second,
            difference=_lead(figures, first, second, column),
            p_value=p_value,
            adjusted_p_value=adjusted,
        )
        for (first, second), p_value, adjusted in zip(
            pairs, p_values, holm_adjusted(p_values), strict=True
        )
    ]


def _slice_differences(
    shared: SharedItems, column: Column, order: Sequence[str]
) -> Iterator[SliceDifference]:
    values: dict[str, set[Tag]] = defaultdict(set)
    for tags in shared.tags:
        for tag, value in tags.items():
            values[tag].add(value)
    best, *others = order
    for tag, found in values.items():
        if len(found) < 2 or (tag != "task" and len(found) > _MOST_VALUES_OF_A_TAG):
            continue
        for value in shared.table.headings(tag, found):
            figures = shared.figures(column.metric, {tag: value})
            for other in others:
                if figures.counts_anything(best) and figures.counts_anything(other):
                    yield SliceDifference(
                        tag=tag,
                        value=str(value),
                        items=figures.item_count(best, other),
                        first=best,
                        second=other,
                        difference=_lead(figures, best, other, column),
                    )


def _chance(shared: SharedItems, best: Metric) -> float | None:
    if best.chance is not None or best.name != "accuracy":
        return best.chance
    chances = [line.chance for line in shared.first_lines if line.chance is not None]
    return fmean(chances) if chances else None


def _estimate(metric: Metric) -> Estimate:
    return Estimate(metric.value, metric.low, metric.high)


def _notes(shared: SharedItems, overall: Mapping[str, Metric]) -> Iterator[str]:
    rows, runs, count = shared.rows, shared.runs, len(shared.versions)
    if any(len(run.lines) > count for run in runs):
        sizes = ", ".join(f"{row.name} has {len(row.runs[0].lines):,}" for row in rows)
        yield (
            f"The runs cover different items ({sizes}), so they are compared on the "
            f"{counted(count, 'item')} that all of them have unchanged."
        )
    if len({each.n for each in overall.values()}) > 1:
        yield (
            "This score leaves out some replies, so the runs are scored on different numbers of "
            "items. The strict scorer counts every item."
            if shared.scorer == "official"
            else "This score leaves out some replies, so the runs' numbers of items differ."
        )
    for row in rows:
        lines = [run.lines[version] for run in row.runs for version in shared.versions]
        lacking = (line for each in lines for line in each if line.outcome in ("failed", "missing"))
        if unanswered := {(line.id, line.item_digest) for line in lacking}:
            rule = "" if shared.scorer == "official" else " A missing reply counts as wrong."
            yield f"{row.name} has no reply for {counted(len(unanswered), 'item')}.{rule}"
    yield from seed_notes(rows, lambda _: "")
    if any(run.has_uncounted_variants for run in runs):
        yield "Only the original items are compared, and not their variants."
    for name in differing_metrics(runs):
        yield f"{name} is left out, because the runs computed it with different functions."
    if any(run.header.options != runs[0].header.options for run in runs):
        yield "The runs were asked with different options."
    if any(run.header.prompt != runs[0].header.prompt for run in runs):
        yield "The runs were asked with different prompts."
    for row in rows:
        hearing = (each for run in row.runs for each in run.header.hearing)
        yield from dict.fromkeys(f"{row.name}: {t}" for each in hearing if (t := each.warning()))
