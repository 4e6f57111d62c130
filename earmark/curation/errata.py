"""Writing QA's findings as an errata sheet, with the correction filled in where it is certain."""

from collections import defaultdict
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import InputError
from earmark.curation.errata_columns import ADVICE, CURRENT, SHOWN_FIELDS, shown_value
from earmark.qa.certain_corrections import certain_correction
from earmark.qa.findings import Finding, QaReport
from earmark.tables.retyped_text import guarded
from earmark.tables.sheet_writing import check_sheet_name, write_sheet

_COLUMNS = (
    "id",
    ADVICE,
    *(CURRENT + name for name in SHOWN_FIELDS),
    *SHOWN_FIELDS,
    *("drop", "reason", "digest"),
)


def check_errata_path(path: Path) -> None:
    check_sheet_name(path)
    if path.exists():  # somebody may have spent hours on it
        raise InputError(f"{path} already exists and was left as it is. Choose another name.")


def write_errata(path: Path, report: QaReport, benchmark: Benchmark) -> None:
    """One row for each item that has an error or a warning. Errors come first."""
    findings_of: dict[str, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        for id_ in finding.items if finding.severity != "note" else ():
            findings_of[id_].append(finding)
    rank = {id_: position for position, id_ in enumerate(findings_of)}
    items = sorted((i for i in benchmark.items if i.id in rank), key=lambda i: rank[i.id])
    rows = [_row(item, findings_of[item.id]) for item in items]
    if path.suffix.lower() in (".csv", ".tsv"):  # These do not say which cells are text.
        rows = [{k: guarded(v) if isinstance(v, str) else v for k, v in r.items()} for r in rows]
    write_sheet(path, rows, _COLUMNS)


def _row(item: Item, findings: list[Finding]) -> dict[str, object]:
    correction = certain_correction(item, {finding.check for finding in findings})
    return {
        "id": item.id,
        ADVICE: " ".join(f"{finding.check}: {finding.message}" for finding in findings),
        **{CURRENT + name: shown_value(item, name) for name in (*SHOWN_FIELDS, *correction)},
        **correction,
        "digest": item.digest,
    }
