"""Comparing runs."""

from collections.abc import Sequence
from pathlib import Path

from earmark.api.opening import StrPath
from earmark.api.runs.evaluating import open_run
from earmark.evaluate.comparing.comparison import Comparison, compare
from earmark.evaluate.comparing.files import check_outputs, write_comparison, write_score_table
from earmark.evaluate.comparing.score_table import ScoreTable, tabulate
from earmark.evaluate.runs.folder import Run
from earmark.report.page import EMBED_MINUTES


def compare_runs(
    runs: Sequence[StrPath | Run],
    *,
    metric: str = "strict",
    scorer: str | None = None,
    by: str | None = None,
    outputs: Sequence[StrPath] = (),
    embed_minutes: float = EMBED_MINUTES,
) -> Comparison:
    """A table of results with paired tests, on the items that all the runs have unchanged.

    Args:
        metric: The metric that ranks the runs, such as "macro_f1" or your own. A scorer's name
            stands for the benchmark's main metric by that scorer.
        scorer: "strict", "official", "reader" or "majority".
        by: The tag whose values get columns, or "none". By default, the benchmark decides.
        outputs: Files to write it to, whose names end in .md, .tex, .csv, .xlsx or .html. Beside
            each of the last three kinds, `NAME-items.csv` lists the items on which the runs differ.
        embed_minutes: How much audio a page carries inside itself. It links to the rest.
    """
    paths = [Path(output) for output in outputs]
    check_outputs(paths)
    comparison, items = compare(_opened(runs), metric, scorer, by)
    write_comparison(comparison, items, paths, embed_minutes)
    return comparison


def tabulate_runs(
    runs: Sequence[StrPath | Run],
    *,
    metric: str = "strict",
    scorer: str | None = None,
    by: str | None = None,
    outputs: Sequence[StrPath] = (),
) -> ScoreTable:
    """A table of models by benchmarks, with each run's own scores.

    Args:
        metric: One metric such as "accuracy". A scorer's name stands for all its metrics.
        scorer: "strict", "official", "reader" or "majority".
        by: The tag whose values get columns, or "none". By default, each benchmark decides.
        outputs: Files to write it to, whose names end in .md, .tex, .csv, .xlsx or .html.
    """
    paths = [Path(output) for output in outputs]
    check_outputs(paths)
    table = tabulate(_opened(runs), metric, scorer, by)
    write_score_table(table, paths)
    return table


def _opened(runs: Sequence[StrPath | Run]) -> list[Run]:
    return [run if isinstance(run, Run) else open_run(run) for run in runs]
