"""Errors that are meant for the user, and the phrases that make them useful."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from types import ModuleType

_MOST_PROBLEMS_SHOWN = 50


class EarmarkError(Exception):
    """Work could not be finished. The message names the cause and, where one exists, a remedy."""

    exit_status = 1


class InputError(EarmarkError):
    """A file, setting or argument must be corrected before anything can be done."""

    exit_status = 2


def listing(headline: str, problems: Sequence[str], most: int = _MOST_PROBLEMS_SHOWN) -> str:
    """Several problems as one message, so that the user can mend them all in one go."""
    lines = [f"  {problem}" for problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  ... and {len(problems) - most:,} more")
    return "\n".join([f"{headline}:", *lines])


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """A sentence that leads from a mistyped name to a valid one."""
    names = sorted(known)
    valid = f"Choose from: {', '.join(names)}."
    nearest = difflib.get_close_matches(wrong.casefold(), names, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'? {valid}" if nearest else valid


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 item', '1,200 items'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed. In Earmark's folder, run: pip install '.[{extra}]'"
        ) from error
