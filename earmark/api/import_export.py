"""Importing and exporting published layouts."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from earmark.api.opening import (
    StrPath,
    is_on_the_hub,
    open_with_decisions,
    open_with_history,
    reporting_held,
)
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.counting import counted_items
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.stored.origins import Imported
from earmark.benchmark.stored.writing import writing
from earmark.core.parallel import Workers
from earmark.formats.exporting import ExportSummary, export_into
from earmark.formats.format import load_format
from earmark.formats.importing import import_into
from earmark.upgrades.benchmarks import benchmark_folder


def import_benchmark(
    source: StrPath, output: StrPath, *, options: Mapping[str, object] | None = None
) -> Benchmark:
    """Copy a published metadata file or folder, or a release, into a benchmark folder.

    Importing again brings the folder up to date, and keeps its corrections and its audio.
    """
    published, history = open_with_history(source, options)
    refuse_hand_edits(published.root, published.hand_edits)
    address = os.fspath(source) if is_on_the_hub(source) else str(Path(source).resolve())
    folder = benchmark_folder(Path(output))
    origin = Imported(published.name, [Path(source)], published, address)
    with Workers() as workers, writing(folder, origin) as writer:
        import_into(published, history, writer, workers)
        writer.switch()
    return reporting_held(folder.read())


def export_benchmark(
    benchmark: StrPath | Benchmark,
    layout: str,
    output: StrPath,
    *,
    options: Mapping[str, object] | None = None,
) -> ExportSummary:
    """Write a benchmark to a new folder in a published layout, such as "mmar"."""
    counted, notes = counted_items(open_with_decisions(benchmark))
    summary = export_into(counted, load_format(layout)(options), Path(output))
    return replace(summary, notes=(*notes, *summary.notes))
