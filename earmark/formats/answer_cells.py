"""Which option an answer cell names, in any table or sheet."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from string import ascii_lowercase
from typing import Literal, NamedTuple

from earmark.formats.option_cells import typed_letters
from earmark.tables.rows import Row

_LABELLED_ANSWER = re.compile(r"\(?(?P<letter>[A-Za-z])[.):]\s+(?P<text>.+)")
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_MOST_FAULTY_INDEXES = 0.2

MatchedBy = Literal["text", "letter case", "value", "letter", "index"]


class ResolvedAnswer(NamedTuple):
    option: str
    matched_by: MatchedBy


def typed_answer(row: Row, options: Sequence[str]) -> ResolvedAnswer:
    """The option that a person named in a sheet. Raises ValueError if the cell names none."""
    cell = row.required("answer")
    answer = resolve_answer(cell, options, letters=typed_letters(row) or ascii_lowercase)
    if answer is None:
        raise _not_an_option(cell, options)
    return answer


def check_answer(answer: str | None, options: Sequence[str]) -> None:
    """Raise ValueError if there are options and an answer, but it is not exactly one of them."""
    if options and answer is not None and answer not in options:
        raise _not_an_option(answer, options)


def resolve_answer(
    cell: str,
    options: Sequence[str],
    *,
    letters: Sequence[str] = ascii_lowercase,
    first_index: int | None = None,
) -> ResolvedAnswer | None:
    """Find the option that the cell names, or return None.

    The cell may hold the option's text, that text with another letter case or spacing, the same
    number, or the option's letter. It may hold an index only if `first_index`, the index of the
    first option, is given. A number is then always an index, because the options of a counting
    question are numbers too.
    """
    if first_index is not None and (index := as_index(cell)) is not None:
        position = index - first_index
        return ResolvedAnswer(options[position], "index") if 0 <= position < len(options) else None
    if same := [option for option in options if option.strip() == cell]:
        return ResolvedAnswer(same[0], "text")
    alike = [option for option in options if _folded(option) == _folded(cell)]
    if len(alike) == 1:
        return ResolvedAnswer(alike[0], "letter case")
    if option := option_of_equal_value(cell, options):
        return ResolvedAnswer(option, "value")
    labelled = _LABELLED_ANSWER.fullmatch(cell)
    by_letter = dict(zip(letters, options, strict=False))
    if labelled and by_letter.get(labelled["letter"].lower(), "").strip() == labelled["text"]:
        return ResolvedAnswer(by_letter[labelled["letter"].lower()], "letter")
    unlettered = [o for o in options if (m := _LABELLED_ANSWER.fullmatch(o)) and m["text"] == cell]
    if len(unlettered) == 1:
        return ResolvedAnswer(unlettered[0], "text")
    # If the options are the musical notes A, C and E, the answer B is a mistake.
    if any(len(option) == 1 and option.isalpha() for option in options):
        return None
    lettered = by_letter.get(cell.strip("().").lower())
    return ResolvedAnswer(lettered, "letter") if lettered else None


def first_index_of(
    questions: Iterable[tuple[str, Sequence[str]]], is_named_index: bool = False
) -> int | None:
    """If these answers, each with its options, are indexes, the index of the first option.

    Raises ValueError if they can be read in two ways.
    """
    given = [(as_index(cell), cell, options) for cell, options in questions if cell and options]
    answered = [(index, cell, options) for index, cell, options in given if index is not None]
    # A few other cells may be faulty, but one that names an option shows that these are texts.
    if 2 * len(answered) <= len(given) or any(
        index is None and resolve_answer(cell, options) for index, cell, options in given
    ):
        return None
    unmatched = [options for _, cell, options in answered if not resolve_answer(cell, options)]
    if not (unmatched or is_named_index):
        return None
    misfits = [
        sum(not 0 <= index - first < len(options) for index, _, options in answered)
        for first in (0, 1)
    ]
    fitting = [first for first in (0, 1) if not misfits[first]]
    has_text_options = any(not re.search(r"\d", "".join(options)) for options in unmatched)
    if not (has_text_options or is_named_index or len(unmatched) == len(answered)):
        if not fitting:
            return None  # These are counting questions, some of which have a faulty answer.
        raise ValueError("the answers are numbers, and only some of them are among the options")
    if len(fitting) == 1:
        return fitting[0]
    if not fitting and min(misfits) <= _MOST_FAULTY_INDEXES * len(answered):
        return misfits.index(min(misfits))  # QA reports the others.
    if len(unmatched) == len(answered):
        return None  # No answer is misread. QA reports them all, and scoring stops.
    raise ValueError("the answers are numbers, but it is unclear if they count from 0 or 1")


def option_of_equal_value(cell: str, options: Sequence[str]) -> str | None:
    """The only option that is the same number or truth value, as "1.0" is for 1."""
    equal = {option for option in options if _value_of(option) == _value_of(cell)}
    return equal.pop() if len(equal) == 1 and _value_of(cell) is not None else None


def _not_an_option(answer: str, options: Sequence[str]) -> ValueError:
    listed = ", ".join(f"'{option}'" for option in options)
    return ValueError(
        f"the answer '{answer}' is not one of the options; give one of {listed} as the answer"
    )


def _folded(text: str) -> list[str]:
    """Text that was copied from a page often has no-break spaces, and a Mac splits accents."""
    return unicodedata.normalize("NFC", text).casefold().split()


def as_index(cell: str) -> int | None:
    """pandas writes 1 as 1.0 in a column that has an empty cell."""
    whole = re.fullmatch(r"(\d{1,9})(?:\.0+)?", cell)
    return int(whole[1]) if whole else None


def _value_of(text: str) -> Decimal | str | None:
    text = text.strip().lower()
    if _PLAIN_NUMBER.fullmatch(text):
        return Decimal(text)
    return text if text in ("true", "false") else None
