"""The flags that name a model or a judge, and say how to reach it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

import earmark
from earmark.cli.arguments import as_mapping

if TYPE_CHECKING:
    from earmark.models.model import ModelSettings

Spec = Annotated[
    str,
    typer.Option(
        "--model",
        help="random, first, longest, signal, openai:NAME, hf:REPO, whisper:REPO, "
        "python:MODULE:NAME or cascade:LISTENER+READER; to edit: identity, noise, target or "
        "command:LINE.",
    ),
]
BaseUrls = Annotated[
    list[str] | None,
    typer.Option("--base-url", help="An OpenAI-compatible server; may be repeated."),
]
Profile = Annotated[
    str | None, typer.Option(help="The endpoint's limits: see `earmark profiles`, or give a file.")
]
Adapt = Annotated[
    list[str] | None,
    typer.Option(help="Allow, for audio over a limit: join, mono, resample, mp3, chunk or cut."),
]
KeyVariable = Annotated[
    str | None, typer.Option("--api-key-env", help="The variable that holds the API key.")
]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="Per reply.")]
Timeout = Annotated[float | None, typer.Option("--timeout", help="Seconds per request [600].")]
MoreSettings = Annotated[
    list[str] | None,
    typer.Option("--setting", metavar="KEY=VALUE", help="Such as temperature, seed or revision."),
]
Concurrency = Annotated[int, typer.Option(min=1, help="Requests in flight at once.")]
RateLimit = Annotated[
    float | None, typer.Option("--rpm", min=0.01, help="At most this many requests a minute.")
]
Judge = Annotated[str | None, typer.Option(help="The model that scores reasoning or edits.")]
JudgeUrls = Annotated[
    list[str] | None, typer.Option("--judge-base-url", help="The judge's server; may be repeated.")
]
JudgeSettings = Annotated[
    list[str] | None,
    typer.Option("--judge-setting", metavar="KEY=VALUE", help="Such as profile or api_key_env."),
]


def model_settings(
    pairs: list[str] | None, flag: str = "--setting", /, **flags: object
) -> ModelSettings:
    """From the `flags` that were given, and the KEY=VALUE pairs of `flag`."""
    from earmark.core.records import parse_options

    given = {name: value for name, value in flags.items() if value not in (None, [], ())}
    if isinstance(adapt := given.get("adapt"), list):
        given["adapt"] = ",".join(adapt)
    return parse_options(earmark.ModelSettings, given | as_mapping(pairs, flag), flag)
