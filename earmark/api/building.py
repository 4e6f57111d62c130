"""Starting a manifest, and building from one."""

from pathlib import Path

from earmark.api.opening import StrPath
from earmark.benchmark.folder import BenchmarkFolder
from earmark.builders.building import BuildOptions, run_build
from earmark.builders.manifest import load_builder, read_manifest
from earmark.builders.summary import BuildSummary
from earmark.core.errors import InputError
from earmark.core.files import write_text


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
    """
    settings = read_manifest(Path(manifest))
    if seed is not None:
        settings = settings.model_copy(update={"seed": seed})
    options = BuildOptions(limit, jobs, scheduler, dry_run, replan, strict)
    return run_build(settings, BenchmarkFolder(Path(output)), options)
