"""What the checks found."""

from collections import Counter
from pathlib import Path
from typing import Literal

from pydantic import Field, JsonValue

from earmark.core.errors import counted
from earmark.core.records import Record, added_field

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Moment(Record):
    """A stretch of a file that shows the fault."""

    path: Path
    start_s: float = 0
    end_s: float | None = None


class Finding(Record):
    check: str
    severity: Severity
    #: The items' ids. It is empty if the finding is about a whole task, or the whole benchmark.
    items: tuple[str, ...] = ()
    #: The evidence, then the remedy.
    message: str
    task: str | None = None
    #: Evidence for programs, such as every match of a leak.
    details: dict[str, JsonValue] = Field(default_factory=dict)
    moments: tuple[Moment, ...] = Field(default=(), exclude=True)


class WaivedFinding(Finding):
    reason: str


class CheckOutcome(Record):
    name: str
    #: What it looks for.
    about: str
    ran: bool
    #: Why it did not run, or what it could not cover.
    remark: str | None = None
    #: False if --only or --skip left it out.
    asked_for: bool = added_field(True)


class QaReport(Record):
    format: Literal["earmark-qa"] = "earmark-qa"
    format_version: int = 1
    benchmark: str
    item_count: int
    #: Errors first. The findings of one check keep their order, which may be a ranking.
    findings: tuple[Finding, ...]
    waived: tuple[WaivedFinding, ...] = ()
    checks: tuple[CheckOutcome, ...] = ()
    #: The assumptions that were made while reading a published file or table.
    notes: tuple[str, ...] = ()
    page: Path | None = None

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")

    @property
    def counts(self) -> dict[Severity, int]:
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in SEVERITIES}

    @property
    def tally(self) -> str:
        """Such as "1 error, 0 warnings, 2 notes"."""
        counts = [counted(count, severity) for severity, count in self.counts.items()]
        return ", ".join([*counts, f"{len(self.waived):,} waived"] if self.waived else counts)

    def by_check(self) -> dict[tuple[str, Severity], list[Finding]]:
        groups: dict[tuple[str, Severity], list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault((finding.check, finding.severity), []).append(finding)
        return groups
