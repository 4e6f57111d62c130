"""Opening a benchmark."""

import os
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder
from earmark.core.errors import InputError

StrPath = str | os.PathLike[str]


def open_benchmark(source: StrPath | Benchmark) -> Benchmark:
    """Read a benchmark folder."""
    if isinstance(source, Benchmark):
        return source
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give the -o of `earmark build`.")
    folder = BenchmarkFolder(
        path.parent if path.name in ("items.jsonl", "benchmark.json") else path
    )
    if folder.is_finished:
        return folder.read()
    raise InputError(
        f"{path} is not a finished benchmark: it has no {folder.header_path.name}. "
        "Run `earmark build` to make or finish one."
    )
