"""Writing tables that are safe to open in a spreadsheet, and that `read_table` reads back."""

import csv
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.storage.files import replacing, writable, write_json, write_lines
from earmark.tables.table_files import escaped

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")

_Cell = str | int | float | None

_LONGEST_WORKBOOK_CELL = 32_767
_WIDEST_COLUMN = 60


def check_sheet_name(path: Path) -> None:
    """Call this before slow work whose result goes to `write_sheet`."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must end in one of {', '.join(SUFFIXES)}. Rename it.")


def write_sheet(
    path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str] = ()
) -> None:
    """Write the file type that the suffix names. Text never becomes a formula.

    The header has `columns` first, then any other columns that the rows have. A list or a mapping
    is written as JSON in its cell.
    """
    check_sheet_name(path)
    rows, suffix = list(rows), path.suffix.lower()
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    lines = [list(map(_as_cell, line)) for line in (header, *(map(r.get, header) for r in rows))]
    if suffix == ".json":
        write_json(path, rows)
    elif suffix == ".jsonl":
        write_lines(path, (writable(json.dumps(row, ensure_ascii=False)) for row in rows))
    elif suffix == ".xlsx":
        _write_workbook(path, lines)
    else:
        _write_delimited(path, lines, "\t" if suffix == ".tsv" else ",")


def _as_cell(value: object) -> _Cell:
    if value is None or isinstance(value, int | float):
        return value
    is_nested = isinstance(value, list | tuple | dict)
    return writable(json.dumps(value, ensure_ascii=False) if is_nested else str(value))


def _write_delimited(path: Path, lines: list[list[_Cell]], delimiter: str) -> None:
    def safe(cell: _Cell) -> _Cell:
        return escaped(cell) if isinstance(cell, str) else cell

    # Without the byte order mark, Excel reads the file in the machine's code page.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(safe, line) for line in lines)


def _write_workbook(path: Path, lines: list[list[_Cell]]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for number, line in enumerate(lines, 1):
        for column, value in enumerate(line, 1):
            text = value if isinstance(value, str) else ""
            if len(text) > _LONGEST_WORKBOOK_CELL or ILLEGAL_CHARACTERS_RE.search(text):
                raise InputError(
                    f"{path}, row {number}: a workbook cannot hold '{lines[0][column - 1]}', "
                    "which is too long or has a control character. Write a .csv instead."
                )
            cell = sheet.cell(number, column, value)
            if text:
                cell.data_type = "s"
            if not isinstance(value, int | float):
                # The text format stops a spreadsheet from turning 1:05 into a time of day.
                cell.number_format = "@"
    for column, cells in enumerate(zip(*lines, strict=True), 1):
        width = min(_WIDEST_COLUMN, max(len(str(cell)) for cell in cells) + 4)
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.freeze_panes = "A2"
    with replacing(path) as scratch:
        workbook.save(scratch)
