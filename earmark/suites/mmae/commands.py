"""`mmae-score`, `calibrate` and `reword`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import earmark
from earmark.cli import model_flags as flags
from earmark.cli.arguments import Bench, Options, as_mapping
from earmark.cli.output import percent, print_table, say, say_notes
from earmark.core.errors import counted

app = typer.Typer()

#: MMAE's script never waits between attempts, so its users expect a dead judge to fail quickly.
_MOST_TRIES_OF_A_REQUEST = 4


def _flag(name: str, text: str, **limits: Any) -> Any:
    """Accept the flag both as MMAE's script spells it and with hyphens."""
    spellings = dict.fromkeys([f"--{name}", f"--{name.replace('_', '-')}"])
    return typer.Option(*spellings, help=text, **limits)


@app.command("mmae-score")
def mmae_score(
    predictions: Annotated[Path, _flag("predictions", "Conversations, or a submission.jsonl.")],
    base_urls: Annotated[str, _flag("base_urls", "The judge's servers, separated by commas.")],
    metadata: Annotated[
        Path, _flag("metadata", "MMAE's metadata file, or a benchmark folder.")
    ] = Path("MMAE-meta.json"),
    audio_root: Annotated[
        Path | None, _flag("audio_root", "The folder in which to look for audio first.")
    ] = None,
    output_dir: Annotated[Path, _flag("output_dir", "The folder for the result files.")] = Path(
        "outputs/scores"
    ),
    concurrency: Annotated[int, _flag("concurrency", "Samples judged at once.", min=1)] = 16,
    retries: Annotated[int, _flag("retries", "Valid votes for each rubric.", min=1)] = 3,
    max_attempts: Annotated[
        int, _flag("max_attempts", "The most requests for each rubric.", min=1)
    ] = 10,
    timeout: Annotated[
        float, _flag("timeout", "The time limit of one request, in seconds.")
    ] = 300.0,
    model: Annotated[str, _flag("model", "The judge's name on its server.")] = "Qwen3Omni-Instruct",
    limit: Annotated[int | None, _flag("limit", "Only the first N samples.", min=1)] = None,
    index: Annotated[
        int | None, _flag("index", "Only the sample with this index, counted from 0.", min=0)
    ] = None,
    options: Options = None,
    key_variable: flags.KeyVariable = None,
    judge_settings: flags.JudgeSettings = None,
    reuse: flags.Reuse = None,
    fresh: flags.Fresh = False,
) -> None:
    """Score edits with the flags and files of MMAE's own scorer."""
    from earmark.suites.mmae.api import score_mmae

    server = {"base_urls": base_urls.strip(", "), "api_key_env": key_variable, "timeout_s": timeout}
    scores = score_mmae(
        metadata,
        predictions,
        output_dir,
        f"openai:{model}",
        settings=flags.model_settings(judge_settings, "--judge-setting", **server),
        pace=earmark.Pace(
            concurrency=concurrency, tries=min(max_attempts, _MOST_TRIES_OF_A_REQUEST)
        ),
        options={"votes": retries, "attempts": max_attempts, **as_mapping(options)},
        audio_root=audio_root,
        rows=slice(limit) if index is None else slice(index, index + 1),
        reuse=reuse,
        fresh=fresh,
    )
    for name, value in scores.overall.items():
        say(
            f"{name}: {'none' if value is None else value if name == 'samples' else f'{value:.4f}'}"
        )
    say_notes(scores.notes)
    say(f"Files: {output_dir}")
    raise typer.Exit(0 if scores.is_complete else 1)


@app.command()
def calibrate(
    benchmark: Bench,
    judge: Annotated[str, typer.Option(help="The judge to test, such as openai:NAME.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A folder for the runs.")],
    judge_urls: flags.JudgeUrls = None,
    judge_settings: flags.JudgeSettings = None,
    concurrency: flags.Concurrency = 8,
    rate_limit: flags.RateLimit = None,
    options: Options = None,
    reuse: flags.Reuse = None,
    fresh: flags.Fresh = False,
) -> None:
    """Measure how often a judge of edits is right, on items whose right verdicts are known."""
    from earmark.suites.mmae.api import calibrate_judge

    found = calibrate_judge(
        benchmark,
        judge,
        output,
        settings=flags.model_settings(judge_settings, "--judge-setting", base_urls=judge_urls),
        pace=earmark.Pace(concurrency=concurrency, requests_per_minute=rate_limit),
        options=as_mapping(options),
        reuse=reuse,
        fresh=fresh,
    )
    say(f"{found.judge} against the truth on {found.benchmark}, in percent:")
    print_table(
        ["rubrics", "agreement", "95 % interval", "verdicts"],
        (
            [
                each.of,
                percent(each.rate.value),
                f"{percent(each.rate.low)}-{percent(each.rate.high)}",
                f"{each.rubrics:,}",
            ]
            for each in found.agreements
        ),
    )
    if found.kappa is not None:
        say(f"Cohen's kappa: {found.kappa:.2f} (0 for a judge that does not listen, 1 at best)")
    if guessed := found.without_audio:
        value, low, high = map(percent, (guessed.rate.value, guessed.rate.low, guessed.rate.high))
        say(
            f"Without the audio, it chooses the right option in {value} % ({low}-{high}) of "
            f"{counted(guessed.rubrics, 'rubric')}. Chance is {percent(guessed.chance)} %."
        )
    say_notes(found.notes)
    say(f"The reports in {output} show each verdict with the judge's reason.")
    raise typer.Exit(1 if found.unjudged else 0)


@app.command()
def reword(
    benchmark: Bench,
    model: Annotated[str, typer.Option(help="A text model, such as openai:NAME.")],
    base_urls: flags.BaseUrls = None,
    key_variable: flags.KeyVariable = None,
    more_settings: flags.MoreSettings = None,
    concurrency: flags.Concurrency = 8,
    fresh: flags.Fresh = False,
) -> None:
    """Have a model rewrite the rubrics of edits in one style. Run it after people edited them."""
    from earmark.suites.mmae.api import reword_rubrics

    settings = flags.model_settings(more_settings, base_urls=base_urls, api_key_env=key_variable)
    done = reword_rubrics(
        benchmark, model, settings=settings, pace=earmark.Pace(concurrency=concurrency), fresh=fresh
    )
    say(
        f"Reworded the rubrics of {counted(len(done.changed), 'item')}, which now await review. "
        f"{len(done.unchanged):,} needed no change."
    )
    say_notes(f"{id_} keeps its wording: {reason}" for id_, reason in done.failures.items())
    raise typer.Exit(1 if done.failures else 0)
