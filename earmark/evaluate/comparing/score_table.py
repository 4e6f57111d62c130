"""Several models on several benchmarks: each run's own scores, side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.benchmark.item import Tag
from earmark.core.errors import InputError, suggestion
from earmark.core.records import Record
from earmark.evaluate.comparing.columns import NO_TAG, Column, scorer_and_metric, tag_columns
from earmark.evaluate.comparing.rows import joined, rows_of, seed_notes
from earmark.evaluate.comparing.saved_runs import SavedRun, differing_metrics, saved_runs
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import AnyScorer

if TYPE_CHECKING:
    import pandas as pd


class TableEntry(Record):
    model: str
    benchmark: str
    heading: Column
    metric: Metric
    #: The folder of its first run.
    path: Path

    @property
    def column(self) -> str:
        return f"{self.benchmark}: {self.heading.key}"


class ScoreTable(Record):
    scorer: str
    entries: tuple[TableEntry, ...]
    notes: tuple[str, ...]

    @property
    def headings(self) -> dict[str, Column]:
        """By their names. A benchmark's columns stand together, and its overall scores last."""
        benchmarks = list(dict.fromkeys(entry.benchmark for entry in self.entries))
        ordered = sorted(
            self.entries, key=lambda e: (benchmarks.index(e.benchmark), not e.heading.slice)
        )
        return {entry.column: entry.heading for entry in ordered}

    @property
    def columns(self) -> list[str]:
        return list(self.headings)

    @property
    def rows(self) -> dict[str, list[Metric | None]]:
        """For each model, its score in each column, or None if it has no such run."""
        cells = {(entry.model, entry.column): entry.metric for entry in self.entries}
        columns = self.columns
        return {model: [cells.get((model, each)) for each in columns] for model, _ in cells}

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each model, and a column of fractions for each benchmark and metric."""
        import pandas as pd

        values = {name: [each and each.value for each in row] for name, row in self.rows.items()}
        return pd.DataFrame.from_dict(values, orient="index", columns=self.columns, dtype=float)


def tabulate(
    runs: Sequence[Run], metric: str = "strict", scorer: str | None = None, by: str | None = None
) -> ScoreTable:
    """If `metric` is a scorer, the table has all its overall metrics."""
    chosen_scorer, name = scorer_and_metric(metric, scorer)
    saved = saved_runs(runs, least=1)
    for differing in (each for each in differing_metrics(saved) if name in (None, each)):
        raise InputError(
            f"The runs computed {differing} with different functions. Score them again with one, "
            "or choose another metric with --metric."
        )
    tags = {run: _tags_of(run) for run in saved}
    if by:  # It must suit at least one benchmark.
        tag_columns(saved[0].table, (each for run in saved for each in tags[run]), by)
    rows, entries = rows_of(saved, _benchmark_of), []
    for row in rows:
        found = defaultdict(list)
        for run in row.runs:
            for heading, each in _scores(run, chosen_scorer, name, tags[run], by):
                found[_benchmark_of(run), heading.key].append((heading, each, run.run.path))
        for (benchmark, _), of_seeds in found.items():
            headings, metrics, paths = zip(*of_seeds, strict=True)
            entries.append(
                TableEntry(
                    model=row.name,
                    benchmark=benchmark,
                    heading=headings[0].replace(benchmark=benchmark),
                    metric=joined(metrics),
                    path=paths[0],
                )
            )
    notes = (*_notes(saved), *seed_notes(rows, _benchmark_of))
    return ScoreTable(scorer=chosen_scorer, entries=entries, notes=notes)


def spans_several_benchmarks(runs: Sequence[Run]) -> bool:
    """Runs on a benchmark and on a selection from it share items, and so count as on one."""
    if len({run.header.benchmark for run in runs}) < 2:
        return False
    items = [{(line.id, line.item_digest) for line in run.replies()} for run in runs]
    return not set.intersection(*items)


def _benchmark_of(run: SavedRun) -> str:
    return run.header.describe().removeprefix(f"{run.header.model} on ")


def _tags_of(run: SavedRun) -> list[dict[str, Tag]]:
    """The values of the tags by which the run's scores are broken down."""
    return [each.slice for each in run.run.scores.metrics if len(each.slice) == 1]


def _scores(
    run: SavedRun, scorer: AnyScorer, name: str | None, tags: list[dict[str, Tag]], by: str | None
) -> Iterator[tuple[Column, Metric]]:
    scores, table = run.run.scores, run.table
    overall = [m for m in scores.overall if m.scorer == scorer and name in (None, m.name)]
    if not overall:
        known = {each for metric in scores.overall for each in (metric.name, metric.scorer)}
        wanted = name or scorer
        raise InputError(
            f"{run.run.path} has no overall '{wanted}' score. {suggestion(wanted, known)}"
        )
    if run.has_uncounted_variants and any(metric.n > len(run.lines) for metric in overall):
        raise InputError(
            f"The scores of {run.run.path} mix the originals with their variants. Score it again: "
            f"earmark score BENCH {run.run.path} -o NEW_FOLDER"
        )
    lacks_tag = by and not any(by in each for each in tags)
    tag, headings = tag_columns(table, tags, NO_TAG if lacks_tag else by)
    for value, title in headings.items():
        fitting = [m for m in scores.metrics if (m.scorer, m.slice) == (scorer, {tag: value})]
        wanted_name = name or (table.column_metrics.get(str(value)) if tag == table.by else None)
        if found := next((m for m in fitting if wanted_name in (None, m.name)), None):
            yield Column.of(found.name, run.suite, title).replace(slice=found.slice), found
    yield from ((Column.of(metric.name, run.suite), metric) for metric in overall)


def _notes(runs: Sequence[SavedRun]) -> Iterator[str]:
    for benchmark in dict.fromkeys(map(_benchmark_of, runs)):
        if len({frozenset(run.lines) for run in runs if _benchmark_of(run) == benchmark}) > 1:
            yield f"The runs on {benchmark} cover different items, so they are not comparable."
    for run in runs:
        header = run.header
        if header.limit or header.filters:
            yield f"{header.title} covers only some items, because of a limit or a filter."
        if header.prompt:
            yield f"{header.title} used its own prompt, and is not comparable with the paper."
        if not run.run.is_complete:
            yield f"{header.title} has failed or missing replies."
