"""Several models on several benchmarks: each run's own overall scores, side by side."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.core.errors import InputError, suggestion
from earmark.core.records import Record
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS
from earmark.evaluate.scoring.metrics import Metric

if TYPE_CHECKING:
    import pandas as pd


class TableEntry(Record):
    model: str
    benchmark: str
    metric: Metric
    path: Path

    @property
    def column(self) -> str:
        return f"{self.benchmark}: {self.metric.name}"


class ScoreTable(Record):
    scorer: str
    entries: tuple[TableEntry, ...]
    notes: tuple[str, ...]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(entry.column for entry in self.entries))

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


def tabulate(runs: Sequence[Run], metric: str = "strict") -> ScoreTable:
    """`metric` is a scorer, which gives all its overall metrics, or the name of a strict one."""
    if not runs or len({run.path.resolve() for run in runs}) < len(runs):
        raise InputError("Give at least one run, and each only once.")
    pairs = Counter((run.header.model, _benchmark_of(run)) for run in runs)
    entries = []
    for run in runs:
        model, benchmark = run.header.model, _benchmark_of(run)
        if pairs[model, benchmark] > 1:
            model = f"{model} ({run.path})"
        entries += [
            TableEntry(model=model, benchmark=benchmark, metric=each, path=run.path)
            for each in _overall(run, metric)
        ]
    scorer = metric if metric in SCORER_MEANINGS else "strict"
    return ScoreTable(scorer=scorer, entries=tuple(entries), notes=(*_notes(runs, entries),))


def spans_several_benchmarks(runs: Sequence[Run]) -> bool:
    """Runs on a benchmark and on a selection from it share items, and so count as on one."""
    if len({run.header.benchmark for run in runs}) < 2:
        return False
    items = [{(line.id, line.item_digest) for line in run.replies()} for run in runs]
    return not set.intersection(*items)


def _benchmark_of(run: Run) -> str:
    return run.header.describe().removeprefix(f"{run.header.model} on ")


def _overall(run: Run, metric: str) -> list[Metric]:
    overall = run.scores.overall
    found = [m for m in overall if metric == m.scorer or (m.name, m.scorer) == (metric, "strict")]
    if found:
        return found
    known = {name for each in overall for name in (each.name, each.scorer)}
    raise InputError(f"{run.path} has no overall '{metric}' score. {suggestion(metric, known)}")


def _notes(runs: Sequence[Run], entries: Sequence[TableEntry]) -> Iterator[str]:
    for benchmark in dict.fromkeys(entry.benchmark for entry in entries):
        asked = {
            frozenset((line.id, line.item_digest) for line in run.replies())
            for run in runs
            if _benchmark_of(run) == benchmark
        }
        if len(asked) > 1:
            yield f"The runs on {benchmark} cover different items, so they are not comparable."
    for run in runs:
        header = run.header
        if header.limit or header.filters:
            yield f"{header.describe()} covers only some items, because of a limit or a filter."
        if header.prompt:
            yield f"{header.describe()} used its own prompt, and is not comparable with the paper."
        if not run.is_complete:
            yield f"{header.describe()} has failed or missing replies."
