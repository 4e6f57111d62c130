"""A question's options and key, in the ways that people put them into a sheet."""

import re
from collections.abc import Callable
from string import ascii_lowercase

from earmark.core.tables import Row

CHOICE_COLUMN = re.compile(r"(?:choice|option)(?!s)_?([a-z]|\d+)")


def choices_in(row: Row) -> tuple[str, ...] | None:
    """From a list or from lettered columns. None if the row has neither."""
    listed = row.texts("choices") or row.texts("options")
    lettered = tuple(_lettered(row).values())
    if listed and lettered and listed != lettered:
        raise ValueError("choices and the choice_ columns differ; empty one of the two")
    if not (choices := listed or lettered):
        return None
    if len(filled := list(filter(None, choices))) < 2:
        raise ValueError('there is only one option; list two or more, as ["Yes", "No"]')
    if repeated := [choice for choice in filled if filled.count(choice) > 1]:
        raise ValueError(f"the option '{repeated[0]}' is listed twice; change one")
    return choices


def answer_in(
    row: Row, choices: tuple[str, ...], remark: Callable[[str], None] = lambda _: None
) -> str:
    """The option that the row's answer names. `remark` is told if that took interpreting."""
    answer = row.required("answer")
    if answer in choices:
        return answer
    if len(alike := [c for c in choices if c.casefold() == answer.casefold()]) == 1:
        remark("the answer was given its option's letter case")
        return alike[0]
    by_letter = _lettered(row) or dict(zip(ascii_lowercase, choices, strict=False))
    # Among the notes A, C and E, the answer B is a mistake and not the second option.
    could_be_an_option = any(len(choice) == 1 and choice.isalpha() for choice in choices)
    if answer.isalpha() and not could_be_an_option and by_letter.get(answer.lower()):
        remark("the answer was read as an option's letter")
        return by_letter[answer.lower()]
    options = ", ".join(f"'{choice}'" for choice in choices)
    raise ValueError(f"the answer '{answer}' is no option; copy one of {options}")


def _lettered(row: Row) -> dict[str, str]:
    """The filled cells of `choice_a`, `choice_b`..., by their letter or number."""
    matches = filter(None, map(CHOICE_COLUMN.fullmatch, row.raw))
    in_order = sorted(matches, key=lambda match: match[1].rjust(9))
    return {match[1]: row[match[0]] for match in in_order if row[match[0]]}
