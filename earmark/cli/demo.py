"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.output import percent, say

app = typer.Typer()


@app.command()
def demo(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write.")] = Path(
        "earmark-demo"
    ),
) -> None:
    """Build, score and check small benchmarks of synthesised sound.

    It needs no download and no API key.
    """
    from earmark.api.demo import check_demo, run_demo

    for run in run_demo(output):
        headline = run.scores.overall[0]
        chance = "" if headline.chance is None else f" (chance {percent(headline.chance)} %)"
        say(f"{run.header.describe()}: {headline.name} {percent(headline.value)} %{chance}")
        say(f"  {run.report_path.absolute()}")
    for report in check_demo(output.absolute()):
        say(f"qa on {report.benchmark}: {report.tally}")
        say(f"  {report.page}")
    say(
        "Open any of these pages in a browser. Each benchmark's manifest is in the same folder "
        "as its qa.html."
    )
