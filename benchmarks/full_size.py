"""Time, memory and disk for each step in the life of a benchmark with AudioMarathon's 6,567 clips.

    python -m benchmarks.full_size [--share 1]

The clips last 90 to 300 s, times `--share`, and are joined from generated FLAC recordings. At the
full length, the corpus, the benchmark and the release need about 130 GB together.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.scale import LABELS, TASKS
from benchmarks.timing import EARMARK, run

RATE_HZ = 16000
SHORTEST_CLIP_S, LONGEST_CLIP_S = 90, 300
#: Each step's command, and the path that it writes.
STEPS = {
    "build": ("build manifest.yaml -o bench", "bench"),
    "qa": ("qa bench -o qa.html", "qa.html"),
    "release": ("release bench --version 1 --force -o release", "release"),
    "verify": ("verify release", None),
    "eval": ("eval bench --model random -o run --embed-minutes 0", "run"),
}


def write_corpora(folder: Path, share: float, recording_s: float) -> None:
    import numpy as np
    import soundfile

    generator, tasks = np.random.default_rng(0), {}
    min_s, max_s = SHORTEST_CLIP_S * share, LONGEST_CLIP_S * share
    for task, count in TASKS.items():
        limits = {"min_s": min_s, "max_s": max_s, "count": count}
        tasks[task] = {"corpus": "folder", "path": f"corpora/{task}", **limits}
        # A quarter more than the clips need on average, so that every task reaches its count.
        per_label = round(1.25 * count / len(LABELS) * (min_s + max_s) / 2 / recording_s)
        for label in LABELS:
            (corpus := folder / "corpora" / task / label).mkdir(parents=True)
            for number in range(per_label):
                noise = generator.integers(-2000, 2000, round(recording_s * RATE_HZ), np.int16)
                soundfile.write(corpus / f"{number}.flac", noise, RATE_HZ)
    manifest = {"name": "full-size", "builder": "audiomarathon", "tasks": tasks}
    (folder / "manifest.yaml").write_text(json.dumps(manifest))


def size_mb(path: Path) -> float:
    files = [path] if path.is_file() else filter(Path.is_file, path.rglob("*"))
    return sum(file.stat().st_size for file in files) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--share", type=float, default=1, help="of the clips' full length")
    parser.add_argument("--recording-s", type=float, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Not in this process: its peak memory would be counted for every command that it starts.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_corpora, folder, arguments.share, arguments.recording_s).result()
        print(f"Corpora: {size_mb(folder / 'corpora'):,.0f} MB; {os.cpu_count()} cores", flush=True)
        for name, (command, output) in STEPS.items():
            # QA exits with 1 if it finds errors, which is a result like any other here.
            spent = run(
                folder, *EARMARK, *command.split(), statuses=(0, 1) if name == "qa" else (0,)
            )
            print(
                f"{name}: {spent.wall_s:.0f} s, {spent.cpu_s:.0f} s of CPU, "
                f"{spent.peak_mb:,.0f} MB of memory; "
                f"wrote {size_mb(folder / output) if output else 0:,.1f} MB; "
                f"the cache now holds {size_mb(folder / 'cache'):,.1f} MB",
                flush=True,
            )
            if name == "build":
                print(" ", *(line for line in spent.output.splitlines() if "hours" in line))


if __name__ == "__main__":
    main()
