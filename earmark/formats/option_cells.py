"""Reading a question's options from a row of any table or sheet."""

import re
from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from earmark.core.storage.files import writable
from earmark.core.text import natural_order
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, cell_text

#: The columns that hold all the options in one cell.
LIST_COLUMNS = ("choices", "options")

_OPTION_COLUMN = re.compile(r"(?:choice|option)(?!s)_?(?P<label>[a-z]|\d+)|(?P<bare>[a-h])")
_OPENING_LETTER = re.compile(r"\(?[A-Za-z][.):]")
_DOUBTFUL_SEPARATORS = (", ", ",", "，", "、", "；", " / ")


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


def options_in_cell(
    row: Row, column: str, answer: str, on_doubtful_split: Callable[[], None] = lambda: None
) -> tuple[str, ...]:
    """The options as they are written in one cell, faults included.

    The cell holds a list, a mapping from letters to options, or texts with separators. A comma may
    also stand inside an option, so it separates them only if the `answer` confirms that.
    """
    cell = row[column]
    if labelled := labelled_options(row, column):
        return tuple(labelled.values())
    texts = row.texts(column) or ()
    if looks_like_a_list(cell):
        return tuple(
            writable(entry) if isinstance(entry, str) else text
            for entry, text in zip(row.nested(column), texts, strict=True)
        )
    is_split_at_letters = len(texts) > 1 and all(map(_OPENING_LETTER.match, texts))
    if not is_split_at_letters and (lettered := lettered_options(cell)) and not lettered[0]:
        return lettered[1]
    separator = next((each for each in _DOUBTFUL_SEPARATORS if each in cell), None)
    if len(texts) != 1 or separator is None or answer == texts[0]:
        return texts
    options = tuple(filter(None, map(str.strip, texts[0].split(separator))))
    if answer.casefold() not in map(str.casefold, options):
        raise ValueError(
            f"it is unclear where the options in '{cell:.60}' end; separate them with |"
        )
    on_doubtful_split()
    return options


def labelled_options(row: Row, column: str) -> dict[str, str]:
    """By their labels in lower case, the options of a cell that gives each a label.

    That is `{"A": "dog"}`, `{"label": ["A"], "text": ["dog"]}`, or a list of such pairs.
    """
    if not re.match(r"(?:\[\s*)?\{", row[column]):
        return {}
    given = row.nested(column)
    try:
        if isinstance(given, list):
            pairs = [
                (_label_of(entry, label), entry["text"])
                for entry, label in zip(given, ascii_lowercase, strict=False)
            ]
        elif isinstance(given.get("text"), list):
            labels = _label_of(given, ascii_lowercase[: len(given["text"])])
            pairs = list(zip(labels, given["text"], strict=True))
        else:
            pairs = list(given.items())
    except (AttributeError, KeyError, TypeError, ValueError):
        pairs = [("", [])]
    options = {cell_text(label).strip("().").lower(): text for label, text in pairs}
    if len(options) < len(pairs) or any(isinstance(text, list | dict) for text in options.values()):
        raise ValueError(f'{column} is not a list of options; write it as ["one", "two"]')
    is_ordered = all(
        re.fullmatch(r"(?:(?:choice|option)_?)?(?:[a-z]|\d+)", each) for each in options
    )
    order = sorted(options, key=natural_order) if is_ordered else options
    return {label: writable(str(options[label])) for label in order if options[label] is not None}


def _label_of(entry: dict[str, Any], default: str) -> Any:
    return next((entry[name] for name in ("label", "key", "id") if name in entry), default)


def lettered_options(text: str) -> tuple[str, tuple[str, ...]] | None:
    """Split "Who? (A) dog (B) cat" into what stands before the options, and the options."""
    for form in (r"\({}\)\s*", r"{}\)\s*", r"{}\.\s+", r"{}:\s+"):
        for letters in (ascii_uppercase, ascii_lowercase):
            pieces = [text]
            for letter in letters:
                split = re.split(
                    rf"(?:^|(?<=[\s,;|?])){form.format(letter)}", pieces[-1], maxsplit=1
                )
                if len(split) == 1:
                    break
                pieces[-1:] = split
            before, *options = (piece.strip(" \t\n,;|") for piece in pieces)
            if len(options) > 1 and all(options):
                return before, tuple(options)
    return None


def options_in_columns(
    row: Row, columns: Iterable[str], *, keeps_spaces: bool = False
) -> tuple[str, ...]:
    """One option from each column, up to the last that is filled."""
    used = list(columns)
    while used and not row[used[-1]]:
        used.pop()
    return tuple(row.as_written(column) if keeps_spaces else row[column] for column in used)


def typed_options(row: Row, answer: str) -> tuple[str, ...]:
    """The options that a person typed in a sheet, without padding and without empty columns."""
    column = next((name for name in LIST_COLUMNS if row[name]), None)
    listed = tuple(map(cell_text, options_in_cell(row, column, answer))) if column else ()
    in_columns = tuple(filter(None, options_in_columns(row, option_columns(row.raw))))
    if listed and in_columns and listed != in_columns:
        raise ValueError(f"{column} and the choice_ columns differ; empty one of the two")
    return listed or in_columns


def typed_letters(row: Row) -> list[str]:
    """The letters of the filled option columns. If `choice_b` is empty, C is still `choice_c`."""
    for column in LIST_COLUMNS:
        if labelled := labelled_options(row, column):
            return list(labelled)
    labels = option_columns(row.raw)
    return [label for column, label in labels.items() if row[column] and label.isalpha()]


def check_options(options: Sequence[str], *, allows_empty: bool = False) -> None:
    """Raise ValueError unless there are two or more options, and all differ."""
    filled = [option for option in options if option.strip()]
    if len(filled) < len(options) and not allows_empty:
        raise ValueError("one of the options is empty; fill it in or remove it")
    if len(filled) < 2:
        found = "only one option" if filled else "no option"
        raise ValueError(f'there is {found}; list two or more, such as ["Yes", "No"]')
    if repeated := [option for option in filled if filled.count(option) > 1]:
        raise ValueError(f"the option '{repeated[0]}' is listed twice; change one")
