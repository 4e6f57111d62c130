"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.output import print_table, say, say_notes, say_page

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
            help="Also write the result to this .md, .tex, .csv, .xlsx or .html file. May be "
            "repeated.",
        ),
    ] = None,
    as_table: Annotated[
        bool, typer.Option("--table", help="Give a table of models by benchmarks, without tests.")
    ] = False,
) -> None:
    """Rank runs, and test which differences are significant.

    Only items that are in all the runs are used. Runs on different benchmarks give a table of
    models by benchmarks instead.
    """
    from earmark.evaluate.comparing import leaderboard
    from earmark.evaluate.comparing.files import items_path
    from earmark.evaluate.comparing.score_table import spans_several_benchmarks

    if as_table or spans_several_benchmarks([earmark.open_run(run) for run in runs]):
        table = earmark.tabulate_runs(runs, metric=metric, outputs=outputs or ())
        say(f"{leaderboard.scores_title(table)}:")
        print_table(*leaderboard.scores_table(table))
        say_notes(table.notes)
        for path in outputs or ():
            say_page("Wrote", path)
        return
    comparison = earmark.compare_runs(runs, metric=metric, outputs=outputs or ())
    say(leaderboard.title_of(comparison))
    print_table(*leaderboard.standings_table(comparison))
    say()
    print_table(*leaderboard.pairs_table(comparison), text_columns=2)
    say(leaderboard.METHOD)
    say_notes(comparison.notes)
    for path in outputs or ():
        say_page("Wrote", path)
    for path in dict.fromkeys(filter(None, map(items_path, outputs or ()))):
        say(f"The items on which the runs differ are in {path}.")
