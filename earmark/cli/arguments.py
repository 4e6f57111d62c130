"""Arguments that several commands take."""

from typing import Annotated

import typer

from earmark.core.errors import InputError

Bench = Annotated[
    str,
    typer.Argument(
        metavar="BENCH",
        help="A benchmark folder, a release, a table of questions, published metadata, or "
        "hf://OWNER/NAME@REVISION.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(min=1, help="The number of worker processes. The default is one per core."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Do the work on the workers of this Dask scheduler."),
]
Options = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        metavar="KEY=VALUE",
        help="An option that the benchmark's page in the manual lists. May be repeated.",
    ),
]

Filters = Annotated[
    list[str] | None,
    typer.Option(
        "--filter",
        metavar="KEY=VALUE",
        help="Only items with this task, split, group, id or tag. May be repeated.",
    ),
]


def as_filters(filters: list[str] | None, flag: str = "--filter") -> dict[str, list[str]]:
    """For each name, all the values that were given for it."""
    values: dict[str, list[str]] = {}
    for each in filters or ():
        ((name, value),) = as_mapping([each], flag).items()
        values.setdefault(name, []).append(value)
    return values


def as_mapping(options: list[str] | None, flag: str = "--option") -> dict[str, str]:
    if malformed := [option for option in options or () if "=" not in option]:
        raise InputError(f"{flag} {malformed[0]} has no value. Write it as KEY=VALUE.")
    return dict(option.split("=", 1) for option in options or ())
