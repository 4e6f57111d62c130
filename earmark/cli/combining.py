"""`select`, `merge` and `vary`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli.arguments import Bench, Filters, Jobs, as_filters
from earmark.cli.output import print_table, say, say_notes
from earmark.core.errors import counted

app = typer.Typer()

_Output = Annotated[Path, typer.Option("-o", "--output", help="The new benchmark folder.")]
_Name = Annotated[str | None, typer.Option(help="Its name. By default, the folder's name.")]


@app.command()
def select(
    benchmark: Bench,
    output: _Output,
    filters: Filters = None,
    ids: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .txt file of ids, or a table with a column `id`."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="This many items, spread over tasks and answers.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides which items --limit takes.")] = 0,
    name: _Name = None,
) -> None:
    """Make a benchmark from some items of another."""
    chosen = as_filters(filters)
    _print_parents(
        earmark.select_items(
            benchmark, output, filters=chosen, ids=ids, limit=limit, seed=seed, name=name
        )
    )


@app.command()
def merge(
    benchmarks: Annotated[list[str], typer.Argument(metavar="BENCH...", help="Two or more.")],
    output: _Output,
    name: _Name = None,
) -> None:
    """Make one benchmark from several. Each item is still scored by its own suite."""
    _print_parents(earmark.merge_benchmarks(benchmarks, output, name=name))


@app.command()
def vary(
    benchmark: Bench,
    output: _Output,
    by: Annotated[
        list[str],
        typer.Option(
            metavar="CONDITION=LEVEL,...",
            help="snr_db, rt60_s, mp3_kbps, opus_kbps, lowpass_hz, gain_db or position. "
            "May be repeated.",
        ),
    ],
    noise: Annotated[
        str, typer.Option(metavar="white|pink|PATH", help="For snr_db and position.")
    ] = "white",
    background_s: Annotated[float, typer.Option(help="The seconds that position adds.")] = 60,
    seed: Annotated[int, typer.Option(help="Decides the noise and the rooms.")] = 0,
    force: Annotated[
        bool, typer.Option("--force", help="Vary items even if their answer could change.")
    ] = False,
    name: _Name = None,
    jobs: Jobs = None,
) -> None:
    """Ask the same questions under noise, reverberation, codecs and more."""
    levels = {
        condition: [level for each in lists for level in each.split(",") if level.strip()]
        for condition, lists in as_filters(by, "--by").items()
    }
    _print_parents(
        earmark.vary_benchmark(
            benchmark,
            output,
            levels,
            noise=noise,
            background_s=background_s,
            seed=seed,
            force=force,
            name=name,
            jobs=jobs,
        )
    )


def _print_parents(benchmark: earmark.Benchmark) -> None:
    say(f"Wrote {benchmark.name} to {benchmark.root}: {counted(len(benchmark.items), 'item')}.")
    rows = ([each.name, each.protocol, f"{each.items:,}"] for each in benchmark.header.parents)
    print_table(["from", "protocol", "items"], rows, text_columns=2)
    say_notes(benchmark.header.notes)
