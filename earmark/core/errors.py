"""Errors that are shown to the user, and helpers for writing their messages."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from types import ModuleType

_MAX_PROBLEMS_SHOWN = 50


class EarmarkError(Exception):
    """Work could not be finished. The message names the cause and, where one exists, a remedy."""

    exit_status = 1


class InputError(EarmarkError):
    """A file, setting or argument must be corrected before anything can be done."""

    exit_status = 2


def listing(headline: str, problems: Sequence[str], most: int = _MAX_PROBLEMS_SHOWN) -> str:
    """Join several problems into one message, so that the user can fix them all at once."""
    lines = [f"  {problem}" for problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"  ... and {len(problems) - most:,} more")
    return "\n".join([f"{headline}:", *lines])


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """Return a sentence that suggests the closest valid name and lists all valid names."""
    names = sorted(known)
    valid = f"Choose from: {', '.join(names)}."
    nearest = difflib.get_close_matches(wrong.casefold(), names, n=1, cutoff=0.5)
    return f"Did you mean '{nearest[0]}'? {valid}" if nearest else valid


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun, such as '1 item' or '1,200 items'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error.name} is not installed. In Earmark's folder, run: pip install '.[{extra}]'"
        ) from error
