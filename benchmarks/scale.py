"""Time and memory at AudioMarathon's 6,567 items, and at ten times as many.

    python -m benchmarks.scale [--pieces 20] [--times 1 10]

The peer is the same command at the smaller size. Recordings last a thousandth of the usual 10 s,
so what is timed is the bookkeeping. A real item joins about 20 recordings.
"""

import argparse
import json
import random
import tempfile
import wave
from pathlib import Path

from benchmarks.timing import EARMARK, Spent, run

ITEMS = 6567
# No task is larger than AudioMarathon's largest.
TASKS = {"sgr": 1614, "asc": 1399, "sar": 1449, "er": 1165, "mc": 940}
LABELS = ("a", "b", "c", "d")
PIECE_FRAMES = 160


def write_recording(path: Path, seed: object) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        noise = random.Random(str(seed)).randbytes(2 * PIECE_FRAMES)
        file.writeframes(bytes(byte >> 4 if n % 2 else byte for n, byte in enumerate(noise)))


def measure(folder: Path, items: int, pieces: int) -> dict[str, Spent]:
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
    build = (*EARMARK, "build", "manifest.yaml", "-o", "bench")
    steps = {"first build": run(folder, *build), "unchanged rebuild": run(folder, *build)}
    write_recording(folder / "asc" / LABELS[0] / "0.wav", "changed")
    steps["one source changed"] = run(folder, *build)
    steps["planning afresh"] = run(folder, *build[:-1], "other", "--dry-run")
    steps["qa"] = run(folder, *EARMARK, "qa", "bench", statuses=(0, 1))
    score = ("eval", "bench", "--model", "random", "-o", "run", "--embed-minutes", 0)
    steps["scoring"] = run(folder, *EARMARK, *score)
    return steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pieces", type=int, default=20, help="recordings an item")
    parser.add_argument("--times", type=float, nargs="+", default=[1, 10], help="sizes to try")
    arguments = parser.parse_args()
    smallest: dict[str, Spent] = {}
    for times in arguments.times:
        with tempfile.TemporaryDirectory() as scratch:
            steps = measure(Path(scratch), round(ITEMS * times), arguments.pieces)
        smallest = smallest or steps
        print(f"{round(ITEMS * times):,} items of {arguments.pieces} recordings")
        for name, spent in steps.items():
            rendered = [line for line in spent.output.splitlines() if line.startswith("Rendered")]
            print(
                f"  {name:20}{spent.wall_s:7.1f} s ({spent.cpu_s:6.1f} s of CPU) "
                f"x{spent.wall_s / smallest[name].wall_s:5.1f} {spent.peak_mb:6.0f} MB",
                *rendered,
                flush=True,
            )


if __name__ == "__main__":
    main()
