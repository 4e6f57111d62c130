"""Importing and exporting published layouts."""

from collections.abc import Mapping
from pathlib import Path

from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder
from earmark.core.cache import Cache
from earmark.core.parallel import Workers
from earmark.formats.format import load_format
from earmark.formats.import_export import ExportSummary, export_into, import_into


def import_benchmark(
    source: StrPath, output: StrPath, *, options: Mapping[str, object] | None = None
) -> Benchmark:
    """Copy a published metadata file or folder, with its audio, into a benchmark folder."""
    published = open_benchmark(source, options=options)
    with Cache() as cache, Workers() as workers:
        return import_into(published, BenchmarkFolder(Path(output)), cache, workers)


def export_benchmark(
    benchmark: StrPath | Benchmark,
    layout: str,
    output: StrPath,
    *,
    options: Mapping[str, object] | None = None,
) -> ExportSummary:
    """Write a benchmark to a new folder in a published layout, such as "mmar"."""
    return export_into(open_benchmark(benchmark), load_format(layout)(options), Path(output))
