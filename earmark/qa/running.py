"""Running the checks, and setting the waived findings apart."""

import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.benchmark.qa_settings import QaSettings, Waiver
from earmark.core.errors import EarmarkError, InputError, suggestion
from earmark.core.plugins import load_plugin, plugin_names, providing_suite
from earmark.qa.check import Check
from earmark.qa.findings import SEVERITIES, CheckOutcome, Finding, QaReport, WaivedFinding
from earmark.qa.subject import Subject


def chosen_checks(only: Iterable[str] = (), skip: Iterable[str] = ()) -> list[str]:
    """The names of the checks to run. A name may be several, divided by commas."""
    known = plugin_names("checks")
    wanted, unwanted = (
        {n.strip() for ns in names for n in ns.split(",")} for names in (only, skip)
    )
    for name in sorted((wanted | unwanted) - set(known)):
        raise InputError(f"unknown check '{name}'. {suggestion(name, known)}")
    return [name for name in known if name in (wanted or known) and name not in unwanted]


def run_checks(subject: Subject, settings: QaSettings, names: Sequence[str]) -> QaReport:
    findings: list[Finding] = []
    waived: list[WaivedFinding] = []
    outcomes = []
    for name in plugin_names("checks"):
        if name not in names:
            outcomes.append(CheckOutcome(name=name, about="", ran=False, remark="not asked for"))
            continue
        if (
            owner := providing_suite("checks", name)
        ) and name not in subject.benchmark.suite.checks:
            scope = f"only for {owner} benchmarks"
            outcomes.append(CheckOutcome(name=name, about="", ran=False, remark=scope))
            continue
        kind: type[Check] = load_plugin("checks", name, "check")
        check = kind(name, subject, kind.Options.model_validate(settings.thresholds.get(name)))
        if not (obstacle := check.obstacle()):
            waivers = [waiver for waiver in settings.waive if waiver.check == name]
            standing, excused = _sifted(_findings_of(check), waivers)
            findings += standing
            waived += excused
        about = (kind.__doc__ or "").strip().partition("\n")[0]
        remark = obstacle or check.remark
        outcomes.append(CheckOutcome(name=name, about=about, ran=not obstacle, remark=remark))
    findings.sort(key=lambda finding: SEVERITIES.index(finding.severity))
    return QaReport(
        benchmark=subject.benchmark.name,
        item_count=len(subject.items),
        findings=tuple(findings),
        waived=tuple(waived),
        checks=tuple(outcomes),
        notes=() if subject.benchmark.header.manifest else subject.benchmark.header.notes,
    )


def _findings_of(check: Check) -> list[Finding]:
    """A check that breaks costs no other check's findings, and cannot pass for clean."""
    findings: list[Finding] = []
    try:
        findings.extend(check.findings())
    except EarmarkError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = (
            f"The check broke off with {type(error).__name__}: {error} "
            f"({Path(place.filename).name}, line {place.lineno}). Report that to its author, and "
            f"meanwhile give --skip {check.name}."
        )
        findings.append(check.finding(message, severity="error"))
    return findings


def _sifted(
    findings: Sequence[Finding], waivers: Sequence[Waiver]
) -> tuple[list[Finding], list[WaivedFinding]]:
    """The findings that stand, with a note for each waiver that has outlived its use."""
    standing, waived, used = [], [], set()
    ids = [frozenset(waiver.items or ()) for waiver in waivers]
    for finding in findings:
        covering = [
            number
            for number, waiver in enumerate(waivers)
            if (not waiver.tasks or finding.task in waiver.tasks)
            and (not waiver.items or (finding.items and ids[number].issuperset(finding.items)))
        ]
        used.update(covering)
        if covering:
            waived.append(WaivedFinding(**dict(finding), reason=waivers[covering[0]].reason))
        else:
            standing.append(finding)
    for number, waiver in enumerate(waivers):
        if number not in used:
            message = (
                f"The waiver '{waiver.reason}' covers no finding. Remove it, or have it name "
                "all the items of one."
            )
            standing.append(Finding(check=waiver.check, severity="note", message=message))
    return standing, waived
