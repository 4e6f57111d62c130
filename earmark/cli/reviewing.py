"""`review serve`, `push`, `pull` and `status`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, takewhile
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.arguments import Filters, as_filters
from earmark.cli.output import say
from earmark.cli.review_output import (
    print_labelling,
    print_pull,
    print_push,
    print_states,
    print_status,
    print_watch,
)
from earmark.core.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Have people check and correct items in Label Studio.")

Folder = Annotated[
    Path,
    typer.Argument(
        metavar="BENCH", help="A benchmark folder, or for the queue label, a folder of recordings."
    ),
]

_QUEUES = (
    "answer, verify, correct, cuts, rubrics, adjudicate, errors, collect-mmar, collect-mmae, label"
)


@app.command()
def serve(
    benchmark: Annotated[
        Path | None,
        typer.Argument(
            metavar="[BENCH]", help="Keep pulling and pushing this folder. It may be new."
        ),
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8080,
    host: Annotated[
        str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None,
        typer.Option(help="The address that annotators use, such as that of a reverse proxy."),
    ] = None,
) -> None:
    """Run a Label Studio server until Ctrl-C. It is installed on first use."""
    from earmark.annotation.label_studio.server_address import ServerAddress
    from earmark.api.reviewing import prepare_review, pull_review, serve_review, watch_review

    if warning := ServerAddress(host, port, public_url).warning:
        say(f"Warning: {warning}")
    if benchmark and not prepare_review(benchmark):
        say(
            f"{benchmark} has no items yet. To collect some, run this in another terminal once the "
            f"server is up: earmark review push {benchmark} --queue collect-mmar (or collect-mmae)"
        )
    with _until_stopped(), serve_review(port, host=host, public_url=public_url) as server:
        say(f"Label Studio is running at {server.url}. Your login is in {server.account_path}.")
        say(f"Annotators make their accounts at {server.invitation}")
        if benchmark is None:
            say("In another terminal, run `earmark review push BENCH`. Ctrl-C stops the server.")
        else:
            say(f"Their work is saved in {benchmark} as it arrives. Ctrl-C stops the server.")
            try:
                print_watch(takewhile(lambda _: server.is_running(), watch_review(benchmark)))
            except KeyboardInterrupt:
                print_pull(pull_review(benchmark))
                raise
        server.wait()


@contextmanager
def _until_stopped() -> Iterator[None]:
    """End quietly on Ctrl-C, and also when the terminal closes, so that the server stops too."""
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):  # Windows has no SIGHUP
            number = getattr(signal, name)
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


@app.command()
def push(
    benchmark: Folder,
    queue: Annotated[
        str | None,
        typer.Option(help=f"Use this queue instead of the policy's next step: {_QUEUES}."),
    ] = None,
    filters: Filters = None,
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
        typer.Option(
            min=1,
            help="The number of forms in a collecting queue, where the default is 20. For --queue "
            "label, the most tasks that are open.",
        ),
    ] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option("--label", help="For --queue label: a label to offer. It may be repeated."),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep pulling and pushing until Ctrl-C.")
    ] = False,
) -> None:
    """Send each item to its next review step.

    New verdicts are pulled first, and nothing is sent twice.
    """
    from earmark.annotation.label_studio.task_selection import PushSelection
    from earmark.api.reviewing import push_review, watch_review

    summary = push_review(
        benchmark,
        queue=queue,
        filters=as_filters(filters),
        flagged=flagged,
        sample=sample,
        people=people,
        run=run,
        count=count,
        labels=labels or (),
    )
    if watch:
        selection = PushSelection(queue, as_filters(filters), flagged, sample, people, run, count)
        with _until_stopped():
            print_watch(chain([summary], watch_review(benchmark, selection)))
        return
    print_push(summary)
    faults = (*summary.unplayable, *summary.mislabelled)
    if not (summary.queues or faults):
        say(f"None of these items needs anything now. See: earmark review status {benchmark}")
    raise typer.Exit(int(bool(faults)))


@app.command()
def pull(benchmark: Folder) -> None:
    """Fetch new verdicts, and apply their corrections."""
    from earmark.api.reviewing import is_being_labelled, pull_review, review_status

    summary = pull_review(benchmark)
    print_pull(summary)
    if not is_being_labelled(benchmark):
        print_states(review_status(benchmark))
    print_labelling(benchmark)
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
    from earmark.api.reviewing import is_being_labelled, review_baseline, review_status

    if is_being_labelled(benchmark):
        if baseline:
            raise InputError("--baseline needs a benchmark, and this is a folder of recordings.")
        print_labelling(benchmark, as_json=as_json)
        return
    found = review_status(benchmark)
    run = review_baseline(benchmark, baseline) if baseline else None
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    print_status(found)
    print_labelling(benchmark)
    if run:
        say(f"The blind answers are the run {run.path}. Report: {run.report_path}")
