"""Read the supported table formats as numbered rows of cells."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError, listing
from earmark.core.limits import LARGEST_TEXT_BYTES, MOST_CELLS
from earmark.core.text import read_bytes

DELIMITERS = (",", "\t", ";", "|")
#: In CSV and TSV files, we write an extra apostrophe before such a cell, so that a spreadsheet does
#: not run it as a formula. Reading removes the apostrophe.
LIKE_A_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")

Line = tuple[int, list[Any]]

csv.field_size_limit(2**31 - 1)  # A model's reasoning can exceed the default of 128 kB.


def is_workbook(path: Path) -> bool:
    signature = read_bytes(path)[:4]
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or password-protected workbook. Save it as .xlsx.")
    return signature == b"PK\x03\x04"


def worksheets(path: Path) -> Iterator[list[Line]]:
    """Yield each visible sheet. A merged cell's value is repeated in every row that it covers."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_TEXT_BYTES:
                raise InputError(f"{path} is too large when unpacked. Save its sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # The warnings are about styles.
            workbook = openpyxl.load_workbook(io.BytesIO(read_bytes(path)), data_only=True)
    except (KeyError, OSError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable workbook. Save it as .xlsx or CSV.") from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        if sheet.max_row * sheet.max_column > MOST_CELLS:
            raise InputError(
                f"{path}: '{sheet.title}' extends to cell {sheet.dimensions.partition(':')[2]}. "
                "Delete the unused cells and their formatting, or save it as CSV."
            )
        rows = [list(row) for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)]
        for merged in sheet.merged_cells.ranges:
            column = merged.min_col - 1
            for row in rows[merged.min_row : merged.max_row]:
                row[column] = rows[merged.min_row - 1][column]
        yield list(enumerate(rows, 1))


def delimited_lines(text: str, delimiter: str, path: Path) -> list[Line]:
    """Return the rows, numbered as in a spreadsheet, where a cell with line breaks is one row."""
    lines: list[Line] = []
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=_is_padded(text)
    )
    try:
        for cells in reader:
            lines.append((len(lines) + 1, list(map(_unescaped, cells))))
    except csv.Error as error:
        if delimiter == "\t":  # tab-separated corpora use quotation marks as ordinary text
            return [(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1)]
        raise InputError(
            f"{path}, row {len(lines) + 1}: a quotation mark is not closed where its cell ends. "
            'Put the whole cell in quotes, and double each quote inside it ("").'
        ) from error
    return lines


def _unescaped(cell: str) -> str:
    return cell.removeprefix("'") if LIKE_A_FORMULA.match(cell) else cell


def _is_padded(text: str) -> bool:
    """Whether the file was typed as `a, "b, c"`, with a space before the opening quote."""
    return any(f'{delimiter} "' in text for delimiter in ",;") and not any(
        f'{delimiter}"' in text.replace(f'{delimiter}""', "") for delimiter in ",;"
    )


def looks_like_json(text: str, path: Path) -> bool:
    has_json_suffix = path.suffix.lower() in {".json", ".jsonl", ".ndjson"}
    return has_json_suffix or "".join(text[:200].split()).startswith(('{"', '[{"'))


def json_objects(text: str, path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Return the objects of a JSON array (numbered from 1) or of JSON Lines (numbered by line)."""
    numbered = _json_values(text, path)
    if len(numbered) == 1 and isinstance(only := numbered[0][1], list):
        numbered = list(enumerate(only, 1))
    problems = [f"row {number}" for number, value in numbered if not isinstance(value, dict)]
    if problems:
        raise InputError(
            listing(f"{path}: each row must be a JSON object, but these are not", problems)
        )
    return numbered


def _json_values(text: str, path: Path) -> list[tuple[int, Any]]:
    # pandas leaves NaN where a value is missing.
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda c: None if c == "NaN" else c)
    values: list[tuple[int, Any]] = []
    position, line = 0, 1
    while True:
        start = position
        while start < len(text) and (text[start].isspace() or text[start] == ","):
            start += 1
        if start == len(text):
            return values
        line += text.count("\n", position, start)
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {error.lineno}, column {error.colno}: not valid JSON "
                f"({error.msg}). Correct or remove that line."
            ) from error
        except ValueError as error:  # a number with thousands of digits
            raise InputError(f"{path}, line {line}: not valid JSON ({error}).") from error
        except RecursionError:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply.") from None
        values.append((line, value))
        line += text.count("\n", start, position)
