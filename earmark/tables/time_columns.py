"""The other names that people give to the columns `start`, `end` and `timestamp`."""

import re
from dataclasses import replace

from earmark.core.errors import InputError
from earmark.core.remarks import remark
from earmark.tables.rows import Table

_UNIT = r"(?:_?(?:time|at))?(?:_?\(?(?:s|secs?|seconds?)\)?)?"
_NUMBER = r"(?P<number>_?\d)?"  # A row with several clips has `start_2`.
_OTHER_NAMES = {
    "start": re.compile(rf"(?:(?:(?:clip|time)_)?(?:start|begin)|from(?=_time)){_UNIT}{_NUMBER}"),
    "end": re.compile(rf"(?:(?:(?:clip|time)_)?(?:end|stop)|to(?=_time)){_UNIT}{_NUMBER}"),
    "timestamp": re.compile(rf"(?:time_?stamps?|time_?(?:range|span)){_NUMBER}"),
}
_MAY_BE_A_TIME = re.compile(r"from|to|onset|offset|(?:start|begin|end|stop)_?(?:time_)?\(?ms\)?")


def with_usual_time_columns(table: Table) -> Table:
    """Rename columns such as `start_time`, so that their spans are cut."""
    renamed: dict[str, str] = {}
    for column in table.columns:
        for name, pattern in _OTHER_NAMES.items():
            match = pattern.fullmatch(column)
            if match and (usual := name + (match["number"] or "")) not in table.columns:
                if usual in renamed.values():
                    raise InputError(
                        f"{table.path} has two columns that may be '{usual}', one of which is "
                        f"'{column}'. Rename the right one to '{usual}'."
                    )
                renamed[column] = usual
    columns = tuple(renamed.get(column, column) for column in table.columns)
    unread = list(filter(_MAY_BE_A_TIME.fullmatch, columns))
    if unread and _OTHER_NAMES.keys().isdisjoint(columns):
        remark(
            f"{table.path.name}: {' and '.join(unread)} did not cut the recordings. To cut them, "
            "give the columns start and end, in seconds."
        )
    if not renamed:
        return table
    readings = ", ".join(f"'{column}' as '{usual}'" for column, usual in renamed.items())
    remark(f"{table.path.name}: columns were read as times: {readings}.")
    rows = tuple(
        replace(row, raw={renamed.get(column, column): cell for column, cell in row.raw.items()})
        for row in table.rows
    )
    return Table(table.path, columns, rows)
