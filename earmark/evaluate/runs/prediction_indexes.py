"""Predictions that name an option by its index, or by a label from their own row."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from earmark.core.errors import InputError
from earmark.evaluate.scoring.results import Trial
from earmark.formats.answer_cells import as_index, resolve_answer
from earmark.formats.option_cells import LIST_COLUMNS, labelled_options
from earmark.tables.rows import Row


class Predicted(NamedTuple):
    """A row's reply to a multiple-choice question."""

    text: str
    row: Row
    trial: Trial
    #: Whether the file stores it as a number, and not as a text.
    is_number: bool

    @property
    def options(self) -> tuple[str, ...]:
        return self.trial.prompt.choices

    def by_own_label(self) -> str | None:
        """With the options A, C and D, the reply C means the second."""
        for column in LIST_COLUMNS:
            with suppress(ValueError):
                option = labelled_options(self.row, column).get(self.text.strip("(). ").lower())
                if option in self.options and self.text not in self.options:
                    return option
        return None

    def by_index(self, first_index: int) -> str | None:
        index = as_index(self.text)
        is_valid = index is not None and 0 <= index - first_index < len(self.options)
        return self.options[index - first_index] if is_valid and index is not None else None


def first_index_of_predictions(
    predicted: Sequence[Predicted], given: int | Literal["none"] | None, path: Path
) -> int | None:
    """None if they are not indexes. Raises InputError if they can be read in two ways."""
    if given is not None:
        return None if given == "none" else given
    numbers = [each for each in predicted if as_index(each.text) is not None]
    others = [each for each in predicted if each.text != "-1" and as_index(each.text) is None]
    if len(numbers) <= len(others) or any(resolve_answer(e.text, e.options) for e in others):
        return None
    fitting = [first for first in (0, 1) if all(each.by_index(first) for each in numbers)]
    if 0 not in fitting and all(each.trial.prompt.labels[:1] == ("1",) for each in numbers):
        return None  # The prompt itself numbers these options.
    of_answers = {first for each in numbers if (first := _first_index_of_answer(each)) is not None}
    if len(of_answers) == 1 and of_answers <= set(fitting):
        fitting = list(of_answers)
    if all(re.search(r"\d", "".join(each.options)) or _is_option(each) for each in numbers):
        # A model may well reply "3" to a question about a count.
        are_options = all(map(_is_option, numbers))
        is_suspect = of_answers or not are_options or all(each.is_number for each in numbers)
        differs = any(e.by_index(first) != e.text for first in fitting for e in numbers)
        if not (is_suspect and differs):
            return None
        if of_answers == set(fitting) and not are_options:
            return fitting[0]
    elif len(fitting) == 1:
        return fitting[0]
    example = numbers[0]
    raise InputError(
        f"{path}: the predictions are numbers, such as {example.text} in row {example.row.number}, "
        "and it is unclear which options they name. Add --option prediction_first_index=0 or "
        "prediction_first_index=1 if they are indexes, or prediction_first_index=none if not."
    )


def _is_option(predicted: Predicted) -> bool:
    return resolve_answer(predicted.text, predicted.options) is not None


def _first_index_of_answer(predicted: Predicted) -> int | None:
    """If the row gives its answer as an index too, the index of the first option."""
    cells = (predicted.row[name] for name in ("answer", "answer_index", "answer_idx", "label"))
    cell, answer = next(filter(None, cells), ""), predicted.trial.answer
    if (index := as_index(cell)) is None or cell == answer or answer not in predicted.options:
        return None
    return index - predicted.options.index(answer)
