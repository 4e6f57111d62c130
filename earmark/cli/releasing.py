"""`release`, `publish`, `rebuild`, `diff` and `verify`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.arguments import Bench, Jobs
from earmark.cli.output import percent, print_table, say, say_notes
from earmark.core.errors import counted, listing

if TYPE_CHECKING:
    from earmark.release.rescoring import RunChange
    from earmark.release.verifying import Verification

app = typer.Typer()

_MOST_SHOWN = 20

AsJson = Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")]
ReleaseFolder = Annotated[str, typer.Argument(metavar="DIR", help="A release.")]


@app.command()
def release(
    benchmark: Bench,
    version: Annotated[str, typer.Option("--version", help="The version number, such as 1.0.0.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A new folder.")],
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Release even if QA finds errors or the review is unfinished. The dataset card "
            "then says so.",
        ),
    ] = False,
    withhold: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="Leave out this split's answers.")
    ] = None,
    recipes_only: Annotated[
        bool,
        typer.Option(
            "--recipes-only", help="Leave out the audio. Users render it with `earmark rebuild`."
        ),
    ] = False,
    metadata_only: Annotated[
        bool, typer.Option("--metadata-only", help="Leave out the audio and its recipes.")
    ] = False,
    previous: Annotated[
        str | None,
        typer.Option(
            metavar="RELEASE",
            help="List the changes since this release, or any benchmark, on the card. A release "
            "hands on its licence and description.",
        ),
    ] = None,
    licence: Annotated[
        str | None, typer.Option("--licence", "--license", help="The licence, such as cc-by-4.0.")
    ] = None,
    about: Annotated[
        Path | None,
        typer.Option(
            help="A YAML file with the description, authors and sources for the dataset card."
        ),
    ] = None,
    shard_mb: Annotated[
        float, typer.Option(help="The largest size of a Parquet shard, in megabytes.")
    ] = 500,
    jobs: Jobs = None,
) -> None:
    """Write an immutable version.

    It has Parquet shards, a dataset card, Croissant metadata and a lock file.
    """
    from earmark.api.releasing import release_benchmark

    summary = release_benchmark(
        benchmark,
        version,
        output,
        force=force,
        withhold=withhold or (),
        recipes_only=recipes_only,
        metadata_only=metadata_only,
        previous=previous,
        licence=licence,
        about=about,
        shard_mb=shard_mb,
        jobs=jobs,
    )
    say(
        f"Released {summary.header.benchmark.name} {version} to {output}: "
        f"{counted(summary.items, 'item')}, {_megabytes(summary.size_bytes)}."
    )
    say_notes(summary.notes)
    say(f"Card: {output / 'README.md'}")


@app.command()
def publish(
    folder: ReleaseFolder,
    repo: Annotated[str, typer.Argument(help="The data set on the Hub: OWNER/NAME.")],
    public: Annotated[
        bool, typer.Option("--public", help="Make the new repository public.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the files, but upload nothing.")
    ] = False,
) -> None:
    """Upload a release to the Hugging Face Hub.

    It is private by default. Run it again to resume.
    """
    from earmark.api.releasing import publish_release

    done = publish_release(folder, repo, public=public, dry_run=dry_run)
    where = f"{done.address} ({'private' if done.is_private else 'public'})"
    size = f"{counted(len(done.files), 'file')}, {_megabytes(sum(done.files.values()))}"
    if done.outcome == "planned":
        say(f"Would upload to {where}: {size}.")
        print_table(["file", "bytes"], ([name, f"{n:,}"] for name, n in done.files.items()))
    elif done.outcome == "published":
        say(f"Published {where}: {size}.")
    else:
        say(f"{where} already is this release.")
    if public and done.is_private:
        say_notes(
            [
                "The repository was already private and is still private. Change that in its "
                "settings on the Hub."
            ]
        )


@app.command()
def rebuild(
    folder: ReleaseFolder,
    output: Annotated[Path, typer.Option("-o", "--output", help="The benchmark folder.")],
    sources: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="FOLDER", help="Your copy of a corpus. May be repeated."),
    ] = None,
    fetch_videos: Annotated[
        bool, typer.Option("--fetch-videos", help="Download the videos that the release links to.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Render a recipe-only release from your copies of its sources. The result is verified."""
    from earmark.api.releasing import rebuild_release

    _finish(
        rebuild_release(folder, output, sources=sources or (), fetch_videos=fetch_videos, jobs=jobs)
    )


@app.command()
def verify(
    benchmark: Bench,
    against: Annotated[
        str | None,
        typer.Option(metavar="RELEASE", help="Also check that the benchmark equals this release."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check that a release or a benchmark matches its digests. Every difference is listed."""
    from earmark.api.releasing import verify_benchmark

    _finish(verify_benchmark(benchmark, against=against), as_json)


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help="A benchmark, a release or published metadata.")],
    new: Annotated[str, typer.Argument(help="Its later version.")],
    runs: Annotated[
        list[Path] | None,
        typer.Option("--run", metavar="RUN", help="A saved run on OLD. May be repeated."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the items that changed, and the effect on saved runs."""
    from earmark.api.releasing import diff_benchmarks

    found = diff_benchmarks(old, new, runs=runs or ())
    if as_json:
        print(found.model_dump_json(indent=2, ensure_ascii=True))
        return
    fields = Counter(name for change in found.changed for name in change.fields).most_common()
    by_field = f" ({', '.join(f'{name} {count:,}' for name, count in fields)})" if fields else ""
    say(
        f"{len(found.added):,} added, {len(found.removed):,} removed, "
        f"{len(found.changed):,} changed{by_field}, {found.unchanged:,} unchanged."
    )
    _list("Added", found.added)
    _list("Removed", found.removed)
    _list(
        "Changed", [f"{change.id}: {'; '.join(found.describe(change))}" for change in found.changed]
    )
    say_notes(found.notes)
    for change in found.runs:
        _print_run(change)


def _print_run(change: RunChange) -> None:
    say(f"\n{change.model} ({change.run}) keeps its replies to {counted(change.kept, 'item')}.")
    print_table(
        ["task", "metric", "scorer", "old", "kept, old", "kept, new", "change"],
        (
            [
                *(score.task, score.name, score.scorer),
                *map(percent, (score.before, score.kept_before, score.kept_after)),
                ""
                if score.kept_after is None or score.kept_before is None
                else f"{100 * (score.kept_after - score.kept_before):+.1f}",
            ]
            for score in change.scores
        ),
        text_columns=3,
    )
    _list(f"To ask again ({len(change.ask_again):,})", change.ask_again)
    _list(f"To judge again ({len(change.judge_again):,})", change.judge_again)


def _finish(verification: Verification, as_json: bool = False) -> None:
    if as_json:
        print(verification.model_dump_json(indent=2, ensure_ascii=True))
    else:
        differences = verification.differences
        verdict = counted(len(differences), "difference") if differences else "all equal"
        say(f"Compared {verification.checked}: {verdict}.")
        for difference in differences:
            say(f"  {difference}")
        say_notes(verification.notes)
    raise typer.Exit(0 if verification.is_equal else 1)


def _list(headline: str, entries: Sequence[str]) -> None:
    if entries:
        say(listing(headline, entries, _MOST_SHOWN))


def _megabytes(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.1f} MB"
