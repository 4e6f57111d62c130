"""Opening any benchmark: one of ours, or a published file or folder."""

import os
from collections.abc import Mapping
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder
from earmark.core.errors import InputError
from earmark.core.plugins import plugin_names
from earmark.formats.format import recognise_format

StrPath = str | os.PathLike[str]


def open_benchmark(
    source: StrPath | Benchmark, *, options: Mapping[str, object] | None = None
) -> Benchmark:
    """Read a benchmark folder, or published metadata, which is recognised by its content.

    Args:
        options: The options of the published layout's reader.
    """
    if isinstance(source, Benchmark):
        return source
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a benchmark folder or a metadata file.")
    folder = BenchmarkFolder(
        path.parent if path.name in ("items.jsonl", "benchmark.json") else path
    )
    if folder.is_finished:
        return folder.read()
    if layout := recognise_format(path):
        return layout(options).read(path)
    raise InputError(
        f"{path} is not a finished benchmark folder, nor in a layout that Earmark reads "
        f"({', '.join(plugin_names('formats'))}). If a build was interrupted, run it again."
    )
