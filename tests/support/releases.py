"""Small benchmarks to release, and ways to change or damage them."""

import earmark
from earmark.api.releasing import release_benchmark
from earmark.benchmark.stored.folder import BenchmarkFolder


def released(benchmark, path, version="1.0.0", **options):
    release_benchmark(benchmark, version, path, **{"force": True, "jobs": 1, **options})
    return path


def rewritten(path, change):
    """Put `change(items)` in place of a benchmark folder's items."""
    benchmark = earmark.open_benchmark(path)
    BenchmarkFolder(path).write(benchmark.header, change(list(benchmark.items)))
    return earmark.open_benchmark(path)


def flip_byte(path, position):
    content = bytearray(path.read_bytes())
    content[position] ^= 1
    path.write_bytes(content)


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
