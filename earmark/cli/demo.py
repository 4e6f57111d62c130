"""`demo`."""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.output import percent, say

app = typer.Typer()


@app.command()
def demo(
    output: Annotated[Path, typer.Option("-o", "--output", help="Where to put it.")] = Path(
        "earmark-demo"
    ),
) -> None:
    """Build and score small benchmarks from synthesised sound. Needs no download or key."""
    from earmark.api.demo import run_demo

    for run in run_demo(output):
        headline = run.scores.overall[0]
        chance = "" if headline.chance is None else f" (chance {percent(headline.chance)} %)"
        say(f"{run.header.describe()}: {headline.name} {percent(headline.value)} %{chance}")
        say(f"  {run.report_path.absolute()}")
    say("Open any of these reports in a browser. The manifests lie two folders above them.")
