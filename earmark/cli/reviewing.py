"""`review serve`, `push`, `pull` and `status`."""

from __future__ import annotations

import signal
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.output import percent, print_table, say, say_notes
from earmark.core.errors import InputError, counted, listing
from earmark.core.times import describe_duration

if TYPE_CHECKING:
    from earmark.annotation.pulling import PullSummary
    from earmark.annotation.status import ReviewStatus

app = typer.Typer(no_args_is_help=True, help="Have people check and correct items in Label Studio.")

Folder = Annotated[Path, typer.Argument(metavar="BENCH", help="A benchmark folder.")]

_QUEUES = "answer, verify, correct, cuts, rubrics, adjudicate, errors, collect-mmar, collect-mmae"


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=1, max=65535, help="The port to use on 127.0.0.1.")
    ] = 8080,
) -> None:
    """Run a Label Studio server until Ctrl-C. It is installed on first use."""
    from earmark.api.reviewing import serve_review

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server stops too
    with suppress(KeyboardInterrupt), serve_review(port) as server:
        say(f"Label Studio is running at {server.url}. Your login is in {server.account_path}.")
        say(f"Annotators make their accounts at {server.invitation}")
        say("In another terminal, run `earmark review push BENCH`. Ctrl-C stops the server.")
        server.wait()


@app.command()
def push(
    benchmark: Folder,
    queue: Annotated[
        str | None,
        typer.Option(help=f"Use this queue instead of the policy's next step: {_QUEUES}."),
    ] = None,
    filters: Annotated[
        list[str] | None,
        typer.Option(
            "--filter",
            metavar="KEY=VALUE",
            help="Send only items with this task, split, group, id or tag. May be repeated.",
        ),
    ] = None,
    flagged: Annotated[
        Path | None,
        typer.Option(
            help="Send only the items that have an error or a warning in this output of `qa "
            "--json`."
        ),
    ] = None,
    sample: Annotated[
        float, typer.Option(help="Send only this share of each task's items, such as 0.1.")
    ] = 1,
    people: Annotated[
        int | None, typer.Option(min=1, help="How many people review each item in --queue.")
    ] = None,
    run: Annotated[
        Path | None,
        typer.Option(help="For --queue errors: the run whose wrong answers are labelled."),
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, help="The number of forms in a collecting queue. The default is 20."),
    ] = None,
) -> None:
    """Send each item to its next review step.

    New verdicts are pulled first, and nothing is sent twice.
    """
    from earmark.api.reviewing import push_review

    summary = push_review(
        benchmark,
        queue=queue,
        filters=_parse_filters(filters or []),
        flagged=flagged,
        sample=sample,
        people=people,
        run=run,
        count=count,
    )
    if summary.pulled.new or summary.pulled.notes:
        _print_pull(summary.pulled)
    withdrawn = f", and withdrew {summary.withdrawn:,} no longer needed" * bool(summary.withdrawn)
    say(f"Created {counted(summary.created, 'task')}{withdrawn}.")
    if summary.queues:
        rows = ([q.title, q.link, f"{q.created:,}", f"{q.waiting:,}"] for q in summary.queues)
        print_table(["queue", "link for annotators", "new", "waiting"], rows, text_columns=2)
    elif not summary.unplayable:
        say(f"None of these items needs anything now. See: earmark review status {benchmark}")
    say_notes(summary.notes)
    if summary.unplayable:
        headline = f"Not sent, because the audio cannot be played ({len(summary.unplayable):,})"
        say(listing(headline, summary.unplayable, most=20))
        raise typer.Exit(1)


@app.command()
def pull(benchmark: Folder) -> None:
    """Fetch new verdicts, and apply their corrections."""
    from earmark.api.reviewing import pull_review, review_status

    summary = pull_review(benchmark)
    _print_pull(summary)
    _print_states(review_status(benchmark))
    raise typer.Exit(int(any(verdict.problem for verdict in summary.new)))


@app.command()
def status(
    benchmark: Folder,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Score the blind answers into this folder.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, including every item's state.")
    ] = False,
) -> None:
    """Show progress, agreement, annotators and the human baseline. It needs no server."""
    from earmark.api.reviewing import review_baseline, review_status

    found = review_status(benchmark)
    run = review_baseline(benchmark, baseline) if baseline else None
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    _print_states(found)
    _print_stages(found)
    _print_annotators(found)
    _print_findings(found)
    if run:
        say(f"The blind answers are the run {run.path}. Report: {run.report_path}")


def _parse_filters(filters: list[str]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for each in filters:
        name, equals, value = each.partition("=")
        if not equals:
            raise InputError(f"--filter {each} has no value. Write it as KEY=VALUE.")
        values[name].append(value)
    return values


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def _print_pull(summary: PullSummary) -> None:
    kinds = _listed(Counter(verdict.decision for verdict in summary.new))
    scripted = sum(verdict.scripted for verdict in summary.new)
    origin = f" ({scripted:,} scripted)" if scripted else ""
    say(f"Pulled {counted(len(summary.new), 'new verdict')}{origin}{kinds and ': '}{kinds}.")
    if summary.corrected_items:
        say(f"Corrected {counted(summary.corrected_items, 'item')}.")
    if invalid := [
        f"{verdict.step.item or 'a form'}, {verdict.annotator}: {verdict.problem}"
        for verdict in summary.new
        if verdict.problem
    ]:
        say(listing("Not counted (the next push asks again if necessary)", invalid, most=20))
    for sheet in summary.sheets:
        say(f"The collected rows are in {sheet}.")
    say_notes(summary.notes)


def _print_states(found: ReviewStatus) -> None:
    from earmark.benchmark.policy import REBUILD

    if found.states:
        counts = _listed({str(state): count for state, count in found.counts.items()})
        say(f"Items: {counts}. The policy is {'met' if found.is_met else 'not met yet'}.")
    if waiting := sum(stage.waiting for stage in found.stages if stage.name == REBUILD):
        say(f"Run `earmark build` again to render the new cuts of {counted(waiting, 'item')}.")


def _print_stages(found: ReviewStatus) -> None:
    print_table(
        ["stage", "passed", "waiting", "rejected", "verdicts", "agreement"],
        (
            [
                stage.name,
                "" if stage.due is None else f"{stage.passed:,} of {stage.due:,}",
                f"{stage.waiting:,}",
                f"{stage.rejected:,}",
                f"{stage.verdicts:,}",
                "" if stage.alpha is None else f"alpha {stage.alpha:.2f} on {stage.shared:,}",
            ]
            for stage in found.stages
        ),
    )


def _print_annotators(found: ReviewStatus) -> None:
    if not found.annotators:
        return
    say()
    print_table(
        ["annotator", "verdicts", "skips", "right when blind", "median time", "total time"],
        (
            [
                f"{account} ({each.pseudonym}{', scripted' if each.scripted else ''})",
                f"{each.verdicts:,}",
                f"{each.skips:,}",
                f"{percent(each.accuracy)} % of {each.answers:,}" if each.answers else "",
                "" if each.median_s is None else describe_duration(each.median_s),
                describe_duration(each.total_s) if each.total_s else "",
            ]
            for account, each in zip(found.pseudonyms, found.annotators, strict=True)
        ),
    )
    say()


def _print_findings(found: ReviewStatus) -> None:
    from earmark.annotation.verdicts import shown_reason

    if found.corrected_items:
        say(f"Corrected: {counted(found.corrected_items, 'item')}.")
    if found.reasons:
        reasons = {shown_reason(reason): count for reason, count in found.reasons.items()}
        say(f"Reasons against items: {_listed(reasons)}.")
    for run, kinds in found.error_kinds.items():
        say(f"Errors of {run}: {_listed(kinds)}.")
    if baseline := found.baseline:
        say(
            f"{baseline.listeners.capitalize()} baseline: {percent(baseline.accuracy)} % right "
            f"({percent(baseline.low)}-{percent(baseline.high)}) on "
            f"{counted(baseline.items, 'item')}."
        )
    say_notes(found.notes)
