"""The errata sheets of commit 5d06800, whose `qa --errata` put its advice under `reason`."""

from dataclasses import replace

from earmark.core.plugins import plugin_names
from earmark.core.remarks import remark
from earmark.curation.errata_columns import ADVICE
from earmark.tables.rows import Row, Table

_COLUMNS_OF_QA = {"id", "question", "choices", "answer", "drop", "reason", "digest"}


def without_advice_as_reason(sheet: Table) -> Table:
    """Empty each reason that begins as QA's advice did, because reasons are published."""
    if ADVICE in sheet.columns or not _COLUMNS_OF_QA.issubset(sheet.columns):
        return sheet
    openings = tuple(f"{name}: " for name in plugin_names("checks"))

    def upgraded(row: Row) -> Row:
        is_advice = row["reason"].startswith(openings)
        return replace(row, raw={**row.raw, "reason": ""}) if is_advice else row

    rows = tuple(map(upgraded, sheet.rows))
    if rows != sheet.rows:
        remark(
            f"{sheet.path.name}: the reasons that begin with QA's advice were not recorded, "
            "because reasons are published. To give a reason, replace the whole cell."
        )
    return replace(sheet, rows=rows)
