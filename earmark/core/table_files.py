"""The file types that a table arrives in, reduced to numbered lines of cells."""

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
#: In delimited text such a cell is written after one more apostrophe, which reading removes.
LIKE_A_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")

Line = tuple[int, list[Any]]

csv.field_size_limit(2**31 - 1)  # a reasoning model's reply outgrows the default of 128 kB


def is_workbook(path: Path) -> bool:
    signature = read_bytes(path)[:4]
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or password-protected workbook. Save it as .xlsx.")
    return signature == b"PK\x03\x04"


def worksheets(path: Path) -> Iterator[list[Line]]:
    """Each visible sheet, with a merged cell's value repeated down the rows that it spans."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > LARGEST_TEXT_BYTES:
                raise InputError(f"{path} is too large when unpacked. Save its sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
            workbook = openpyxl.load_workbook(io.BytesIO(read_bytes(path)), data_only=True)
    except (KeyError, OSError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable workbook. Save it as .xlsx or CSV.") from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        if sheet.max_row * sheet.max_column > MOST_CELLS:
            raise InputError(
                f"{path}: '{sheet.title}' reaches to {sheet.dimensions.partition(':')[2]}. "
                "Delete the stray cells or formatting out there, or save it as CSV."
            )
        rows = [list(row) for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)]
        for merged in sheet.merged_cells.ranges:
            column = merged.min_col - 1
            for row in rows[merged.min_row : merged.max_row]:
                row[column] = rows[merged.min_row - 1][column]
        yield list(enumerate(rows, 1))


def delimited_lines(text: str, delimiter: str, path: Path) -> list[Line]:
    """Every row, numbered as a spreadsheet shows it, however many lines its cells have."""
    lines: list[Line] = []
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=_is_padded(text)
    )
    try:
        for cells in reader:
            lines.append((len(lines) + 1, list(map(_unguarded, cells))))
    except csv.Error as error:
        if delimiter == "\t":  # tab-separated corpora use quotation marks as ordinary text
            return [(number, line.split("\t")) for number, line in enumerate(text.split("\n"), 1)]
        raise InputError(
            f"{path}, row {len(lines) + 1}: a quotation mark is not closed where its cell ends. "
            'Put the whole cell in quotes, and double each quote inside it ("").'
        ) from error
    return lines


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if LIKE_A_FORMULA.match(cell) else cell


def _is_padded(text: str) -> bool:
    """Whether the file was typed as `a, "b, c"`, with a space before the opening quote."""
    return any(f'{delimiter} "' in text for delimiter in ",;") and not any(
        f'{delimiter}"' in text.replace(f'{delimiter}""', "") for delimiter in ",;"
    )


def looks_like_json(text: str, path: Path) -> bool:
    named_so = path.suffix.lower() in {".json", ".jsonl", ".ndjson"}
    return named_so or "".join(text[:200].split()).startswith(('{"', '[{"'))


def json_objects(text: str, path: Path) -> list[tuple[int, dict[str, Any]]]:
    """The objects of a JSON array (numbered from 1) or of JSON Lines (numbered by line)."""
    numbered = _json_values(text, path)
    if len(numbered) == 1 and isinstance(only := numbered[0][1], list):
        numbered = list(enumerate(only, 1))
    problems = [f"row {number}" for number, value in numbered if not isinstance(value, dict)]
    if problems:
        raise InputError(listing(f"{path}: each row must be a JSON object, but not", problems))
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
                f"({error.msg}). Mend or remove that line."
            ) from error
        except ValueError as error:  # a number with thousands of digits
            raise InputError(f"{path}, line {line}: not valid JSON ({error}).") from error
        except RecursionError:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply.") from None
        values.append((line, value))
        line += text.count("\n", start, position)
