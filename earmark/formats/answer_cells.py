"""Which columns of a table hold a question's options, and which option an answer cell names."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from string import ascii_lowercase
from typing import Literal, NamedTuple

_OPTION_COLUMN = re.compile(r"(?:choice|option)(?!s)_?(?P<label>[a-z]|\d+)|(?P<bare>[a-h])")

_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")

MatchedBy = Literal["text", "letter case", "value", "letter", "index"]


class ResolvedAnswer(NamedTuple):
    option: str
    matched_by: MatchedBy


def option_columns(columns: Iterable[str], *, bare_letters: bool = False) -> dict[str, str]:
    """Map columns such as `choice_a` or `option_1` to their letter or number, in that order.

    With `bare_letters`, the columns `a` to `h` count as options too.
    """
    labels = {
        match[0]: match["label"] or match["bare"]
        for match in map(_OPTION_COLUMN.fullmatch, columns)
        if match and (bare_letters or match["label"])
    }
    return dict(sorted(labels.items(), key=lambda pair: (len(pair[1]), pair[1])))


def resolve_answer(
    cell: str,
    options: Sequence[str],
    *,
    letters: Sequence[str] = ascii_lowercase,
    first_index: int | None = None,
) -> ResolvedAnswer | None:
    """Find the option that the cell names, or return None.

    The cell may hold the option's text, that text in another letter case, the same number, or the
    option's letter. It may hold an index only if `first_index`, the index of the first option, is
    given. A number is then always an index, because the options of a counting question are numbers
    too.
    """
    if first_index is not None and cell.isdecimal():
        position = int(cell) - first_index
        return ResolvedAnswer(options[position], "index") if 0 <= position < len(options) else None
    if same := [option for option in options if option.strip() == cell]:
        return ResolvedAnswer(same[0], "text")
    alike = [option for option in options if option.strip().casefold() == cell.casefold()]
    if len(alike) == 1:
        return ResolvedAnswer(alike[0], "letter case")
    if option := option_of_equal_value(cell, options):
        return ResolvedAnswer(option, "value")
    # If the options are the musical notes A, C and E, the answer B is a mistake.
    if any(len(option) == 1 and option.isalpha() for option in options):
        return None
    lettered = dict(zip(letters, options, strict=False)).get(cell.strip("().").lower())
    return ResolvedAnswer(lettered, "letter") if lettered else None


def option_of_equal_value(cell: str, options: Sequence[str]) -> str | None:
    """The only option that is the same number or truth value, as "1.0" is for 1."""
    equal = {option for option in options if _value_of(option) == _value_of(cell)}
    return equal.pop() if len(equal) == 1 and _value_of(cell) is not None else None


def _value_of(text: str) -> Decimal | str | None:
    text = text.strip().lower()
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    return text if text in ("true", "false") else None
