"""`ideas`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.output import print_table, say
from earmark.core.errors import counted, listing

app = typer.Typer()


@app.command()
def ideas(
    manifest: Annotated[Path, typer.Argument(help="A manifest whose task has a taxonomy.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A new .csv or .xlsx sheet.")],
    count: Annotated[int, typer.Option(min=1, help="The number of ideas to ask for.")] = 20,
    model: Annotated[
        str | None,
        typer.Option(
            help="The model to ask, such as openai:NAME. The default is the manifest's draft model."
        ),
    ] = None,
    base_urls: Annotated[
        list[str] | None,
        typer.Option("--base-url", help="An OpenAI-compatible server. May be repeated."),
    ] = None,
    built: Annotated[
        Path | None,
        typer.Option(
            metavar="BENCH", help="Count the items of this benchmark instead of the sheet's rows."
        ),
    ] = None,
) -> None:
    """Have a model propose items for the categories that have the fewest."""
    found = earmark.propose_ideas(
        manifest, output, count=count, model=model, base_urls=base_urls or (), built=built
    )
    if found.rows:
        say(f"Wrote {counted(len(found.rows), 'idea')} to {output}.")
        facets, counts = list(found.cells[0]), Counter(tuple(c.values()) for c in found.cells)
        rows = ([*terms, str(number)] for terms, number in counts.items())
        print_table([*facets, "ideas"], rows, text_columns=len(facets))
        say("Find a recording for each, fill in its row, and add the row to your sheet.")
    if found.failures:
        say(listing(f"Not done ({len(found.failures):,})", found.failures))
        raise typer.Exit(1)
