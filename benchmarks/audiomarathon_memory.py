"""Peak memory of each process while AudioMarathon's scene task is built from corpora of any size.

    python benchmarks/audiomarathon_memory.py 200 2000
    python benchmarks/audiomarathon_memory.py 20000 --piece-s 1.5

Each argument is a number of recordings like TAU's: 10 s of 48 kHz 24-bit stereo. They are links to
a few files, which saves space, but each is read. `--clips` bounds the output, at 10 MB a clip.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import soundfile

LIMIT_MB = 500
DISTINCT_FILES = 64
MANIFEST = """\
name: memory
builder: audiomarathon
tasks:
  asc: {{corpus: folder, path: scenes, min_s: 280, count: {clips}, crossfade_s: 0.5,
        loudness_lufs: -23}}
"""


def write_corpus(folder: Path, recordings: int, piece_s: float) -> None:
    generator = np.random.default_rng(0)
    for number in range(recordings):
        original = folder / f"{number % DISTINCT_FILES}.wav"
        if not original.exists():
            noise = generator.normal(0, 0.05, (round(48000 * piece_s), 2))
            soundfile.write(original, noise, 48000, "PCM_24")
        path = folder / "scenes" / str(number % 4) / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.hardlink_to(original)


def peaks_mb(folder: Path) -> tuple[float, float]:
    """The resident peaks of the coordinating process, and of the largest worker."""
    command = [sys.executable, "-m", "earmark", "build", "manifest.yaml", "-o", "bench"]
    environment = os.environ | {"EARMARK_CACHE": str(folder / "cache")}
    build = psutil.Popen(
        [*command, "--jobs", "2"], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    peaks: dict[int, float] = {}
    while build.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for process in (build, *build.children(recursive=True)):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss / 1e6)
        time.sleep(0.02)
    if build.returncode:
        sys.exit("The build failed.")
    return peaks.pop(build.pid), max(peaks.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recordings", type=int, nargs="*", default=[200, 2000])
    parser.add_argument("--clips", type=int, default=40)
    parser.add_argument("--piece-s", type=float, default=10)
    arguments = parser.parse_args()
    print("recordings   hours   coordinator (MB)   largest worker (MB)")
    for recordings in arguments.recordings:
        with tempfile.TemporaryDirectory() as name:
            write_corpus(Path(name), recordings, arguments.piece_s)
            Path(name, "manifest.yaml").write_text(MANIFEST.format(clips=arguments.clips))
            coordinator_mb, worker_mb = peaks_mb(Path(name))
        hours = recordings * arguments.piece_s / 3600
        print(f"{recordings:10,} {hours:7.1f} {coordinator_mb:18.0f} {worker_mb:21.0f}")
        if worker_mb > LIMIT_MB:
            sys.exit(f"A worker went over {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
