"""`sweep`."""

from pathlib import Path
from typing import Annotated

import typer

import earmark
from earmark.cli import model_flags as flags
from earmark.cli.arguments import Bench, Options, as_mapping
from earmark.cli.output import percent, print_table, say
from earmark.core.errors import InputError

app = typer.Typer()

_RATIOS = "0.3,0.6,0.9"


@app.command()
def sweep(
    benchmark: Bench,
    model: Annotated[str, typer.Option(help="A local model, given as hf:REPO.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for all the runs.")],
    prune: Annotated[
        list[str] | None,
        typer.Option(help="Token pruning methods: any of random,frame,fastv,dart."),
    ] = None,
    evict: Annotated[
        list[str] | None,
        typer.Option(help="Cache eviction methods: any of random,knorm,snapkv,tova."),
    ] = None,
    ratios: Annotated[
        list[str] | None,
        typer.Option("--ratio", help="The shares of the tokens to remove.", show_default=_RATIOS),
    ] = None,
    adapt: flags.Adapt = None,
    max_tokens: flags.MaxTokens = None,
    more_settings: flags.MoreSettings = None,
    split: Annotated[str | None, typer.Option(help="Use only this split.")] = None,
    options: Options = None,
    reuse: flags.Reuse = None,
    fresh: flags.Fresh = False,
) -> None:
    """Measure what token pruning and cache eviction cost and save. Run it again to resume."""
    try:
        shares = [float(ratio) for ratio in _words(ratios or [_RATIOS])]
    except ValueError as error:
        raise InputError(
            f"--ratio {','.join(ratios or ())} is not a list of numbers. Write it like 0.3,0.6."
        ) from error
    points = earmark.sweep_model(
        benchmark,
        model,
        output,
        prune=_words(prune),
        evict=_words(evict),
        ratios=shares,
        settings=flags.model_settings(more_settings, adapt=adapt, max_tokens=max_tokens),
        split=split,
        options=as_mapping(options),
        reuse=reuse,
        fresh=fresh,
    )
    baseline, cost = points[0], points[0].costs[0][1]
    print_table(
        ["method", "ratio", *baseline.scores, *baseline.figures],
        (
            [
                point.method,
                f"{point.ratio:g}",
                *(percent(metric.value) for metric in point.scores.values()),
                *(f"{point.figures.get(name, float('nan')):.4g}" for name in baseline.figures),
            ]
            for point in points
        ),
    )
    say(f"Measured on {cost.device}; the peak is {cost.memory} memory.")
    say(f"Report: {output / 'report.html'}")
    raise typer.Exit(0 if all(point.run.is_complete for point in points) else 1)


def _words(given: list[str] | None) -> list[str]:
    """A flag may list its values with commas, and it may be repeated."""
    return " ".join(given or ()).lower().replace(",", " ").split()
