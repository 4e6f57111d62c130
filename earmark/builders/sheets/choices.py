"""Reading a question's options and answer from a row of a sheet."""

from collections.abc import Callable
from string import ascii_lowercase

from earmark.formats.answer_cells import option_columns, resolve_answer
from earmark.tables.rows import Row

_REMARKS = {
    "letter case": "the answer's letter case or spacing was changed to match its option",
    "letter": "the answer was read as an option's letter",
}


def choices_in(row: Row) -> tuple[str, ...] | None:
    """Read the options from a list or from one column each. Return None if there are none."""
    listed = row.texts("choices") or row.texts("options")
    in_columns = tuple(_options_by_label(row).values())
    if listed and in_columns and listed != in_columns:
        raise ValueError("choices and the choice_ columns differ; empty one of the two")
    if not (choices := listed or in_columns):
        return None
    if len(filled := list(filter(None, choices))) < 2:
        raise ValueError('there is only one option; list two or more, such as ["Yes", "No"]')
    if repeated := [choice for choice in filled if filled.count(choice) > 1]:
        raise ValueError(f"the option '{repeated[0]}' is listed twice; change one")
    return choices


def answer_in(
    row: Row, choices: tuple[str, ...], remark: Callable[[str], None] = lambda _: None
) -> str:
    """Return the option that the row's answer names. Call `remark` if it is not an exact copy."""
    cell = row.required("answer")
    # If `choice_b` is empty, the letter C still means `choice_c`.
    letters = list(filter(str.isalpha, _options_by_label(row))) or ascii_lowercase
    if (answer := resolve_answer(cell, choices, letters=letters)) is None:
        options = ", ".join(f"'{choice}'" for choice in choices)
        raise ValueError(f"the answer '{cell}' is not one of the options; copy one of {options}")
    if answer.matched_by in _REMARKS:
        remark(_REMARKS[answer.matched_by])
    return answer.option


def _options_by_label(row: Row) -> dict[str, str]:
    """The filled cells of `choice_a`, `choice_b` and so on, by their letter or number."""
    return {label: row[column] for column, label in option_columns(row.raw).items() if row[column]}
