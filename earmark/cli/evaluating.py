"""`eval` and `score`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import earmark
from earmark.cli.arguments import Bench, Options, as_mapping
from earmark.cli.output import percent, print_table, say, say_notes

if TYPE_CHECKING:
    from earmark.evaluate.run_folder import Run

app = typer.Typer()

Output = Annotated[Path, typer.Option("-o", "--output", help="The run folder.")]
Split = Annotated[str | None, typer.Option(help="Score only this split.")]
Concurrency = Annotated[int, typer.Option(min=1, help="Requests in flight at once.")]
Judge = Annotated[str | None, typer.Option(help="The model that scores reasoning or edits.")]
JudgeUrls = Annotated[
    list[str] | None, typer.Option("--judge-base-url", help="The judge's server; may be repeated.")
]
EmbedMinutes = Annotated[
    float, typer.Option(min=0, help="Audio to embed in the report; it links to the rest.")
]


@app.command("eval")
def evaluate(
    benchmark: Bench,
    model: Annotated[
        str,
        typer.Option(help="random, first, longest, openai:NAME, whisper:REPO, python:MODULE:NAME"),
    ],
    output: Output,
    base_urls: Annotated[
        list[str] | None,
        typer.Option("--base-url", help="An OpenAI-compatible server; may be repeated."),
    ] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="Per reply.")] = None,
    concurrency: Concurrency = 8,
    split: Split = None,
    options: Options = None,
    judge: Judge = None,
    judge_urls: JudgeUrls = None,
    embed_minutes: EmbedMinutes = 120,
) -> None:
    """Ask a model a benchmark's questions and score it. Run it again to resume."""
    run = earmark.evaluate_model(
        benchmark,
        model,
        output,
        settings=earmark.ModelSettings(base_urls=tuple(base_urls or ()), max_tokens=max_tokens),
        pace=earmark.Pace(concurrency=concurrency),
        split=split,
        options=as_mapping(options),
        judge=judge,
        judge_settings=earmark.ModelSettings(base_urls=tuple(judge_urls or base_urls or ())),
        embed_minutes=embed_minutes,
    )
    _finish(run)


@app.command()
def score(
    benchmark: Bench,
    predictions: Annotated[
        Path, typer.Argument(help="A table with the columns id and prediction, or a run folder.")
    ],
    output: Output,
    concurrency: Concurrency = 8,
    split: Split = None,
    options: Options = None,
    judge: Judge = None,
    judge_urls: JudgeUrls = None,
    embed_minutes: EmbedMinutes = 120,
) -> None:
    """Score predictions that already exist."""
    run = earmark.score_predictions(
        benchmark,
        predictions,
        output,
        pace=earmark.Pace(concurrency=concurrency),
        split=split,
        options=as_mapping(options),
        judge=judge,
        judge_settings=earmark.ModelSettings(base_urls=tuple(judge_urls or ())),
        embed_minutes=embed_minutes,
    )
    _finish(run)


def _finish(run: Run) -> None:
    say(f"{run.header.describe()}, in percent:")
    by_task = [metric for metric in run.scores.metrics if list(metric.slice) == ["task"]]
    has_several_tasks = len({metric.slice["task"] for metric in by_task}) > 1
    print_table(
        ["task", "metric", "scorer", "score", "95 % interval", "chance", "items"],
        (
            [
                str(metric.slice.get("task", "all")),
                metric.name,
                metric.scorer,
                percent(metric.value),
                f"{percent(metric.low)}-{percent(metric.high)}",
                percent(metric.chance),
                f"{metric.n:,}",
            ]
            for metric in (*run.scores.overall, *(by_task if has_several_tasks else ()))
        ),
        text_columns=3,
    )
    outcomes = {name.replace("_", " "): count for name, count in run.scores.outcomes.items()}
    say("Outcomes: " + ", ".join(f"{count:,} {name}" for name, count in outcomes.items() if count))
    say_notes(run.header.notes)
    say(f"Report: {run.report_path}")
    raise typer.Exit(0 if run.is_complete else 1)
