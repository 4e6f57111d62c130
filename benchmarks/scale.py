"""Time and memory at AudioMarathon's 6,567 items, and at ten times as many.

    python -m benchmarks.scale [--pieces 20] [--times 10]

The peer is the same command at the smaller size. Recordings last a thousandth of the usual 10 s,
and are not levelled, so what is timed is the bookkeeping. A real item joins about 20 recordings.
The larger benchmark is planned but not rendered: for scoring, the smaller one's items are repeated.
It writes 1.4 million small files and takes about an hour.
"""

import argparse
import json
import random
import tempfile
import wave
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import earmark
from benchmarks.timing import EARMARK, RUNS, Spent, afresh, run
from earmark.benchmark.stored.folder import BenchmarkFolder

ITEMS = 6567
# No task is larger than AudioMarathon's largest.
TASKS = {"sgr": 1614, "asc": 1399, "sar": 1449, "er": 1165, "mc": 940}
LABELS = ("a", "b", "c", "d")
PIECE_FRAMES = 160
#: Maps each byte to a small one, so that the noise is not near full scale.
QUIETER = bytes(byte >> 4 for byte in range(256))
BUILD = (*EARMARK, "build", "manifest.yaml", "-o", "bench")
PLAN = (*EARMARK, "build", "manifest.yaml", "-o", "output", "--dry-run")
SCORE = (*EARMARK, "eval", "bench", "--model", "random", "-o", "output", "--embed-minutes", 0)


def write_recording(path: Path, seed: object) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        noise = random.Random(str(seed)).randbytes(2 * PIECE_FRAMES)
        file.writeframes(noise.translate(QUIETER))


def write_corpora(folder: Path, items: int, pieces: int) -> None:
    clip_s, tasks = pieces * PIECE_FRAMES / 16000, {}
    for task, size in TASKS.items():
        count = round(size * items / ITEMS)
        limits = {"min_s": clip_s - 0.001, "max_s": clip_s + 0.001, "count": count}
        tasks[task] = {"corpus": "folder", "path": task, "loudness_lufs": None, **limits}
        for label in LABELS:
            (folder / task / label).mkdir(parents=True)
            for number in range(-(-count // len(LABELS)) * pieces):
                write_recording(folder / task / label / f"{number}.wav", (task, label, number))
    manifest = {"name": "scale", "builder": "audiomarathon", "tasks": tasks}
    (folder / "manifest.yaml").write_text(json.dumps(manifest))


def repeat_items(small: Path, large: Path, times: int) -> None:
    built = earmark.open_benchmark(small / "bench")
    repeated = [
        item.replace(
            id=f"{item.id}-{n}", group=f"{item.group}-{n}", question=f"{item.question} {n}"
        )
        for n in range(times)
        for item in built.items
    ]
    BenchmarkFolder(large / "bench").write(built.header, repeated)


def describe(runs: Sequence[Spent]) -> str:
    times_s = sorted(spent.wall_s for spent in runs)
    peak_mb = max(spent.peak_mb for spent in runs)
    return (
        f"{median(times_s):.1f} s ({times_s[0]:.1f} to {times_s[-1]:.1f}), "
        f"{median(spent.cpu_s for spent in runs):.1f} s of CPU, {peak_mb:,.0f} MB"
    )


def compare_sizes(name: str, command: Sequence[object], small: Path, large: Path) -> None:
    pairs = [(afresh(small, *command), afresh(large, *command)) for _ in range(RUNS)]
    smaller, larger = zip(*pairs, strict=True)
    growths = sorted(ours.wall_s / peer.wall_s for peer, ours in pairs)
    print(f"{name}: {describe(smaller)}; larger: {describe(larger)}")
    print(f"  {median(growths):.1f} times as long ({growths[0]:.1f} to {growths[-1]:.1f})")


def time_rebuilds(folder: Path) -> None:
    print(f"First build: {describe([run(folder, *BUILD)])}")
    print(f"Unchanged rebuild: {describe([run(folder, *BUILD) for _ in range(RUNS)])}")
    rebuilds = []
    for number in range(RUNS):
        write_recording(folder / "asc" / LABELS[0] / "0.wav", ("changed", number))
        rebuilds.append(run(folder, *BUILD))
    print(f"One source changed: {describe(rebuilds)}")
    print(" ", *(line for line in rebuilds[-1].output.splitlines() if line.startswith("Rendered")))


def compare(small: Path, large: Path, pieces: int, times: int) -> None:
    print(f"{ITEMS:,} items of {pieces} recordings, against {ITEMS * times:,}")
    write_corpora(small, ITEMS, pieces)
    write_corpora(large, ITEMS * times, pieces)
    compare_sizes("Planning", PLAN, small, large)
    time_rebuilds(small)
    # Not in this process: its peak memory would be counted for every command that it starts.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(repeat_items, small, large, times).result()
    compare_sizes("Scoring", SCORE, small, large)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pieces", type=int, default=20, help="recordings an item")
    parser.add_argument("--times", type=int, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        compare(Path(small), Path(large), arguments.pieces, arguments.times)


if __name__ == "__main__":
    main()
