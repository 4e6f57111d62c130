"""`hear` and `profiles`."""

import json
from typing import Annotated

import typer

import earmark
from earmark.cli import model_flags as flags
from earmark.cli.arguments import Options, as_mapping
from earmark.cli.output import print_table, say

app = typer.Typer()


@app.command()
def hear(
    model: flags.Spec,
    benchmark: Annotated[
        str | None,
        typer.Argument(
            metavar="[BENCH]",
            help="Test only what this benchmark needs, and list the tasks that a failure affects.",
        ),
    ] = None,
    base_urls: flags.BaseUrls = None,
    profile: flags.Profile = None,
    adapt: flags.Adapt = None,
    key_variable: flags.KeyVariable = None,
    max_tokens: flags.MaxTokens = None,
    timeout_s: flags.Timeout = None,
    more_settings: flags.MoreSettings = None,
    concurrency: flags.Concurrency = 8,
    rate_limit: flags.RateLimit = None,
    options: Options = None,
    long_clip_s: Annotated[
        float | None,
        typer.Option(
            "--seconds",
            min=5,
            max=3600,
            help="The length of the long clip. The default is 45, or the length of the longest "
            "clip in BENCH.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """Test what a model hears.

    It tests whether the model hears audio at all, the end of a long clip, a second clip, and the
    difference between left and right.
    """
    settings = flags.model_settings(
        more_settings,
        base_urls=base_urls,
        profile=profile,
        adapt=adapt,
        api_key_env=key_variable,
        max_tokens=max_tokens,
        timeout_s=timeout_s,
    )
    found = earmark.check_hearing(
        model,
        benchmark,
        settings=settings,
        long_clip_s=long_clip_s,
        pace=earmark.Pace(concurrency=concurrency, requests_per_minute=rate_limit),
        options=as_mapping(options),
    )
    if as_json:
        print(json.dumps({"probes": [each.model_dump() for each in found]}, indent=2))
    else:
        rows = ([each.faculty, each.verdict, f"{each.right} of {each.asked}"] for each in found)
        print_table([f"Does {model} hear", "verdict", "right"], rows, text_columns=2)
        for warning in filter(None, (each.warning() for each in found)):
            say(warning)
    raise typer.Exit(0 if all(each.verdict == "heard" for each in found) else 1)


@app.command()
def profiles() -> None:
    """List the endpoint profiles and their limits."""
    from earmark.models.chat.profiles import shipped_profiles

    def limit(value: float | None, unit: float = 1) -> str:
        return "" if value is None else f"{value / unit:,.0f}"

    print_table(
        [
            "profile",
            "API key variable",
            "audio part",
            "streams",
            "MB",
            "MB a clip",
            "seconds",
            "clips",
            "channels",
        ],
        (
            [
                each.name,
                each.api_key_env,
                each.audio_part,
                "yes" if each.stream else "no",
                limit(each.max_bytes, 1e6),
                limit(each.max_file_bytes, 1e6),
                *map(limit, (each.max_seconds, each.max_clips, each.max_channels)),
            ]
            for each in shipped_profiles().values()
        ),
        text_columns=4,
    )
    say(
        "To change a profile, give --profile a YAML file that contains, for example: "
        "{extends: vllm, max_seconds: 30}"
    )
