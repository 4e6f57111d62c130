"""Read tables as people save them: CSV in any dialect, xlsx, JSON, JSON Lines and Parquet."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from earmark.core.errors import InputError, counted, listing
from earmark.core.remarks import remark
from earmark.core.storage.files import writable
from earmark.core.text import read_text
from earmark.core.times import parse_seconds
from earmark.tables import arrow_files, table_files
from earmark.tables.cell_formats import ShownCell
from earmark.tables.cell_lists import looks_like_a_list, parse_nested

T = TypeVar("T")

#: A column's name, or several names of which one must be present.
Requirement = str | tuple[str, ...]

_MAX_LINES_ABOVE_HEADER = 50
_CHARACTERS_IN_A_PART = 1_000_000
_SUMMARY_LABEL = re.compile(
    r"(?:(?:grand |sub)?totals?(?: \w+)?|sum|average|mean|count|summe|gesamt|somme|suma"
    r"|合计|合計|总计|總計|합계) ?[:：]?",
    re.IGNORECASE,
)
#: A row with "ms" stays, and is refused, because the times under it are not in seconds.
_UNIT = re.compile(
    r"[(\[](?!ms|min|samples|frames)[^\d()\[\]]{1,20}[)\]]|-|%|s|secs?|seconds|Hz|dB"
)
_AMOUNT = re.compile(r"[-+$€£]?\d[\d.,: ]*(?:%| [a-z]+)?")


class MissingColumnError(InputError):
    """The table has no header with all the columns that are required."""


@dataclass(frozen=True)
class Row:
    """One row. `row["label"]` is the cell's trimmed text, or "" if the row has no such cell."""

    number: int
    #: The cells as they are in the file: untrimmed text, a workbook's unformatted numbers, or the
    #: value types of JSON.
    raw: Mapping[str, Any]
    decimal_comma: bool = False
    #: It sets apart the rows of a table that is stored in several files.
    name_prefix: str = ""

    @property
    def name(self) -> str:
        """What stands for the row's id if it has none."""
        return f"{self.name_prefix}row-{self.number}"

    def __getitem__(self, column: str) -> str:
        return cell_text(self.raw.get(column))

    def as_written(self, column: str) -> str:
        """The cell's text with the spaces around it."""
        cell = self.raw.get(column)
        return writable(cell) if isinstance(cell, str) else self[column]

    def required(self, column: str) -> str:
        if not self[column]:
            raise ValueError(f"'{column}' is empty; fill it in or remove the row")
        return self[column]

    def nested(self, column: str) -> Any:
        """Parse a cell that has JSON, or a list as Python prints it. An empty cell gives None."""
        if not (text := self[column]):
            return None
        try:
            return parse_nested(text)
        except ValueError:
            raise ValueError(
                f'{column} is not valid JSON; write a list as ["one", "two"]'
            ) from None

    def texts(self, column: str) -> tuple[str, ...] | None:
        """Parse a JSON array, or entries separated by line breaks, `|` or `;`.

        An empty cell gives None.
        """
        if not (text := self[column]):
            return None
        if not looks_like_a_list(text):
            separator = next((each for each in "\n|" if each in text), ";")
            return tuple(filter(None, map(str.strip, text.split(separator))))
        entries = self.nested(column)
        if not isinstance(entries, list) or any(isinstance(e, list | dict) for e in entries):
            raise ValueError(f'{column} is not a list of texts; write it as ["one", "two"]')
        return tuple(map(cell_text, entries))

    def time_text(self, column: str) -> str:
        """The text of a cell that holds a time, without the rounding of a workbook's format."""
        cell = self.raw.get(column)
        return cell_text(cell.as_time if isinstance(cell, ShownCell) else cell)

    def seconds(self, column: str) -> float | None:
        try:
            text = self.time_text(column)
            return parse_seconds(text, decimal_comma=self.decimal_comma) if text else None
        except ValueError as error:
            raise ValueError(f"{column}: {error}") from None


@dataclass(frozen=True)
class Table:
    path: Path
    #: The column names in lower case, with `_` in place of spaces and hyphens.
    columns: tuple[str, ...]
    rows: tuple[Row, ...]

    def convert(self, convert_row: Callable[[Row], T]) -> list[T]:
        """Convert every row, and report all the ValueErrors together, each with its row."""
        converted, problems = [], []
        for row in self.rows:
            try:
                converted.append(convert_row(row))
            except ValueError as error:
                problems.append((row.number, str(error)))
        raise_for_rows(self.path, problems)
        return converted


def read_table(path: Path, required: Sequence[Requirement]) -> Table:
    """Read a table whose header is the first line that has the `required` columns."""
    if arrow_files.is_arrow(path):
        return table_of_records(path, enumerate(arrow_files.arrow_records(path), 1), required)
    if table_files.is_workbook(path):
        return _from_workbook(path, required)
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. It needs a header with {_describe(required)}.")
    if table_files.looks_like_json(text, path):
        return table_of_records(path, _rows_of_json(text, path, required), required)
    return _from_delimited(path, text, required)


def read_table_in_parts(path: Path, required: Sequence[Requirement]) -> Iterator[Table]:
    """The same table, a part at a time, because a row takes twenty times the memory of its line.

    Only plain delimited text is divided: its header is the first line, and it has no quotes.
    """
    is_text = not (arrow_files.is_arrow(path) or table_files.is_workbook(path))
    text = read_text(path) if is_text else ""
    header = text[: text.find("\n") + 1]
    cells = re.split(f"[{''.join(table_files.DELIMITERS)}]", header)
    if len(text) < _CHARACTERS_IN_A_PART or '"' in text or _missing_columns(cells, required):
        yield read_table(path, required)
        return
    start, lines_before = len(header), 0
    while start < len(text):
        end = text.find("\n", start + _CHARACTERS_IN_A_PART) + 1 or len(text)
        yield _from_delimited(path, header + text[start:end], required, lines_before)
        start, lines_before = end, lines_before + text.count("\n", start, end)


def _rows_of_json(
    text: str, path: Path, required: Sequence[Requirement]
) -> Iterable[tuple[int, Mapping[str, Any]]]:
    """One object may hold all the rows: by their ids, in one list, or by column as in pandas."""
    objects = table_files.json_objects(text, path)
    whole = objects[0][1] if len(objects) == 1 else {}
    has_columns = not _missing_columns(whole, required)
    if whole and all(isinstance(value, dict) for value in whole.values()):
        table_files.refuse_repeated_keys(text, path)
        if not has_columns:
            return enumerate(({"key": key, **row} for key, row in whole.items()), 1)
        keys = dict.fromkeys(key for column in whole.values() for key in column)
        return enumerate(({name: whole[name].get(key) for name in whole} for key in keys), 1)
    lists = [
        v
        for v in whole.values()
        if isinstance(v, list) and v and all(isinstance(e, dict) for e in v)
    ]
    return enumerate(lists[0], 1) if len(lists) == 1 and not has_columns else objects


def column_key(heading: object) -> str:
    return re.sub(r"[\s\-_]+", "_", cell_text(heading).casefold())


def _from_workbook(path: Path, required: Sequence[Requirement]) -> Table:
    tabs, seen = list(table_files.worksheets(path)), []
    for tab in (tab for tab in tabs if tab.is_visible):
        for index, (_, cells) in enumerate(tab.lines[:_MAX_LINES_ABOVE_HEADER]):
            if not _missing_columns(cells, required):
                _remark_on_other_tabs(path, tab, tabs)
                return _from_lines(path, tab.lines[index:])
            seen.append(cells)
    raise _no_header(path, required, seen)


def _remark_on_other_tabs(path: Path, read: table_files.Tab, tabs: list[table_files.Tab]) -> None:
    """Name each tab that may hold rows. One with a single column is a cover or a list of terms."""
    others = [
        f"'{tab.name}'" if tab.is_visible else f"'{tab.name}' (hidden)"
        for tab in tabs
        if tab is not read and any(sum(c is not None for c in cells) > 1 for _, cells in tab.lines)
    ]
    if others:
        remark(
            f"{path.name}: only the tab '{read.name}' was read, and not {', '.join(others)}. "
            f"To use their rows, move them to '{read.name}'."
        )


def _from_delimited(
    path: Path, text: str, required: Sequence[Requirement], lines_before: int = 0
) -> Table:
    seen = []
    for index, line in enumerate(text.split("\n")[:_MAX_LINES_ABOVE_HEADER]):
        readings = {
            delimiter: next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            for delimiter in table_files.DELIMITERS
        }
        for delimiter, cells in sorted(readings.items(), key=lambda reading: -len(reading[1])):
            if not _missing_columns(cells, required):
                without_title = "\n" * index + text.split("\n", index)[-1]
                lines = table_files.delimited_lines(without_title, delimiter, path)
                lines = [(number + lines_before, cells) for number, cells in lines[index:]]
                return _from_lines(path, lines, decimal_comma=delimiter == ";")
            seen.append(cells)
    raise _no_header(path, required, seen)


def table_of_records(
    path: Path, records: Iterable[tuple[int, Mapping[str, Any]]], required: Sequence[Requirement]
) -> Table:
    """A table from numbered records, each of which names its own cells."""
    rows = tuple(
        Row(number, {column_key(key): value for key, value in content.items()})
        for number, content in records
    )
    columns = tuple(dict.fromkeys(column for row in rows for column in row.raw))
    if rows and _missing_columns(columns, required):
        raise _no_header(path, required, [columns])
    return Table(path, columns, rows)


def _from_lines(path: Path, lines: list[table_files.Line], *, decimal_comma: bool = False) -> Table:
    (header_number, headings), *body = lines
    columns = [column_key(heading) for heading in headings]
    if repeated := [key for key, count in Counter(columns).items() if key and count > 1]:
        raise InputError(
            f"{path}, row {header_number}: the column '{repeated[0]}' appears twice. Rename one."
        )
    rows, problems = [], []
    for number, cells in body:
        # A table that was copied from a chat keeps its Markdown fence.
        if "".join(map(cell_text, cells)) in ("", "```") or _repeats_header(cells, columns):
            continue
        if any(map(cell_text, cells[len(columns) :])):
            surplus = f"{len(cells)} cells under {len(columns)} headings"
            problems.append((number, f"{surplus}; put quotes around text that holds the delimiter"))
        named = {key: cell for key, cell in zip(columns, cells, strict=False) if key}
        rows.append(Row(number, named, decimal_comma))
    raise_for_rows(path, problems)
    if len(rows) > 1 and _is_units_row(rows[0]):
        remark(f"{path.name}, row {rows.pop(0).number} only gives units, so it was left out.")
    while len(rows) > 1 and _is_summary(rows[-1]):
        total = rows.pop()
        shown = ", ".join(total[column] for column in total.raw if total[column])
        remark(f"{path.name}, row {total.number} ({shown}) sums up the table, so it was left out.")
    return Table(path, tuple(filter(None, columns)), tuple(rows))


def _is_units_row(row: Row) -> bool:
    """Whether the row has nothing but cells such as "(s)" or "[text]"."""
    return all(_UNIT.fullmatch(row[column]) for column in row.raw if row[column])


def _is_summary(row: Row) -> bool:
    """Whether the row has a word such as "Total", and after it nothing but numbers."""
    label, *amounts = [row[column] for column in row.raw if row[column]] or [""]
    return bool(_SUMMARY_LABEL.fullmatch(label)) and all(map(_AMOUNT.fullmatch, amounts))


def _repeats_header(cells: list[Any], columns: list[str]) -> bool:
    """Whether this row repeats the header, which happens when files are joined together."""
    return len(cells) == len(columns) and all(
        column_key(cell) == key for cell, key in zip(cells, columns, strict=True)
    )


def cell_text(cell: object) -> str:
    """A cell of any type as trimmed text."""
    match cell:
        case None:
            return ""
        case str():
            return writable(cell.replace("\u200b", "").strip())
        case float() if cell.is_integer():
            return str(int(cell))
        case timedelta():
            return cell_text(cell.total_seconds())
        case list() | dict():
            return writable(json.dumps(cell, ensure_ascii=False, default=str))
    return str(cell)


def _missing_columns(headings: Iterable[Any], required: Sequence[Requirement]) -> list[Requirement]:
    present = set(map(column_key, headings))
    return [need for need in required if present.isdisjoint(_alternatives(need))]


def _alternatives(need: Requirement) -> tuple[str, ...]:
    return (need,) if isinstance(need, str) else need


def _describe(required: Sequence[Requirement]) -> str:
    return " and ".join(
        "a column " + " or ".join(f"'{name}'" for name in _alternatives(need)) for need in required
    )


def _no_header(
    path: Path, required: Sequence[Requirement], seen: Sequence[Sequence[Any]]
) -> InputError:
    likeliest = min(
        seen or [[]], key=lambda cells: (len(_missing_columns(cells, required)), -len(cells))
    )
    found = ", ".join(filter(None, map(cell_text, likeliest))) or "nothing"
    return MissingColumnError(
        f"{path} needs {_describe(_missing_columns(likeliest, required))}, but its header has: "
        f"{found:.200}. Add or rename the column."
    )


def raise_for_rows(path: Path, problems: Iterable[tuple[int, str]]) -> None:
    """Raise one error for all the problems of a table, given as row numbers and sentences."""
    if lines := [f"row {number}: {problem}" for number, problem in sorted(problems)]:
        raise InputError(listing(f"{path} has {counted(len(lines), 'problem')}", lines, most=500))
