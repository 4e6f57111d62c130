"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.output import print_table, say, say_notes

app = typer.Typer()


@app.command()
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Two or more run folders.")],
    metric: Annotated[
        str,
        typer.Option(
            help="The score to compare: strict, official, or a judge's score such as reasoning."
        ),
    ] = "strict",
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "-o",
            "--output",
            help="Also write the result to this .md, .csv, .xlsx or .html file. May be repeated.",
        ),
    ] = None,
) -> None:
    """Rank runs, and test which differences are significant.

    Only items that are in all the runs are used.
    """
    from earmark.evaluate import leaderboard

    comparison = earmark.compare_runs(runs, metric=metric, outputs=outputs or ())
    say(leaderboard.title_of(comparison))
    print_table(*leaderboard.standings_table(comparison))
    say()
    print_table(*leaderboard.pairs_table(comparison), text_columns=2)
    say(leaderboard.METHOD)
    say_notes(comparison.notes)
