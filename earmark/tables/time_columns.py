"""The ways in which tables say which part of a recording is meant."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from earmark.core.errors import InputError
from earmark.core.remarks import remark
from earmark.tables.rows import Row, Table

_UNIT = (
    r"(?:_?(?:time|at))?"
    r"(?:_?[(\[]?(?:s|secs?|seconds?|(?P<ms>ms|msec|milliseconds)"
    r"|(?P<count>samples?|frames?))[)\]]?)?"
)
_NUMBER = r"(?P<number>_?\d)?"  # A row with several clips has `start_2`.
_PART = r"(?:(?:clip|time|audio|segment)_)?"
_NAMES = {
    "start": re.compile(rf"{_PART}(?P<word>start|begin|onset|from){_UNIT}{_NUMBER}"),
    "end": re.compile(rf"{_PART}(?P<word>end|stop|to){_UNIT}{_NUMBER}"),
    "offset": re.compile(rf"{_PART}(?P<word>offset){_UNIT}{_NUMBER}"),
    "duration": re.compile(rf"{_PART}(?P<word>duration|dur){_UNIT}{_NUMBER}"),
}
_TIMESTAMP = re.compile(rf"(?:time_?stamps?|time_?(?:range|span)){_NUMBER}")


class SpanColumns(NamedTuple):
    start: str | None = None
    end: str | None = None
    #: It gives the end if the row has none.
    duration: str | None = None

    def times_s(self, row: Row) -> tuple[float | None, float | None]:
        """Raises ValueError for a cell that is not a time."""
        start_s, end_s = _seconds(row, self.start), _seconds(row, self.end)
        if end_s is None and (duration_s := _seconds(row, self.duration)) is not None:
            end_s = round((start_s or 0) + duration_s, 9)
        return start_s, end_s


def span_columns(table: Table, columns: Iterable[str], number: str = "") -> SpanColumns:
    """`offset` is the end beside `onset` or `start`, and otherwise the start, as in NeMo."""
    columns = list(columns)
    start, end, offset, duration = (_column(table, columns, name, number) for name in _NAMES)
    if offset and start:
        return SpanColumns(start, end or offset, duration)
    if offset and not (end or duration):
        raise InputError(
            f"{table.path}: '{offset}' may be the start or the end of a clip. Rename it to start "
            "or end, or give it another name if it should cut nothing."
        )
    start = start or offset
    return SpanColumns(start, end, duration if start else None)


def may_cut(column: str) -> bool:
    patterns = (_NAMES["start"], _NAMES["end"], _NAMES["offset"], _TIMESTAMP)
    return any(pattern.fullmatch(column) for pattern in patterns)


def timestamp_column(columns: Iterable[str]) -> str | None:
    return next(filter(_TIMESTAMP.fullmatch, columns), None)


def with_usual_time_columns(table: Table) -> Table:
    """The table with `start`, `end` and `timestamp` in place of their other names and forms."""
    for match in filter(None, map(_TIMESTAMP.fullmatch, table.columns)):
        if (usual := "timestamp" + (match["number"] or "")) not in table.columns:
            table = _replaced(
                table, {match[0]: usual}, [{usual: r.raw.get(match[0])} for r in table.rows]
            )
    found = (pattern.fullmatch(column) for pattern in _NAMES.values() for column in table.columns)
    for number in dict.fromkeys(match["number"] or "" for match in found if match):
        table = _with_usual_span(table, number)
    return table


def _with_usual_span(table: Table, number: str) -> Table:
    found, usual = span_columns(table, table.columns, number), (f"start{number}", f"end{number}")
    renamed = {old: new for old, new in zip(found, usual, strict=False) if old and old != new}
    if not (renamed or (found.duration and not found.end)):
        return table
    if found.duration and not found.end:
        remark(f"{table.path.name}: each clip ends '{found.duration}' after its start.")
    cells = table.convert(lambda row: dict(zip(usual, found.times_s(row), strict=True)))
    return _replaced(table, renamed, cells)


def _replaced(table: Table, renamed: dict[str, str], cells: list[dict[str, Any]]) -> Table:
    if renamed:
        readings = ", ".join(f"'{column}' as '{usual}'" for column, usual in renamed.items())
        remark(f"{table.path.name}: columns were read as times: {readings}.")
    rows = tuple(
        replace(row, raw={k: cell for k, cell in row.raw.items() if k not in renamed} | added)
        for row, added in zip(table.rows, cells, strict=True)
    )
    columns = [renamed.get(column, column) for column in table.columns]
    return Table(table.path, tuple(dict.fromkeys([*columns, *next(iter(cells), ())])), rows)


def _column(table: Table, columns: list[str], name: str, number: str) -> str | None:
    if name + number in columns:
        return name + number
    matches = [
        m for m in map(_NAMES[name].fullmatch, columns) if m and (m["number"] or "") == number
    ]
    # These words have other uses too, as in `from: English`.
    matches = [
        m for m in matches if m["word"] not in ("from", "to", "onset") or _has_times(table, m[0])
    ]
    found = [match[0] for match in matches if not match["count"]] or [match[0] for match in matches]
    if len(found) > 1 and name != "duration":
        raise InputError(
            f"{table.path} has two columns that may be '{name}{number}', one of which is "
            f"'{found[1]}'. Rename the right one to '{name}{number}'."
        )
    return next(iter(found), None)


def _has_times(table: Table, column: str) -> bool:
    return any(re.match(r"\.?\d", row[column]) for row in table.rows)


def _seconds(row: Row, column: str | None) -> float | None:
    if column is None or (value := row.seconds(column)) is None:
        return None
    name = next(filter(None, (pattern.fullmatch(column) for pattern in _NAMES.values())), None)
    if name and name["count"]:
        raise ValueError(f"{column} is not in seconds; convert it, or give it another name")
    return value / 1000 if name and name["ms"] else value
