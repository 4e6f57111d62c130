"""Time and memory at AudioMarathon's 6,567 items, and at ten times as many.

    python -m benchmarks.scale [--pieces 20] [--times 10]

The peer is the same command at the smaller size. Recordings last a thousandth of the usual 10 s,
so what is timed is the bookkeeping. A real item joins about 20 recordings. The larger benchmark is
planned but not rendered: for scoring, the smaller one's items are repeated.
"""

import argparse
import json
import random
import shutil
import tempfile
import wave
from pathlib import Path

import earmark
from benchmarks.timing import EARMARK, Spent, run
from earmark.benchmark.folder import BenchmarkFolder

ITEMS = 6567
# No task is larger than AudioMarathon's largest.
TASKS = {"sgr": 1614, "asc": 1399, "sar": 1449, "er": 1165, "mc": 940}
LABELS = ("a", "b", "c", "d")
PIECE_FRAMES = 160
BUILD = (*EARMARK, "build", "manifest.yaml", "-o", "bench")
SCORE = (*EARMARK, "eval", "bench", "--model", "random", "-o", "run", "--embed-minutes", 0)


def write_recording(path: Path, seed: object) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        noise = random.Random(str(seed)).randbytes(2 * PIECE_FRAMES)
        file.writeframes(bytes(byte >> 4 if n % 2 else byte for n, byte in enumerate(noise)))


def write_corpora(folder: Path, items: int, pieces: int) -> None:
    clip_s, tasks = pieces * PIECE_FRAMES / 16000, {}
    for task, size in TASKS.items():
        count = round(size * items / ITEMS)
        limits = {"min_s": clip_s - 0.001, "max_s": clip_s + 0.001, "count": count}
        tasks[task] = {"corpus": "folder", "path": task, **limits}
        for label in LABELS:
            (folder / task / label).mkdir(parents=True)
            for number in range(-(-count // len(LABELS)) * pieces):
                write_recording(folder / task / label / f"{number}.wav", (task, label, number))
    manifest = {"name": "scale", "builder": "audiomarathon", "tasks": tasks}
    (folder / "manifest.yaml").write_text(json.dumps(manifest))


def report(name: str, spent: Spent, smaller: Spent | None = None) -> Spent:
    growth = f", {spent.cpu_s / smaller.cpu_s:.1f} times the CPU" if smaller else ""
    rendered = [line for line in spent.output.splitlines() if line.startswith("Rendered")]
    figures = f"{spent.wall_s:.1f} s ({spent.cpu_s:.1f} s of CPU), {spent.peak_mb:,.0f} MB{growth}."
    print(f"  {name}: {figures}", *rendered, flush=True)
    return spent


def compare(small: Path, large: Path, pieces: int, times: int) -> None:
    print(f"{ITEMS:,} items of {pieces} recordings")
    write_corpora(small, ITEMS, pieces)
    planning = report("planning", run(small, *BUILD, "--dry-run"))
    report("rendering", run(small, *BUILD))
    report("unchanged rebuild", run(small, *BUILD))
    write_recording(small / "asc" / LABELS[0] / "0.wav", "changed")
    report("one source changed", run(small, *BUILD))
    scoring = report("scoring", run(small, *SCORE))

    print(f"{ITEMS * times:,} items")
    built = earmark.open_benchmark(small / "bench")
    repeated = [
        item.replace(
            id=f"{item.id}-{n}", group=f"{item.group}-{n}", question=f"{item.question} {n}"
        )
        for n in range(times)
        for item in built.items
    ]
    BenchmarkFolder(large / "bench").write(built.header, repeated)
    report("scoring", run(large, *SCORE), scoring)
    shutil.rmtree(large / "bench")
    write_corpora(large, ITEMS * times, pieces)
    report("planning", run(large, *BUILD, "--dry-run"), planning)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pieces", type=int, default=20, help="recordings an item")
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        compare(Path(small), Path(large), arguments.pieces, arguments.times)


if __name__ == "__main__":
    main()
