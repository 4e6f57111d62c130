"""Releasing a version, and comparing, verifying and publishing releases."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.annotation.workflow.status import status_of
from earmark.api.opening import (
    StrPath,
    open_counted,
    open_release,
    open_release_or_benchmark,
    open_with_history,
    reporting_held,
)
from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.release.card.about import About, read_about
from earmark.release.card.licences import settled_licence
from earmark.release.diffing import ItemDiff, Versions, diff_items
from earmark.release.folder import Release
from earmark.release.rebuilding import rebuild
from earmark.release.rescoring import RunChange, run_change
from earmark.release.verifying import Verification, check_clips, verify_release
from earmark.release.writing import ReleaseOptions, ReleaseSummary, write_release
from earmark.upgrades.benchmarks import benchmark_folder
from earmark.upgrades.releases import about_of, release_history

if TYPE_CHECKING:
    from earmark.release.publishing import Publication


class Diff(ItemDiff):
    format_version: int = 1
    runs: tuple[RunChange, ...] = ()


def release_benchmark(
    benchmark: StrPath | Benchmark,
    version: str,
    output: StrPath,
    *,
    force: bool = False,
    withhold: Sequence[str] = (),
    recipes_only: bool = False,
    metadata_only: bool = False,
    previous: StrPath | Benchmark | None = None,
    licence: str | None = None,
    about: StrPath | None = None,
    shard_mb: float = 500,
    jobs: int | None = None,
) -> ReleaseSummary:
    """Write an immutable version into the new folder `output`. A failure leaves no partial release.

    Args:
        force: Release despite QA errors or an unmet review policy. The card then says so.
        withhold: Splits to release without their answers.
        recipes_only: Leave the audio out. People who have the corpora can rebuild it.
        metadata_only: Leave out the audio and its recipes. The audio need not be present.
        previous: An earlier release, or any benchmark. The card then lists what has changed, and
            why. A release also hands on its licence and all else that `about` does not give.
        licence: One that the Hub knows, such as "CC BY 4.0", or "other: NAME" for your own terms.
        about: A YAML file with the card's description, licence, authors, citation and sources.
        shard_mb: The largest size of a shard in megabytes, unless one item is larger.
    """
    from earmark.api.checking import check_benchmark

    earlier = _open_previous(previous) if previous else None
    inherited = about_of(earlier) if isinstance(earlier, Release) else About()
    given = read_about(Path(about)).model_dump(exclude_unset=True) if about else {}
    description = inherited.replace(**given)
    licence = licence or description.licence
    options = ReleaseOptions(
        version=version,
        force=force,
        withhold=[withhold] if isinstance(withhold, str) else withhold,
        recipes_only=recipes_only,
        metadata_only=metadata_only,
        previous=earlier,
        shard_bytes=round(shard_mb * 1e6),
        about=description.replace(licence=licence and settled_licence(licence)),
        jobs=jobs,
    )
    return write_release(
        *open_with_history(benchmark),
        Path(output),
        options,
        partial(check_benchmark, jobs=jobs, skip=["missing-audio"] if metadata_only else []),
    )


def _open_previous(source: StrPath | Benchmark) -> Release | Benchmark:
    if isinstance(source, Benchmark):
        return Release.at(source.root) or open_counted(source)
    opened = open_release_or_benchmark(source)
    return opened if isinstance(opened, Release) else open_counted(opened)


def diff_benchmarks(
    old: StrPath | Benchmark, new: StrPath | Benchmark, *, runs: Sequence[StrPath] = ()
) -> Diff:
    """The items that were added, removed and changed, and the effect on `runs` made on `old`."""
    versions = Versions(open_counted(old), open_counted(new))
    pseudonyms = status_of(versions.old).pseudonyms | status_of(versions.new).pseudonyms
    items = diff_items(versions.old, versions.new, pseudonyms)
    if not runs:
        return Diff(**dict(items))
    from earmark.api.runs.evaluating import open_run

    with Cache() as cache, Workers() as workers:
        changes = tuple(run_change(versions, open_run(run), cache, workers) for run in runs)
    return Diff(**dict(items), runs=changes)


def verify_benchmark(
    benchmark: StrPath | Benchmark, *, against: StrPath | None = None
) -> Verification:
    """Read every file of a release, or every clip of a benchmark, and compare it with its digest.

    Args:
        against: A release that the benchmark should equal, item for item and sample for sample.
    """
    opened = benchmark if isinstance(benchmark, Benchmark) else open_release_or_benchmark(benchmark)
    if not isinstance(opened, Release):
        return check_clips(opened, open_release(against) if against else None)
    if against:
        raise InputError("--against is for a benchmark folder. Compare releases with `diff`.")
    return verify_release(opened)


def rebuild_release(
    release: StrPath,
    output: StrPath,
    *,
    sources: Sequence[StrPath] = (),
    fetch_videos: bool = False,
    jobs: int | None = None,
) -> Verification:
    """Render a recipe-only release into the benchmark folder `output`, and verify the result.

    Args:
        sources: The folders that hold your copies of the corpora.
        fetch_videos: Download the videos that the release links to.
    """
    folder, opened = benchmark_folder(Path(output)), open_release(release)
    with Workers(jobs) as workers:
        roots = list(map(Path, sources))
        rebuild(opened, release_history(opened), roots, folder, fetch_videos, workers)
    rebuilt = reporting_held(folder.read())
    verification, notes = check_clips(rebuilt), list(rebuilt.header.notes)
    if verification.differences and not rebuilt.header.left_out:
        notes.append(
            "Every source file matches the lock file, so the clips differ only because this "
            "processor or these libraries round numbers differently."
        )
    return verification.replace(notes=notes)


def publish_release(
    release: StrPath, repo: str, *, public: bool = False, dry_run: bool = False
) -> "Publication":
    """Upload a release to the data set repository `owner/name`, and tag it with its version.

    Calling it again resumes. A dry run verifies the release and uses no network.
    """
    from earmark.release.publishing import publish

    return publish(open_release(release), repo, public, dry_run)
