"""Opening any benchmark: a folder, a release or published files, on disk or on the Hub."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from earmark.annotation.workflow.counted_items import counted_items
from earmark.annotation.workflow.status import status_of
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.history import History
from earmark.core.errors import InputError
from earmark.core.plugins import plugin_names
from earmark.core.remarks import remark
from earmark.formats.format import Format, recognise_format
from earmark.release.folder import HEADER, Release
from earmark.release.history import history_of

StrPath = str | os.PathLike[str]

# This has one slash, because converting an address to a Path removes the second one.
_ON_THE_HUB = "hf:/"


def open_benchmark(
    source: StrPath | Benchmark, *, options: Mapping[str, object] | None = None
) -> Benchmark:
    """Read a benchmark folder, a release, a table, published metadata, or `hf://owner/name`.

    Published metadata is recognised by its content. Audio that is packed in a release or lies on
    the Hub is fetched when `Benchmark.audio_path` is first asked for it.

    Args:
        options: The options of the published layout, such as a table's column names.
    """
    if isinstance(source, Benchmark):
        return source
    opened = open_release_or_benchmark(source, options)
    return opened.read() if isinstance(opened, Release) else opened


def open_counted(source: StrPath | Benchmark) -> Benchmark:
    """The items that count, which leaves out those that review rejected. A remark says so."""
    benchmark, notes = counted_items(open_benchmark(source))
    for note in notes:
        remark(note)
    return benchmark


def open_with_history(
    source: StrPath | Benchmark, options: Mapping[str, object] | None = None
) -> tuple[Benchmark, History]:
    """The benchmark, and what another folder needs in order to continue it."""
    opened = source if isinstance(source, Benchmark) else open_release_or_benchmark(source, options)
    if isinstance(opened, Benchmark) and (release := Release.at(opened.root)):
        return opened, release.history()
    if isinstance(opened, Release):
        return opened.read(), opened.history()
    return opened, history_of(opened, status_of(opened))


def layout_of(source: StrPath) -> type[Format] | None:
    """The layout of a published file or folder on this machine. Earmark's own folders have none."""
    path = Path(source)
    if is_on_the_hub(source) or not path.exists() or _folder_at(path).is_finished:
        return None
    return None if Release.at(path) else recognise_format(path)


def default_page(benchmark: Benchmark, kind: str) -> Path:
    """A page is written into the benchmark's folder only if Earmark made that folder."""
    if BenchmarkFolder(benchmark.root).is_finished and os.access(benchmark.root, os.W_OK):
        return benchmark.root / f"{kind}.html"
    return Path(f"{re.sub(r'[^0-9A-Za-z_.-]+', '-', benchmark.name)}-{kind}.html")


def is_on_the_hub(source: StrPath) -> bool:
    return os.fspath(source).startswith(_ON_THE_HUB)


def open_release(source: StrPath) -> Release:
    if isinstance(opened := open_release_or_benchmark(source), Release):
        return opened
    raise InputError(
        f"{source} is not a release. Make one with: earmark release {source} --version V -o DIR"
    )


def open_release_or_benchmark(
    source: StrPath, options: Mapping[str, object] | None = None
) -> Release | Benchmark:
    if is_on_the_hub(source):
        return _from_the_hub(os.fspath(source), options or {})
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a benchmark folder or a metadata file.")
    if (folder := _folder_at(path)).is_finished:
        return folder.read()
    if release := Release.at(path):
        return release
    if layout := recognise_format(path):
        return layout(options).read(path)
    raise InputError(
        f"{path} is not a finished benchmark folder or release, nor in a layout that Earmark reads "
        f"({', '.join(plugin_names('formats'))}). If a build was interrupted, run it again."
    )


def _folder_at(path: Path) -> BenchmarkFolder:
    return BenchmarkFolder(path.parent if path.name in ("items.jsonl", "benchmark.json") else path)


def _from_the_hub(address: str, options: Mapping[str, object]) -> Release | Benchmark:
    from earmark.formats.hub import HubAddress, HubSnapshot
    from earmark.formats.hub_benchmark import read_published

    snapshot = HubSnapshot(HubAddress.parse(address))
    if snapshot.download(HEADER) and Release.at(snapshot.folder):
        return Release(snapshot.folder, snapshot.download)
    return read_published(snapshot, options)
