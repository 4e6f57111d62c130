"""Opening any benchmark: a folder, a release or published files, on disk or on the Hub."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from earmark.annotation.workflow.rejections import with_rejections
from earmark.annotation.workflow.status import status_of
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.counting import counted_items, report_held
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.history import History
from earmark.core.errors import InputError
from earmark.core.plugins import plugin_names
from earmark.core.remarks import remark
from earmark.formats.format import Format, recognise_format
from earmark.release.folder import HEADER, Release
from earmark.release.history import history_of
from earmark.upgrades.benchmarks import benchmark_folder
from earmark.upgrades.releases import release_history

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


def up_to_date(benchmark: Benchmark) -> Benchmark:
    """An object that was opened before a decision must not bring back what that took out."""
    folder, decisions = _folder_at(benchmark.root), benchmark.decisions
    if not (decisions.sources and folder.is_finished) or folder.items.log() == [*decisions.log]:
        return benchmark
    current = folder.read()
    unwanted = {item.id for item in decisions.live.values()} - {i.id for i in benchmark}
    return replace(current, items=tuple(item for item in current if item.id not in unwanted))


def open_counted(source: StrPath | Benchmark) -> Benchmark:
    """The items that count, without those that are rejected or held back. A remark says so."""
    benchmark, notes = counted_items(open_benchmark(source))
    for note in notes:
        remark(note)
    return benchmark


def reporting_held(written: Benchmark) -> Benchmark:
    """For the result of a command that has written a benchmark folder."""
    report_held(written.root, written.decisions.held)
    return written


def open_with_decisions(
    source: StrPath | Benchmark, options: Mapping[str, object] | None = None
) -> Benchmark:
    """A folder always comes with its decisions. Those of a release are in its history."""
    opened = source if isinstance(source, Benchmark) else open_release_or_benchmark(source, options)
    if isinstance(opened, Benchmark) and not Release.at(opened.root):
        return up_to_date(opened) if opened is source else opened
    return open_with_history(source)[0]


def open_with_history(
    source: StrPath | Benchmark, options: Mapping[str, object] | None = None
) -> tuple[Benchmark, History]:
    """The benchmark, and what another folder needs in order to continue it."""
    opened = source if isinstance(source, Benchmark) else open_release_or_benchmark(source, options)
    release = opened if isinstance(opened, Release) else Release.at(opened.root)
    benchmark = opened.read() if isinstance(opened, Release) else opened
    if release:
        history = release_history(release)
        return replace(benchmark, decisions=Decisions(benchmark, history.corrections)), history
    benchmark = with_rejections(up_to_date(benchmark) if benchmark is source else benchmark)
    return benchmark, history_of(benchmark, status_of(benchmark))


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
        f"({', '.join(plugin_names('formats'))}). If a build was interrupted, run it again. "
        "For recordings with a sub-folder for each label, write a manifest with `corpus: folder`."
    )


def _folder_at(path: Path) -> BenchmarkFolder:
    return benchmark_folder(path.parent if path.name in ("items.jsonl", "benchmark.json") else path)


def _from_the_hub(address: str, options: Mapping[str, object]) -> Release | Benchmark:
    from earmark.formats.hub import HubAddress, HubSnapshot
    from earmark.formats.hub_benchmark import read_published

    snapshot = HubSnapshot(HubAddress.parse(address))
    if snapshot.download(HEADER) and Release.at(snapshot.folder):
        return Release(snapshot.folder, snapshot.download)
    return read_published(snapshot, options)
