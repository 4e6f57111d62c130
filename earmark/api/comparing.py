"""Comparing runs."""

from collections.abc import Sequence
from pathlib import Path

from earmark.api.evaluating import open_run
from earmark.api.opening import StrPath
from earmark.evaluate.comparison import Comparison, compare
from earmark.evaluate.comparison_files import check_outputs, write_comparison
from earmark.evaluate.run_folder import Run


def compare_runs(
    runs: Sequence[StrPath | Run], *, metric: str = "strict", outputs: Sequence[StrPath] = ()
) -> Comparison:
    """A leaderboard with paired tests, on the items that all the runs have unchanged.

    Args:
        metric: "strict", "official", or a judge's score such as "reasoning".
        outputs: Files to write it to, whose names end in .md, .csv, .xlsx or .html. Beside each
            but the first kind, `NAME-items.csv` lists the items on which the runs differ.
    """
    paths = [Path(output) for output in outputs]
    check_outputs(paths)
    comparison, items = compare(
        [run if isinstance(run, Run) else open_run(run) for run in runs], metric
    )
    write_comparison(comparison, items, paths)
    return comparison
