"""`qa`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.arguments import Bench, Jobs, Options, Scheduler, as_mapping
from earmark.cli.output import print_table, say
from earmark.core.errors import counted

if TYPE_CHECKING:
    from earmark.qa.findings import QaReport

app = typer.Typer()

_MOST_SHOWN = {"error": 25, "warning": 25, "note": 3}


@app.command()
def qa(
    bench: Bench,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding as JSON.")] = False,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Thresholds and waivers, or a manifest.")
    ] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="CHECK", help="Run just these.")] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Leave these out.")
    ] = None,
    option: Options = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Say what is wrong with a benchmark, or with any multiple-choice table. Exits 1 on errors."""
    from earmark.api.checking import check_benchmark

    report = check_benchmark(
        bench,
        settings=settings,
        only=only or (),
        skip=skip or (),
        options=as_mapping(option),
        jobs=jobs,
        scheduler=scheduler,
    )
    if as_json:
        print(json.dumps(report.model_dump(mode="json"), indent=2))
    else:
        _print_findings(report)
        _print_summary(report)
    raise typer.Exit(1 if report.errors else 0)


def tally(report: QaReport) -> str:
    counts = [counted(count, severity) for severity, count in report.counts.items()]
    return ", ".join(counts + [f"{len(report.waived):,} waived"] * bool(report.waived))


def _print_findings(report: QaReport) -> None:
    from earmark.qa.wording import some_of

    for (check, severity), findings in report.by_check().items():
        say(f"{severity}: {check}")
        for finding in findings[: _MOST_SHOWN[severity]]:
            named = f"{some_of(finding.items, 3)}: " if finding.items else ""
            say(f"  {named}{finding.message}")
        if (hidden := len(findings) - _MOST_SHOWN[severity]) > 0:
            say(f"  ... and {hidden:,} more, which --json lists")
        say()


def _print_summary(report: QaReport) -> None:
    from earmark.qa.subject import grouped

    if report.findings:
        rows = [
            [check, severity, f"{len(each):,}", f"{len({i for f in each for i in f.items}):,}"]
            for (check, severity), each in report.by_check().items()
        ]
        print_table(["Check", "Severity", "Findings", "Items"], rows, text_columns=2)
    for check in report.checks:
        if check.ran and check.remark:
            say(f"Note: {check.name}: {check.remark}")
    idle = [check for check in report.checks if not check.ran]
    for reason, checks in grouped(idle, lambda check: check.remark).items():
        say(f"Not run ({reason}): {', '.join(check.name for check in checks)}")
    ran = counted(len(report.checks) - len(idle), "check")
    say(f"{report.benchmark}: {ran} on {counted(report.item_count, 'item')}: {tally(report)}")
    if report.page:
        say(f"Page: {report.page.absolute()}")
