"""Turning a release into a benchmark folder that a build can continue."""

from dataclasses import replace

from earmark.benchmark.stored.history import History
from earmark.benchmark.stored.writing import FolderWriter
from earmark.builders.manifest import Manifest
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.formats.importing import import_into
from earmark.release.folder import Release


def start_from(
    release: Release,
    history: History,
    manifest: Manifest,
    writer: FolderWriter,
    jobs: int | None,
    with_audio: bool = True,
) -> None:
    """Prepare the release's items and plan. The folder's own corrections and verdicts stay."""
    header = release.header.benchmark
    if not history.plan or header.manifest is None or header.parents:
        raise InputError(
            f"{release.path} has no plan to continue. Only a release of a built benchmark has one, "
            "and not if it withholds answers or has no `history` folder. "
            "Release the original folder again, or use `earmark import`."
        )
    for setting in ("name", "builder", "seed"):
        if (ours := getattr(manifest, setting)) != (theirs := header.manifest.get(setting)):
            raise InputError(
                f"The release has the {setting} {theirs!r} and the manifest has {ours!r}, so none "
                f"of its items would be kept. Use the same {setting}, or leave out --from."
            )
    benchmark = release.read()
    if not (with_audio and release.header.has_audio):
        benchmark = replace(benchmark, supply=None)
    with Workers(jobs) as workers:
        import_into(benchmark, history, writer, workers)
