"""What each column of an errata sheet is: a field, a tag, something to read, or unknown."""

import difflib
import json
from collections.abc import Iterable
from contextlib import suppress

from earmark.benchmark.item import Item, Tag
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.formats.option_cells import LIST_COLUMNS, option_columns
from earmark.tables.rows import Row, cell_text, column_key

TEXT_FIELDS = ("question", "thinking", "split")
#: QA's advice is for the maintainer, whereas a reason is published.
ADVICE = "qa_advice"
#: `current_answer` shows the answer as it was. Only `answer` sets it, so no row reverts an item.
CURRENT = "current_"
SHOWN_FIELDS = ("question", "choices", "answer")

_COLUMNS = ("id", "digest", "drop", "reason", *TEXT_FIELDS, *LIST_COLUMNS, "answer", "cue")
_NEW_TAG = "tag:"
_LONGEST_SHOWN = 2_000


class ErrataColumns:
    """Sorts the columns of the rows that it is given, and remembers what it met."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._tag_names: dict[str, str] = {}
        self._textual_tags: set[str] = set()
        for item in items:
            for tag, value in item.tags.items():
                self._tag_names[column_key(tag)] = tag
                self._textual_tags.update([tag] if isinstance(value, str) else [])
        self._new_tags: set[str] = set()
        self._ignored: set[str] = set()

    def tag_cells(self, row: Row, from_flags: bool) -> dict[str, str]:
        """The row's cells for tags, by the tag's name. Only a flag can empty a tag."""
        fields, cells = {*_COLUMNS, *option_columns(row.raw)}, {}
        for column in row.raw:
            if column in fields or not (row[column] or from_flags):
                continue
            if not from_flags and self._is_only_shown(column):
                continue
            if tag := self._tag_name(column):
                cells[tag] = row[column]
            elif from_flags:
                raise ValueError(f"'{column}' is not a field or a tag. {_how_to_add(column)}")
            else:
                self._ignored.add(column)
        return cells

    def tag_value(self, tag: str, text: str) -> Tag:
        """A tag that holds only numbers goes on holding numbers."""
        if tag in self._tag_names.values() and tag not in self._textual_tags:
            for number_type in (int, float):
                with suppress(ValueError):
                    return number_type(text)
        return text

    def notes(self) -> list[str]:
        return [
            *(f"'{tag}' is a new tag." for tag in sorted(self._new_tags)),
            *(
                f"The column '{column}' is not a field or a tag, so it was ignored. "
                f"{_how_to_add(column)}."
                for column in sorted(self._ignored)
            ),
        ]

    def _is_only_shown(self, column: str) -> bool:
        if column in self._tag_names:
            return False
        field = column.removeprefix(CURRENT)
        return column == ADVICE or field in SHOWN_FIELDS or field in self._tag_names

    def _tag_name(self, column: str) -> str | None:
        """None for an unknown column. Raises ValueError for one that seems meant to set a field."""
        name = column.removeprefix(_NEW_TAG).strip("_") if _NEW_TAG in column else column
        if name == PARENT_TAG or (column in Item.model_fields and column not in self._tag_names):
            raise ValueError(f"'{name}' cannot be corrected here; change it in the item's source")
        if name in self._tag_names:
            return self._tag_names[name]
        if column.startswith(_NEW_TAG) and name:
            self._new_tags.add(name)
            return name
        if near := difflib.get_close_matches(column, [*_COLUMNS, *self._tag_names], 1, 0.75):
            raise ValueError(
                f"'{column}' is not a field or a tag. Did you mean '{near[0]}'? "
                f"{_how_to_add(column)}"
            )
        return None


def shown_value(item: Item, name: str) -> str:
    """A field or a tag on one line, and short enough for a cell of any spreadsheet."""
    value = getattr(item, name) if name in SHOWN_FIELDS else item.tags.get(name)
    if isinstance(value, tuple):
        value = json.dumps(value, ensure_ascii=False) if value else None
    printable = "".join(c if c.isprintable() else " " for c in cell_text(value)[:_LONGEST_SHOWN])
    return " ".join(printable.split())


def _how_to_add(column: str) -> str:
    return f"To add a new tag, write {_NEW_TAG}{column}"
