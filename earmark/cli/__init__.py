"""The `earmark` command. A command imports its work only when it runs, to keep `--help` quick."""

import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from earmark.cli import (
    browsing,
    building,
    caching,
    checking,
    combining,
    comparing,
    demo,
    evaluating,
    fixing,
    hearing,
    ideas,
    import_export,
    releasing,
    reviewing,
    sweeping,
)
from earmark.cli.command_list import CommandsByJob
from earmark.cli.output import printable
from earmark.core.errors import EarmarkError
from earmark.core.remarks import noting_undone
from earmark.core.text import ENCODING_VARIABLE, checked_encoding

app = typer.Typer(
    cls=CommandsByJob,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for module in (
    demo,
    building,
    fixing,
    ideas,
    import_export,
    browsing,
    checking,
    evaluating,
    combining,
    comparing,
    sweeping,
    hearing,
    releasing,
):
    app.add_typer(module.app)
app.add_typer(reviewing.app, name="review")
app.add_typer(caching.app, name="cache")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        print(f"earmark {metadata.version('earmark')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    debug: Annotated[
        bool, typer.Option("--debug", help="Show the full traceback of an error.")
    ] = False,
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The encoding of input files that are not Unicode, such as cp1250 or gb18030.",
        ),
    ] = None,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Build, review, check, release and score audio benchmarks.

    The exit status is 0 on success, 1 if errors were found or some work is unfinished, and 2 for
    bad input or usage.
    """
    if encoding is not None:
        earlier = os.environ.get(ENCODING_VARIABLE, "")
        os.environ[ENCODING_VARIABLE] = checked_encoding(encoding, "--encoding")
        context.call_on_close(lambda: os.environ.update({ENCODING_VARIABLE: earlier}))


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):  # the terminal may not support every character
        sys.stdout.reconfigure(errors="backslashreplace")
    # A large benchmark is millions of long-lived objects, which the garbage collector would rescan
    # too often at its default threshold.
    gc.set_threshold(100_000)
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING, force=True)
    try:
        with noting_undone() as undone:
            app(_with_encoding_first([w for w in arguments if w != "--debug"]), prog_name="earmark")
    except SystemExit as end:
        sys.exit(end.code or int(bool(undone)))
    except Exception as error:
        if "--debug" in arguments:  # it may come before or after the command
            raise
        print(f"error: {printable(_describe(error))}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, EarmarkError) else 1)


def _with_encoding_first(arguments: list[str]) -> list[str]:
    """The option belongs before the command, but people also type it after."""
    for index, word in enumerate(arguments):
        if word.partition("=")[0] == "--encoding":
            end = index + (1 if "=" in word else 2)
            if end <= len(arguments):
                return [*arguments[index:end], *arguments[:index], *arguments[end:]]
    return arguments


def _describe(error: Exception) -> str:
    if isinstance(error, EarmarkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror}. Fix that and run the command again; it resumes."
    return f"unexpected {type(error).__name__}: {error}. Run again with --debug for the traceback."
