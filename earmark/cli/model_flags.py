"""The flags that name a model or a judge, and say how to reach it."""

from __future__ import annotations

from pathlib import Path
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
        help="The model: random, first, longest, signal, openai:NAME, hf:REPO, whisper:REPO, "
        "python:MODULE:NAME or cascade:LISTENER+ANSWERER. For editing items: identity, noise, "
        "target or command:LINE.",
    ),
]
BaseUrls = Annotated[
    list[str] | None,
    typer.Option("--base-url", help="An OpenAI-compatible server. May be repeated."),
]
Profile = Annotated[
    str | None,
    typer.Option(help="The endpoint's limits: a name from `earmark profiles`, or a YAML file."),
]
Adapt = Annotated[
    list[str] | None,
    typer.Option(
        help="How audio that exceeds a limit may be changed: join, mono, resample, mp3, chunk or "
        "cut."
    ),
]
KeyVariable = Annotated[
    str | None,
    typer.Option("--api-key-env", help="The environment variable that holds the API key."),
]
MaxTokens = Annotated[
    int | None, typer.Option(min=1, help="The most tokens that a reply may have.")
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", help="Seconds to wait for each request. The default is 600."),
]
MoreSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--setting",
        metavar="KEY=VALUE",
        help="A model setting, such as temperature, seed or revision.",
    ),
]
Concurrency = Annotated[
    int, typer.Option(min=1, help="How many requests to send at the same time.")
]
RateLimit = Annotated[
    float | None,
    typer.Option("--rpm", min=0.01, help="Send at most this many requests per minute."),
]
Reuse = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="RUN",
        help="Use this folder's replies without a check: the model is the same. May be repeated.",
    ),
]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Ask for every reply again. Earlier ones stay in the log.")
]
Judge = Annotated[
    str | None, typer.Option(help="The model that scores open answers, reasoning or edits.")
]
JudgeUrls = Annotated[
    list[str] | None, typer.Option("--judge-base-url", help="The judge's server. May be repeated.")
]
JudgeSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--judge-setting",
        metavar="KEY=VALUE",
        help="A setting of the judge, such as profile or api_key_env.",
    ),
]
Reader = Annotated[
    str | None,
    typer.Option(help="A model that reads the replies in which the strict scorer finds no choice."),
]
ReaderUrls = Annotated[
    list[str] | None,
    typer.Option("--reader-base-url", help="The reader's server. May be repeated."),
]
ReaderSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--reader-setting",
        metavar="KEY=VALUE",
        help="A setting of the reader, such as profile or api_key_env.",
    ),
]
BatchSize = Annotated[
    int | None,
    typer.Option(
        min=1,
        help="Prompts at a time for hf:, whisper: or python:. With 1, hf: measures each reply.",
    ),
]
Prices = Annotated[
    list[str] | None,
    typer.Option(
        "--price",
        metavar="KEY=VALUE",
        help="The price of a million tokens. Give both input=PRICE and output=PRICE.",
    ),
]


def prices(pairs: list[str] | None) -> dict[str, object] | None:
    from earmark.core.records import parse_options

    if not pairs:
        return None
    return parse_options(earmark.Prices, as_mapping(pairs, "--price"), "--price").model_dump()


def model_settings(
    pairs: list[str] | None, flag: str = "--setting", /, **flags: object
) -> ModelSettings:
    """The settings from the `flags` that were given, and from the KEY=VALUE pairs of `flag`."""
    from earmark.core.records import parse_options

    given = {name: value for name, value in flags.items() if value not in (None, [], ())}
    if isinstance(adapt := given.get("adapt"), list):
        given["adapt"] = ",".join(adapt)
    return parse_options(earmark.ModelSettings, given | as_mapping(pairs, flag), flag)
