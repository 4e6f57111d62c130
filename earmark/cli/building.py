"""`init` and `build`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import earmark
from earmark.cli.arguments import Jobs, Scheduler
from earmark.cli.output import print_table, say, say_notes
from earmark.core.errors import counted, listing
from earmark.core.times import describe_duration

if TYPE_CHECKING:
    from earmark.builders.summary import BuildSummary
    from earmark.builders.taxonomy.coverage import TermCount

app = typer.Typer()

_OMISSION_HEADINGS = {"undone": "Not done", "unusable": "Left out as unusable"}


@app.command()
def init(
    builder: Annotated[str, typer.Argument(help="A builder's name, such as audiomarathon.")],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="The file to write. The default is BUILDER.yaml."),
    ] = None,
) -> None:
    """Write a commented manifest to start from."""
    path = earmark.init_manifest(builder, output)
    say(f"Wrote {path}. Edit it, then run: earmark build {path} -o {path.stem} --dry-run")


@app.command()
def build(
    manifest: Annotated[Path, typer.Argument(help="A YAML manifest; see `earmark init`.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The benchmark folder.")],
    seed: Annotated[
        int | None, typer.Option(help="Use this seed instead of the manifest's.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Build this many items, spread over the tasks.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run",
            help="Show the number of items, the hours of audio and the disk space, but write "
            "nothing.",
        ),
    ] = False,
    replan: Annotated[
        bool,
        typer.Option(
            "--replan", help="Plan from the start instead of keeping the clips of the last build."
        ),
    ] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Stop at a broken recording instead of leaving it out.")
    ] = False,
    from_release: Annotated[
        str | None,
        typer.Option("--from", metavar="RELEASE", help="Continue this release, keeping its items."),
    ] = None,
) -> None:
    """Build a benchmark from a manifest, or update one."""
    summary = earmark.build_benchmark(
        manifest,
        output,
        seed=seed,
        limit=limit,
        jobs=jobs,
        scheduler=scheduler,
        dry_run=dry_run,
        replan=replan,
        strict=strict,
        from_release=from_release,
    )
    _print_size(summary)
    _print_coverage(summary)
    _print_operations(summary)
    _print_omissions(summary)
    raise typer.Exit(0 if summary.is_complete else 1)


def _print_size(summary: BuildSummary) -> None:
    from rich.filesize import decimal as describe_size

    hours = sum(task.duration_s for task in summary.tasks) / 3600
    say(
        f"{'Would build' if summary.dry_run else 'Built'} {summary.name} in {summary.path}: "
        f"{counted(summary.items, 'item')}, {hours:,.2f} hours of audio, "
        f"{describe_size(summary.size_bytes)} on disk."
    )
    rows = ([t.task, f"{t.items:,}", describe_duration(t.duration_s)] for t in summary.tasks)
    print_table(["task", "items", "audio"], rows)
    rendered = f"{summary.rendered_clips:,} of {counted(summary.clips, 'clip')}"
    if summary.dry_run:
        say(f"Would render {rendered} ({describe_size(summary.rendered_bytes)}).")
    else:
        say(f"Rendered {rendered}.")
    if changes := summary.changes:
        say(
            f"Compared with the last build: {changes.added:,} added, {changes.removed:,} removed, "
            f"{changes.changed:,} changed, {changes.unchanged:,} unchanged."
        )


def _print_coverage(summary: BuildSummary) -> None:
    for task, facets in summary.coverage.items():
        if not any(each.unlabelled or any(t.items for t in each.tallies) for each in facets):
            continue  # the omissions say why the task is empty
        say(f"Coverage of {task}:")
        for each in facets:
            counts = [_described(tally) for tally in each.tallies if tally.items or tally.lacking]
            counts += [f"none given {each.unlabelled:,}"] if each.unlabelled else []
            say(f"  {each.facet}: {', '.join(counts)}")


def _described(tally: TermCount) -> str:
    wanted = "" if tally.target is None else f" of {tally.target:,}"
    return f"{tally.term} {tally.items:,}{wanted}"


def _print_operations(summary: BuildSummary) -> None:
    """Say which editing operations all the tasks cover together."""
    facets = (each for facets in summary.coverage.values() for each in facets)
    tallies = [tally for each in facets if each.facet == "operation" for tally in each.tallies]
    if covered := {tally.term for tally in tallies if tally.items}:
        terms = list(dict.fromkeys(tally.term for tally in tallies))
        named = ", ".join(term for term in terms if term in covered)
        say(f"The manifest covers {len(covered)} of the {len(terms)} operations: {named}.")
        if missing := [term for term in terms if term not in covered]:
            say(f"Not covered: {', '.join(missing)}.")


def _print_omissions(summary: BuildSummary) -> None:
    say_notes(summary.notes)
    for kind, heading in _OMISSION_HEADINGS.items():
        tasks_by_fault: dict[str, list[str]] = {}  # Tasks that share a corpus share its faults.
        for omission in (omission for omission in summary.left_out if omission.kind == kind):
            fault = f"{omission.name}: {omission.reason}"
            tasks_by_fault.setdefault(fault, []).append(omission.task)
        if lines := [f"{', '.join(tasks)}: {fault}" for fault, tasks in tasks_by_fault.items()]:
            say(listing(f"{heading} ({len(lines):,})", lines, most=20))
    if unused := [omission for omission in summary.left_out if omission.kind == "unused"]:
        say(f"Not used ({len(unused):,}), such as {unused[0]}")
    if summary.left_out and not summary.dry_run:
        say(f"{summary.path / 'benchmark.json'} lists all of these under left_out.")
