"""Comparing runs."""

from collections.abc import Sequence
from pathlib import Path

from earmark.api.evaluating import open_run
from earmark.api.opening import StrPath
from earmark.evaluate.comparing.comparison import Comparison, compare
from earmark.evaluate.comparing.files import check_outputs, write_comparison, write_score_table
from earmark.evaluate.comparing.score_table import ScoreTable, tabulate
from earmark.evaluate.runs.folder import Run


def compare_runs(
    runs: Sequence[StrPath | Run], *, metric: str = "strict", outputs: Sequence[StrPath] = ()
) -> Comparison:
    """A leaderboard with paired tests, on the items that all the runs have unchanged.

    Args:
        metric: "strict", "official", or a judge's score such as "reasoning".
        outputs: Files to write it to, whose names end in .md, .tex, .csv, .xlsx or .html. Beside
            each of the last three kinds, `NAME-items.csv` lists the items on which the runs differ.
    """
    paths = [Path(output) for output in outputs]
    check_outputs(paths)
    comparison, items = compare(
        [run if isinstance(run, Run) else open_run(run) for run in runs], metric
    )
    write_comparison(comparison, items, paths)
    return comparison


def tabulate_runs(
    runs: Sequence[StrPath | Run], *, metric: str = "strict", outputs: Sequence[StrPath] = ()
) -> ScoreTable:
    """A table of models by benchmarks, with each run's own overall scores.

    Args:
        metric: A scorer ("strict", "official" or "reader"), or one metric such as "accuracy".
        outputs: Files to write it to, whose names end in .md, .tex, .csv, .xlsx or .html.
    """
    paths = [Path(output) for output in outputs]
    check_outputs(paths)
    table = tabulate([run if isinstance(run, Run) else open_run(run) for run in runs], metric)
    write_score_table(table, paths)
    return table
