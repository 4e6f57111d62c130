"""Running the checks, and setting the waived findings apart."""

import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.benchmark.settings.qa import QaSettings, Waiver
from earmark.core.errors import EarmarkError, InputError, suggestion
from earmark.core.plugins import load_plugin, plugin_names, providing_suite
from earmark.qa.check import Check
from earmark.qa.findings import (
    SEVERITIES,
    CheckOutcome,
    Finding,
    QaReport,
    WaivedFinding,
)
from earmark.qa.subject import Subject


def chosen_checks(only: Iterable[str] = (), skip: Iterable[str] = ()) -> list[str]:
    """The names of the checks to run. One argument may hold several, separated by commas."""
    known = plugin_names("checks")
    wanted, unwanted = (
        {n.strip() for ns in names for n in ns.split(",")} for names in (only, skip)
    )
    for name in sorted((wanted | unwanted) - set(known)):
        raise InputError(f"unknown check '{name}'. {suggestion(name, known)}")
    return [name for name in known if name in (wanted or known) and name not in unwanted]


def checks_needing_audio() -> list[str]:
    names = plugin_names("checks")
    return [name for name in names if load_plugin("checks", name, "check").NEEDS_AUDIO]


def run_checks(subject: Subject, settings: QaSettings, names: Sequence[str]) -> QaReport:
    findings: list[Finding] = []
    waived: list[WaivedFinding] = []
    outcomes = []
    for name in plugin_names("checks"):
        if name not in names:
            outcomes.append(
                CheckOutcome(
                    name=name, about="", ran=False, remark="not asked for", asked_for=False
                )
            )
            continue
        if (
            owner := providing_suite("checks", name)
        ) and name not in subject.benchmark.suite.checks:
            scope = f"only for {owner} benchmarks"
            outcomes.append(CheckOutcome(name=name, about="", ran=False, remark=scope))
            continue
        kind: type[Check] = load_plugin("checks", name, "check")
        seen = subject if kind.SEES_VARIANTS else subject.without_variants
        check = kind(name, seen, kind.Options.model_validate(settings.thresholds.get(name)))
        if not (obstacle := check.obstacle()):
            waivers = [waiver for waiver in settings.waive if waiver.check == name]
            remaining, newly_waived = _apply_waivers(_findings_of(check), waivers)
            findings += remaining
            waived += newly_waived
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
    """Turn a crash into an error finding, so that the other checks run and nothing is hidden."""
    findings: list[Finding] = []
    try:
        findings.extend(check.findings())
    except EarmarkError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = (
            f"The check crashed with {type(error).__name__}: {error} ({Path(place.filename).name}, "
            f"line {place.lineno}). Report this to its author. Until it is fixed, use --skip "
            f"{check.name}."
        )
        findings.append(check.finding(message, severity="error"))
    return findings


def _apply_waivers(
    findings: Sequence[Finding], waivers: Sequence[Waiver]
) -> tuple[list[Finding], list[WaivedFinding]]:
    """The remaining findings and the waived ones. Each unused waiver adds a note."""
    remaining, waived, used = [], [], set()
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
            remaining.append(finding)
    for number, waiver in enumerate(waivers):
        if number not in used:
            message = (
                f"The waiver '{waiver.reason}' covers no finding. Remove it, or make it list all "
                "the items of a finding."
            )
            remaining.append(Finding(check=waiver.check, severity="note", message=message))
    return remaining, waived
