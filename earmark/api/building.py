"""Starting a manifest, and building from one."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from earmark.benchmark.decisions.counting import report_held
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.builders.building import BuildOptions, run_build
from earmark.builders.manifest import Manifest, load_builder, read_manifest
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
    manifest: StrPath,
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
    settings = read_manifest(Path(manifest))
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    options = BuildOptions(limit, jobs, scheduler, dry_run, replan, strict)
    folder = benchmark_folder(Path(output))
    if from_release is None:
        summary = run_build(settings, folder, options, with_older_items)
    else:
        summary = _continued(from_release, settings, folder, options)
    report_held(folder.path, summary.held)
    return summary


def _continued(
    source: StrPath, manifest: Manifest, folder: BenchmarkFolder, options: BuildOptions
) -> BuildSummary:
    if options.replan:
        raise InputError("--from keeps the release's items and --replan does not. Give only one.")
    # These import the review and the scoring, which would take as long as a small build.
    from earmark.api.opening import open_release
    from earmark.release.continuing import start_from
    from earmark.upgrades.releases import release_history

    release = open_release(source)
    with TemporaryDirectory() as scratch:
        target = BenchmarkFolder(Path(scratch)) if options.dry_run else folder
        history = release_history(release)
        start_from(release, history, manifest, target, options.jobs, not options.dry_run)
        return replace(run_build(manifest, target, options, with_older_items), path=folder.path)
