"""`compare`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.evaluating import EmbedMinutes
from earmark.cli.output import print_table, say, say_notes, say_page

app = typer.Typer()


@app.command()
def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Two or more run folders.")],
    metric: Annotated[
        str,
        typer.Option(
            help="The metric that ranks the runs, such as aa, macro_f1, wer or your own. A "
            "scorer's name stands for the benchmark's main metric."
        ),
    ] = "strict",
    scorer: Annotated[
        str | None, typer.Option(help="The scorer: strict, official, reader or majority.")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="TAG", help="Give a column to each value of this tag, or to none with `none`."
        ),
    ] = None,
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
    embed_minutes: EmbedMinutes = 10,
) -> None:
    """Write a table of results, rank the runs, and test which differences are significant.

    Only items that are in all the runs are used. Runs on different benchmarks give a table of
    models by benchmarks instead.
    """
    from earmark.evaluate.comparing import leaderboard
    from earmark.evaluate.comparing.files import items_path
    from earmark.evaluate.comparing.score_table import spans_several_benchmarks

    if as_table or spans_several_benchmarks([earmark.open_run(run) for run in runs]):
        table = earmark.tabulate_runs(
            runs, metric=metric, scorer=scorer, by=by, outputs=outputs or ()
        )
        say(f"{leaderboard.scores_title(table)}:")
        print_table(*leaderboard.results_table(table, is_narrow=True))
        say(leaderboard.INTERVALS)
        say_notes(table.notes)
        for path in outputs or ():
            say_page("Wrote", path)
        return
    comparison = earmark.compare_runs(
        runs,
        metric=metric,
        scorer=scorer,
        by=by,
        outputs=outputs or (),
        embed_minutes=embed_minutes,
    )
    say(leaderboard.title_of(comparison))
    print_table(*leaderboard.standings_table(comparison))
    if comparison.columns:
        say()
        print_table(*leaderboard.results_table(comparison, is_narrow=True))
    if comparison.pairs:
        say()
        print_table(*leaderboard.pairs_table(comparison), text_columns=2)
    say(leaderboard.METHOD)
    say_notes(comparison.notes)
    for path in outputs or ():
        say_page("Wrote", path)
    for path in dict.fromkeys(filter(None, map(items_path, outputs or ()))):
        say(f"The items on which the runs differ are in {path}.")
