"""`import` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.arguments import Bench, Options, as_mapping
from earmark.cli.output import say, say_notes
from earmark.core.errors import counted, listing

app = typer.Typer()


@app.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="A published metadata file or folder.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The benchmark folder.")],
    options: Options = None,
) -> None:
    """Copy a published benchmark into a benchmark folder. Its audio is optional."""
    benchmark = earmark.import_benchmark(source, output, options=as_mapping(options))
    say(f"Imported {benchmark.name} into {output}: {counted(len(benchmark.items), 'item')}.")
    say_notes(benchmark.header.notes)
    if missing := list(map(str, benchmark.header.left_out)):
        say(
            listing(
                f"Missing ({len(missing):,}; all are listed in benchmark.json)", missing, most=20
            )
        )


@app.command()
def export(
    benchmark: Bench,
    layout: Annotated[str, typer.Option("--format", help="A published layout, such as mmar.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A new or empty folder.")],
    options: Options = None,
) -> None:
    """Write a benchmark in a published layout, for other tools."""
    summary = earmark.export_benchmark(benchmark, layout, output, options=as_mapping(options))
    say(f"Exported {counted(summary.items, 'item')} to {summary.path}.")
    say_notes(summary.notes)
