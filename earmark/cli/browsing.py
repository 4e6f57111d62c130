"""`browse`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.arguments import Bench, Options, as_mapping
from earmark.cli.output import say_page

app = typer.Typer()


@app.command()
def browse(
    benchmark: Bench,
    page: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="By default BENCH/browse.html, or ./NAME-browse.html."),
    ] = None,
    check_audio: Annotated[
        bool, typer.Option("--check-audio", help="Measure the audio for QA, even if there is much.")
    ] = False,
    embed_minutes: Annotated[
        float, typer.Option(min=0, help="Audio to embed in the page. It links to the rest.")
    ] = 10,
    options: Options = None,
) -> None:
    """Write a page on which you can read, hear and mark every item."""
    written = earmark.browse_benchmark(
        benchmark,
        page,
        options=as_mapping(options),
        check_audio=check_audio,
        embed_minutes=embed_minutes,
    )
    say_page("Page", written.absolute())
