"""Read the supported table formats as numbered rows of cells."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from earmark.core.errors import InputError, counted, listing
from earmark.core.json_text import check_depth, too_deep
from earmark.core.limits import LARGEST_TEXT_BYTES, MOST_CELLS
from earmark.core.remarks import remark
from earmark.core.text import read_bytes
from earmark.tables.cell_formats import shown

DELIMITERS = (",", "\t", ";", "|")

_LIKE_A_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")
#: As in `'-ing' ending`, where the first apostrophe has a partner.
_OPENS_A_QUOTATION = re.compile(r"'[^'\s](?:(?:[^']|(?<=\w)'(?=\w))*?[\w.!?])?'(?!\w)")
_APOSTROPHE_AND_ZERO_WIDTH_SPACE = "'\u200b"
_LIKE_AN_ID = re.compile(r"[^\s\"]+")

Line = tuple[int, list[Any]]


class Tab(NamedTuple):
    name: str
    is_visible: bool
    lines: list[Line]


csv.field_size_limit(2**31 - 1)  # A model's reasoning can exceed the default of 128 kB.


def is_workbook(path: Path) -> bool:
    signature = read_bytes(path)[:4]
    if signature == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is an old or password-protected workbook. Save it as .xlsx.")
    return signature == b"PK\x03\x04"


def worksheets(path: Path) -> Iterator[Tab]:
    """Yield each tab, with its cells as they are shown.

    A merged cell's value is repeated in every row that it covers.
    """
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
        is_visible = sheet.sheet_state == "visible"
        if sheet.max_row * sheet.max_column > MOST_CELLS:
            if not is_visible:
                continue
            raise InputError(
                f"{path}: '{sheet.title}' extends to cell {sheet.dimensions.partition(':')[2]}. "
                "Delete the unused cells and their formatting, or save it as CSV."
            )
        rows = [
            [None if cell.value is None else shown(cell.value, cell.number_format) for cell in row]
            for row in sheet.iter_rows(min_row=1, min_col=1)
        ]
        for merged in sheet.merged_cells.ranges:
            column = merged.min_col - 1
            for row in rows[merged.min_row : merged.max_row]:
                row[column] = rows[merged.min_row - 1][column]
        yield Tab(sheet.title, is_visible, list(enumerate(rows, 1)))


def delimited_lines(text: str, delimiter: str, path: Path) -> list[Line]:
    """Return the rows, numbered as in a spreadsheet, where a cell with line breaks is one row."""
    lines: list[Line] = []
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=_is_padded(text)
    )
    typed, start = text.split("\n"), 0
    try:
        for cells in reader:
            split = [line.split(delimiter) for line in typed[start : reader.line_num]]
            rows = [cells]
            if len(split) > 1 and _are_whole_rows(split, len(cells)):
                rows = _rows_within_quotes(
                    split, cells, delimiter, f"{path.name}, line {start + 1}"
                )
            for row in rows:
                lines.append((len(lines) + 1, list(map(unescaped, row))))
            start = reader.line_num
    except csv.Error as error:
        if delimiter == "\t":  # tab-separated corpora use quotation marks as ordinary text
            return [(number, line.split("\t")) for number, line in enumerate(typed, 1)]
        raise InputError(
            f"{path}, row {len(lines) + 1}: a quotation mark is not closed where its cell ends. "
            'Put the whole cell in quotes, and double each quote inside it ("").'
        ) from error
    return lines


def _are_whole_rows(lines: list[list[str]], columns: int) -> bool:
    """Whether each line has a cell for every column, and one column has something like ids."""
    lines = [line for line in lines if line != [""]]
    return all(len(line) == columns for line in lines) and any(
        all(map(_LIKE_AN_ID.fullmatch, cells))
        and len({any(map(str.isdigit, cell)) for cell in cells}) == 1
        for cells in zip(*lines, strict=True)
    )


def _rows_within_quotes(
    lines: list[list[str]], as_one_row: list[str], delimiter: str, place: str
) -> list[list[str]]:
    """Programs often write TSV without any quoting, but CSV must follow the rules."""
    later = counted(len(lines) - 1, "line")
    found = f"{place}: a quotation mark opens here and closes {later} later"
    if delimiter == "\t":
        remark(f"{found}. Each line looks like a row, so each was read as a row.")
        return lines
    remark(f'{found}, so the lines were read as one row. If they are rows, write a quote as "".')
    return [as_one_row]


def escaped(cell: str) -> str:
    """The cell for a CSV or TSV file, after an apostrophe if a spreadsheet would run it."""
    if not _LIKE_A_FORMULA.match(cell):
        return cell
    if _OPENS_A_QUOTATION.match(f"'{cell}"):
        return _APOSTROPHE_AND_ZERO_WIDTH_SPACE + cell
    return f"'{cell}"


def unescaped(cell: str) -> str:
    if cell.startswith(_APOSTROPHE_AND_ZERO_WIDTH_SPACE):
        return cell.removeprefix(_APOSTROPHE_AND_ZERO_WIDTH_SPACE)
    is_escaped = _LIKE_A_FORMULA.match(cell) and not _OPENS_A_QUOTATION.match(cell)
    return cell.removeprefix("'") if is_escaped else cell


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


def refuse_repeated_keys(text: str, path: Path) -> None:
    """In an object of rows by their ids, a JSON parser would silently keep the last of an id."""
    decoder = json.JSONDecoder(object_pairs_hook=list, strict=False)
    pairs, _ = decoder.raw_decode(text, text.index("{"))
    values: dict[str, object] = {}
    for key, value in pairs:
        if values.setdefault(key, value) != value:
            raise InputError(f"{path} has two different entries for '{key}'. Remove one.")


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
            raise too_deep(f"{path}, line {line}") from None
        check_depth(value, f"{path}, line {line}")
        values.append((line, value))
        line += text.count("\n", start, position)
