"""`qa`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.arguments import Bench, Jobs, Options, Scheduler, as_mapping
from earmark.cli.model_flags import BaseUrls, MoreSettings, model_settings
from earmark.cli.output import print_table, say, say_notes, say_page
from earmark.core.errors import InputError, counted

if TYPE_CHECKING:
    from earmark.qa.findings import QaReport

app = typer.Typer()

_MOST_SHOWN = {"error": 25, "warning": 25, "note": 3}
_MOST_NOT_RUN_NAMED = 5


@app.command()
def qa(
    bench: Bench,
    against: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Look for the benchmark's audio in this training audio or other benchmark.",
        ),
    ] = None,
    runs: Annotated[
        list[Path] | None,
        typer.Option(
            "--run",
            metavar="RUN",
            help="Use this run's replies to find doubtful items. May be repeated.",
        ),
    ] = None,
    page: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            help="The HTML page to write. The default is BENCH/qa.html, or ./NAME-qa.html.",
        ),
    ] = None,
    errata: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help="Write the findings as a new sheet for `earmark fix`."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON. A page is then written only if you give -o.")
    ] = False,
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A YAML file or a manifest with thresholds and waivers."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Run only these checks.")
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Do not run these checks.")
    ] = None,
    recogniser: Annotated[
        str | None,
        typer.Option(
            metavar="SPEC",
            help="Check transcripts with this speech recogniser, such as whisper:REPO.",
        ),
    ] = None,
    base_urls: BaseUrls = None,
    setting: MoreSettings = None,
    option: Options = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Find problems in a benchmark.

    BENCH may also be any table of questions. The exit status is 1 if errors are
    found.
    """
    from earmark.api.checking import check_benchmark

    if (base_urls or setting) and not recogniser:
        raise InputError(
            "--base-url and --setting apply only to the recogniser. Give --recogniser too."
        )
    report = check_benchmark(
        bench,
        against=against or (),
        runs=runs or (),
        recogniser=recogniser,
        recogniser_settings=model_settings(setting, base_urls=base_urls) if recogniser else None,
        page=page or (None if as_json else _default_page(Path(bench))),
        errata=errata,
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
        if errata:
            say(f"Errata: {errata}. Complete it, then run: earmark fix {bench} {errata}")
    raise typer.Exit(1 if report.errors else 0)


def _default_page(bench: Path) -> Path:
    """The page goes into the benchmark's folder only if Earmark created that folder."""
    if (bench / ".earmark-benchmark").exists() and os.access(bench, os.W_OK):
        return bench / "qa.html"
    return Path(f"{bench.resolve().stem}-qa.html")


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
    from earmark.qa.wording import some_of

    if report.findings:
        rows = [
            [check, severity, f"{len(each):,}", f"{len({i for f in each for i in f.items}):,}"]
            for (check, severity), each in report.by_check().items()
        ]
        print_table(["Check", "Severity", "Findings", "Items"], rows, text_columns=2)
    say_notes(report.notes)
    for check in report.checks:
        if check.ran and check.remark:
            say(f"Note: {check.name}: {check.remark}")
    not_run = [check for check in report.checks if not check.ran]
    for reason, checks in grouped(not_run, lambda check: check.remark).items():
        say(f"Not run ({reason}): {some_of((check.name for check in checks), _MOST_NOT_RUN_NAMED)}")
    ran = counted(len(report.checks) - len(not_run), "check")
    say(f"{report.benchmark}: {ran} on {counted(report.item_count, 'item')}: {report.tally}")
    if report.page:
        say_page("Page", report.page.absolute())
