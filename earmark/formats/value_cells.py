"""Reading an answer that is a number, a span or a set from a row of any table or sheet."""

import re
from collections.abc import Sequence

from earmark.formats.answer_cells import resolve_answer
from earmark.language.number_answers import parse_number, parse_tolerance, written_unit
from earmark.language.set_answers import stored_set
from earmark.language.span_answers import parse_span
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row

VALUE_KINDS = ("number", "span", "set")


def typed_value(
    row: Row, kind: str, text: str, options: Sequence[str] = (), first_index: int | None = None
) -> str:
    """The text of a cell as an item stores it. Raises ValueError if it is not of that kind."""
    if kind == "set":
        return stored_set(
            _named_options(text, options, first_index) if options else entries_of(text)
        )
    text = _with_point(row, text)
    if kind == "span":
        return str(parse_span(text))
    parse_number(text)
    return text


def number_fields(
    row: Row, answers: Sequence[str], unit: str, tolerance: str
) -> dict[str, str | None]:
    """The `unit` and the `tolerance` of an item. Without a unit, the answer's own is asked for."""
    asked = unit or next(filter(None, map(written_unit, answers)), None)
    tolerance = _with_point(row, tolerance)
    for answer in answers:
        parse_tolerance(tolerance, parse_number(answer, asked), asked)
    return {"unit": asked, "tolerance": tolerance or None}


def entries_of(text: str) -> list[str]:
    """A list as in any cell, or else entries that are separated by commas."""
    if looks_like_a_list(text) and not re.search(r"[\"']", text):
        text = text.strip("[]")
    entries = Row(0, {"answer": text}).texts("answer") or ()
    if len(entries) == 1 and not looks_like_a_list(text):
        entries = tuple(re.split(r"[,，、]", entries[0]))
    return list(filter(None, map(str.strip, entries)))


def _named_options(text: str, options: Sequence[str], first_index: int | None) -> list[str]:
    if whole := resolve_answer(text, options, first_index=first_index):
        return [whole.option]
    named = set()
    for entry in text if re.fullmatch("[A-Z]+", text) else entries_of(text):
        if not (found := resolve_answer(entry, options, first_index=first_index)):
            raise ValueError(
                f"'{entry:.60}' is not one of the options; list their texts or letters, separated "
                "by |"
            )
        named.add(found.option)
    return [option for option in options if option in named]


def _with_point(row: Row, text: str) -> str:
    """In a file with semicolons, "1,500" is one and a half."""
    is_decimal = row.decimal_comma and not looks_like_a_list(text)
    if is_decimal and re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)", text):
        raise ValueError(
            f"the point in '{text}' may separate thousands; leave it out, or write a decimal comma"
        )
    return re.sub(r"(?<=\d),(?=\d)", ".", text) if is_decimal else text
