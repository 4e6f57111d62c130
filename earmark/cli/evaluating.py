"""`eval` and `score`."""

from __future__ import annotations

from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import earmark
from earmark.cli import model_flags as flags
from earmark.cli.arguments import Bench, Filters, Options, as_filters, as_mapping
from earmark.cli.output import percent, print_table, say, say_notes, say_page
from earmark.core.errors import counted

if TYPE_CHECKING:
    from earmark.evaluate.asking.estimate import RunEstimate
    from earmark.evaluate.runs.folder import Run
    from earmark.evaluate.scoring.metrics import Metric

app = typer.Typer()

Output = Annotated[Path, typer.Option("-o", "--output", help="The run folder.")]
Split = Annotated[str | None, typer.Option(help="Score only this split.")]
Limit = Annotated[
    int | None, typer.Option(min=1, help="Use only this many items, as a proportional sample.")
]
Name = Annotated[str | None, typer.Option(help="What reports and tables call the model.")]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric", metavar="FILE.py:NAME", help="Also score with this function. May be repeated."
    ),
]
PromptPath = Annotated[
    Path | None,
    typer.Option(
        "--prompt", metavar="FILE", help="Your own system text, template and worked examples."
    ),
]
Controls = Annotated[
    list[str] | None,
    typer.Option(
        "--control",
        help="Also ask each question under this control condition: rotation, no_audio, silence, "
        "noise, swap, fragment, mono, or all of these. For items with evidence, there are also "
        "evidence_only and no_evidence.",
    ),
]
EmbedMinutes = Annotated[
    float,
    typer.Option(
        min=0, help="Minutes of audio to embed in the report. The report links to the other clips."
    ),
]


@app.command("eval")
def evaluate(
    benchmark: Bench,
    model: flags.Spec,
    output: Output,
    base_urls: flags.BaseUrls = None,
    profile: flags.Profile = None,
    adapt: flags.Adapt = None,
    key_variable: flags.KeyVariable = None,
    max_tokens: flags.MaxTokens = None,
    timeout_s: flags.Timeout = None,
    more_settings: flags.MoreSettings = None,
    concurrency: flags.Concurrency = 8,
    rate_limit: flags.RateLimit = None,
    batch_size: flags.BatchSize = None,
    split: Split = None,
    filters: Filters = None,
    limit: Limit = None,
    options: Options = None,
    prompt: PromptPath = None,
    controls: Controls = None,
    samples: Annotated[
        int,
        typer.Option(
            min=1, help="Ask each request this many times, for a mean, spread and majority vote."
        ),
    ] = 1,
    metrics: Metrics = None,
    name: Name = None,
    hearing_test: Annotated[
        bool, typer.Option("--hearing-test", help="First test what the model hears.")
    ] = False,
    judge: flags.Judge = None,
    judge_urls: flags.JudgeUrls = None,
    judge_settings: flags.JudgeSettings = None,
    reader: flags.Reader = None,
    reader_urls: flags.ReaderUrls = None,
    reader_settings: flags.ReaderSettings = None,
    prices: flags.Prices = None,
    embed_minutes: EmbedMinutes = 10,
    reuse: flags.Reuse = None,
    fresh: flags.Fresh = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count requests and audio, and send nothing.")
    ] = False,
) -> None:
    """Ask a model a benchmark's questions and score it. Run it again to resume."""
    server = {"base_urls": base_urls, "profile": profile, "api_key_env": key_variable}
    settings = flags.model_settings(
        more_settings, **server, adapt=adapt, max_tokens=max_tokens, timeout_s=timeout_s
    )
    # A judge or reader shares the model's server unless it has one of its own.
    judge_server = {"base_urls": judge_urls} if judge_urls else server
    reader_server = {"base_urls": reader_urls} if reader_urls else server
    keywords: dict[str, Any] = {
        "settings": settings,
        "batch_size": batch_size,
        "pace": earmark.Pace(concurrency=concurrency, requests_per_minute=rate_limit),
        "split": split,
        "filters": as_filters(filters),
        "limit": limit,
        "prompt": prompt,
        "options": as_mapping(options),
        "controls": controls,
        "samples": samples,
        "metrics": metrics,
        "name": name,
        "judge": judge,
        "judge_settings": flags.model_settings(judge_settings, "--judge-setting", **judge_server),
        "reader": reader,
        "reader_settings": flags.model_settings(
            reader_settings, "--reader-setting", **reader_server
        ),
        "prices": flags.prices(prices),
        "embed_minutes": embed_minutes,
        "reuse": reuse,
        "fresh": fresh,
    }
    if dry_run:
        estimate = earmark.estimate_evaluation(benchmark, model, output, **keywords)
        _print_estimate(estimate, has_judge=judge is not None, has_reader=reader is not None)
    else:
        _finish(
            earmark.evaluate_model(benchmark, model, output, hearing_test=hearing_test, **keywords)
        )


@app.command()
def score(
    benchmark: Bench,
    predictions: Annotated[
        Path, typer.Argument(help="A table with the columns id and prediction, or a run folder.")
    ],
    output: Output,
    concurrency: flags.Concurrency = 8,
    rate_limit: flags.RateLimit = None,
    split: Split = None,
    filters: Filters = None,
    limit: Limit = None,
    options: Options = None,
    metrics: Metrics = None,
    name: Name = None,
    judge: flags.Judge = None,
    judge_urls: flags.JudgeUrls = None,
    judge_settings: flags.JudgeSettings = None,
    reader: flags.Reader = None,
    reader_urls: flags.ReaderUrls = None,
    reader_settings: flags.ReaderSettings = None,
    prices: flags.Prices = None,
    embed_minutes: EmbedMinutes = 10,
    reuse: flags.Reuse = None,
    fresh: flags.Fresh = False,
) -> None:
    """Score existing predictions, or score a run's replies again."""
    run = earmark.score_predictions(
        benchmark,
        predictions,
        output,
        pace=earmark.Pace(concurrency=concurrency, requests_per_minute=rate_limit),
        split=split,
        filters=as_filters(filters),
        limit=limit,
        options=as_mapping(options),
        metrics=metrics,
        name=name,
        judge=judge,
        judge_settings=flags.model_settings(
            judge_settings, "--judge-setting", base_urls=judge_urls
        ),
        reader=reader,
        reader_settings=flags.model_settings(
            reader_settings, "--reader-setting", base_urls=reader_urls
        ),
        prices=flags.prices(prices),
        embed_minutes=embed_minutes,
        reuse=reuse,
        fresh=fresh,
    )
    _finish(run)


def _print_estimate(estimate: RunEstimate, has_judge: bool, has_reader: bool) -> None:
    hours = estimate.audio_hours
    say(
        f"Would send {counted(estimate.to_send, 'request')} with {hours:,.2f} hours of audio, "
        f"and reuse {counted(estimate.reused, 'reply', 'replies')}."
    )
    if estimate.adapted:
        say(f"The audio of {estimate.adapted:,} of them would be adapted.")
    if estimate.to_check:
        checks = counted(estimate.to_check, "stored request")
        say(f"First, {checks} would be asked again, to check that the model has not changed.")
    reasons = list(estimate.refused.items())
    for reason, count in reasons[:5]:
        say(f"{counted(count, 'request')} would fail: {reason}")
    if others := sum(count for _, count in reasons[5:]):
        say(f"{others:,} more would fail for other reasons.")
    if has_judge:
        say("The judge's requests depend on the replies, and are not counted.")
    if has_reader:
        say("The reader's requests depend on the replies, and are not counted.")
    say_notes(estimate.hints)


def _print_scores(run: Run) -> None:
    from earmark.evaluate.report.breakdowns import breakdowns, main_breakdowns

    own, has_samples = " and ".join(run.header.metrics), run.header.samples > 1
    say(f"{run.header.title}, in percent{f' except for {own}' if own else ''}:")
    main = main_breakdowns(breakdowns(run.scores.metrics))
    rows = [("all", metric) for metric in run.scores.overall]
    for breakdown in main:
        prefix = f"{breakdown.title}: " if len(main) > 1 else ""
        # Only the first metric of each row. The report has all.
        rows += [(prefix + value, metrics[0]) for value, metrics in breakdown.rows.items()]
    heading = "slice" if len(main) > 1 else main[0].title if main else "task"

    def cells(name: str, metric: Metric) -> list[str]:
        ends = (" to " if metric.low < 0 else "-").join(
            map(metric.shown, (metric.low, metric.high))
        )
        spread = "" if metric.spread is None else metric.shown(metric.spread)
        return [
            *(name, metric.name, metric.scorer, metric.shown(metric.value), ends),
            *[spread] * has_samples,
            *(percent(metric.chance), f"{metric.n:,}"),
        ]

    headings = [heading, "metric", "scorer", "score", "95 % interval", *["spread"] * has_samples]
    print_table([*headings, "chance", "items"], starmap(cells, rows), text_columns=3)


def _finish(run: Run) -> None:
    if run.scores.metrics and run.scores.outcomes["failed"] < sum(run.scores.outcomes.values()):
        _print_scores(run)
    outcomes = {name.replace("_", " "): count for name, count in run.scores.outcomes.items()}
    heading = "Outcomes, controls included: " if run.header.controls else "Outcomes: "
    say(heading + ", ".join(f"{count:,} {name}" for name, count in outcomes.items() if count))
    if usage := run.scores.usage:
        say(usage.describe())
    say_notes(run.header.notes)
    say_page("Report", run.report_path)
    hears_all = all(hearing.verdict == "heard" for hearing in run.header.hearing)
    raise typer.Exit(0 if run.is_complete and hears_all else 1)
