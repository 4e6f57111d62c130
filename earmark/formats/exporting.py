"""Writing a benchmark in a published layout."""

from dataclasses import dataclass
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import counted
from earmark.core.storage.folders import new_folder
from earmark.formats.format import Export, Format


@dataclass(frozen=True)
class ExportSummary:
    path: Path
    items: int
    notes: tuple[str, ...]


def export_into(benchmark: Benchmark, layout: Format, path: Path) -> ExportSummary:
    with new_folder(path) as scratch:
        benchmark.fetch_audio(clip for item in benchmark.items for clip in item.clips)
        export = Export(benchmark, scratch)
        notes = list(layout.write(export))
    if missing := sorted(export.missing_audio):
        notes.append(f"{counted(len(missing), 'clip')} had no file to copy, such as {missing[0]}")
    return ExportSummary(path, len(benchmark.items), tuple(notes))
