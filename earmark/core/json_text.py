"""Parsing JSON from a user's file, within a limit on how deep it may nest."""

import json
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.limits import DEEPEST_JSON


def parse_json(text: str, path: Path, *, strict: bool = True) -> Any:
    """Like `json.loads`, which raises ValueError. Too deep a value raises InputError."""
    try:
        value = json.loads(text, strict=strict)
    except RecursionError:
        raise too_deep(path) from None
    check_depth(value, path)
    return value


def check_depth(value: object, place: Path | str) -> None:
    level = [value]
    for _ in range(DEEPEST_JSON + 1):
        if not (containers := [each for each in level if isinstance(each, dict | list)]):
            return
        level = [
            v for each in containers for v in (each.values() if isinstance(each, dict) else each)
        ]
    raise too_deep(place)


def too_deep(place: Path | str) -> InputError:
    return InputError(
        f"{place}: the JSON is nested too deeply; the limit is {DEEPEST_JSON} levels. Check its "
        "brackets, and that it is the right file."
    )
