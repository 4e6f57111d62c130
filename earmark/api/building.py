"""Starting a manifest, and building from one."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earmark.benchmark.decisions.counting import report_held
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.origins import Built
from earmark.benchmark.stored.writing import FolderWriter, writing
from earmark.builders.building import BuildOptions, estimate_build, run_build
from earmark.builders.manifest import Manifest, load_builder, read_manifest
from earmark.builders.planning.plan_store import input_paths
from earmark.builders.summary import BuildSummary
from earmark.core.errors import InputError
from earmark.core.storage.files import write_text
from earmark.upgrades.benchmarks import benchmark_folder
from earmark.upgrades.designs import with_older_items

StrPath = str | PathLike[str]


def init_manifest(builder: str, path: StrPath | None = None) -> Path:
    """Write the builder's commented manifest, by default to `<builder>.yaml`."""
    template = load_builder(builder).template
    path = Path(path or f"{builder}.yaml")
    if path.exists():
        raise InputError(f"{path} already exists and was left as it is. Choose another name.")
    write_text(path, template)
    return path


def build_benchmark(
    manifest: StrPath | Mapping[str, Any],
    output: StrPath,
    *,
    seed: int | None = None,
    limit: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    replan: bool = False,
    strict: bool = False,
    from_release: StrPath | None = None,
) -> BuildSummary:
    """Build a manifest into the folder `output`, or update that folder.

    Args:
        manifest: A YAML file, or a dict with the same settings. In a dict, a task's `type` may be
            your own class, and its `corpus` your own reader.
        seed: Replaces the manifest's seed.
        limit: Build this many items, spread over the tasks.
        jobs: Worker processes; by default one per core.
        scheduler: The address of a Dask scheduler, whose workers then do the work.
        dry_run: Plan and measure, but leave `output` untouched.
        replan: Do not keep the assignments of the last build into `output`.
        strict: Raise InputError for a broken recording rather than leave it out.
        from_release: Continue this release, so that its items keep their ids, audio, splits,
            corrections and approvals.
    """
    settings = read_manifest(manifest if isinstance(manifest, Mapping) else Path(manifest))
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    if limit is not None and limit < 1:
        raise InputError(f"limit must be at least 1, not {limit}.")
    if replan and from_release is not None:
        raise InputError("--from keeps the release's items and --replan does not. Give only one.")
    options = BuildOptions(limit, jobs, scheduler, replan, strict, from_release is not None)
    folder = benchmark_folder(Path(output))
    origin = Built(
        settings.name, [*input_paths(settings), *map(Path, filter(None, [from_release]))]
    )
    if dry_run:
        origin.check(folder)
        summary = _estimated(settings, folder, options, from_release)
    else:
        with writing(folder, origin) as writer:
            if from_release is not None:
                _start_from(from_release, settings, writer, jobs, with_audio=True)
            summary = run_build(settings, writer, options, with_older_items)
    report_held(folder.path, summary.held)
    return summary


def _estimated(
    manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions, release: StrPath | None
) -> BuildSummary:
    if release is None:
        refuse_hand_edits(folder.path, folder.items.hand_edits() if folder.is_finished else ())
        return estimate_build(manifest, folder, options, with_older_items)
    with TemporaryDirectory() as scratch, writing(BenchmarkFolder(Path(scratch)), None) as writer:
        _start_from(release, manifest, writer, options.jobs, with_audio=False)
        summary = estimate_build(manifest, writer.prepared, options, with_older_items)
    return replace(summary, path=folder.path)


def _start_from(
    source: StrPath, manifest: Manifest, writer: FolderWriter, jobs: int | None, with_audio: bool
) -> None:
    # These import the review and the scoring, which would take as long as a small build.
    from earmark.api.opening import open_release
    from earmark.release.continuing import start_from
    from earmark.upgrades.releases import release_history

    release = open_release(source)
    start_from(release, release_history(release), manifest, writer, jobs, with_audio)
