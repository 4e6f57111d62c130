"""Writing QA's findings as an errata sheet, with the correction filled in where it is certain."""

from collections import defaultdict
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError
from earmark.qa.certain_corrections import certain_correction
from earmark.qa.findings import Finding, QaReport
from earmark.tables.sheet_writing import check_sheet_name, write_sheet

_COLUMNS = ("id", "question", "choices", "answer", "drop", "reason", "digest")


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
    rows = []
    for item in sorted((i for i in benchmark.items if i.id in rank), key=lambda i: rank[i.id]):
        findings = findings_of[item.id]
        reason = " ".join(f"{finding.check}: {finding.message}" for finding in findings)
        correction = certain_correction(item, {finding.check for finding in findings})
        rows.append({"id": item.id, **correction, "reason": reason, "digest": item.digest})
    write_sheet(path, rows, _COLUMNS)
