"""How fast the signal checks and fingerprinting run on one core, beside FFmpeg's own meters.

apt-get install ffmpeg asterisk-core-sounds-en-g722 asterisk-moh-opsound-g722
python benchmarks/qa_speed.py [--hours 4]

Real speech and music are joined into 16 kHz mono WAV clips of 300 s, each rolled so that no two
files are equal. Times are CPU seconds with an empty cache. They include hashing the files and
leave out Python's imports, which one clip pays beforehand.
"""

import argparse
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from earmark.api.checking import check_benchmark
from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Event, Item
from earmark.benchmark.stored.header import Header
from earmark.core.plugins import load_plugin, plugin_names

RATE_HZ, CLIP_S, PIECE_S = 16000, 300, 10
RECORDINGS = Path("/usr/share/asterisk")
METERS = "astats=measure_perchannel=none,ebur128=framelog=verbose,silencedetect"


def write_items(folder: Path, count: int) -> list[Item]:
    paths = sorted(RECORDINGS.glob("**/*.g722"))
    tape = np.concatenate([read_samples(path)[0][:, 0] for path in paths])
    timeline = tuple(Event(start_s=t, end_s=t + PIECE_S) for t in range(0, CLIP_S, PIECE_S))
    items = []
    for number, start in enumerate(np.linspace(0, len(tape) - CLIP_S * RATE_HZ, count, dtype=int)):
        soundfile.write(folder / f"{number}.wav", tape[start : start + CLIP_S * RATE_HZ], RATE_HZ)
        fields = {"audio": (Clip(path=f"{number}.wav"),), "timeline": timeline}
        items.append(Item(id=f"{number}", task="clips", question="?", group="tape", **fields))
    return items


def checking_s(folder: Path, items: list[Item], checks: list[str]) -> float:
    os.environ["EARMARK_CACHE"] = tempfile.mkdtemp(dir=folder)
    start_s = time.process_time()
    check_benchmark(Benchmark(folder, Header(name="speed"), tuple(items)), only=checks, jobs=1)
    return time.process_time() - start_s


def ffmpeg_s(folder: Path, items: list[Item]) -> float:
    """Run all files in one FFmpeg process, so that its start-up is counted once, like ours."""
    listing = folder / "clips.txt"
    listing.write_text("".join(f"file '{item.audio[0].path}'\n" for item in items))
    command = ["ffmpeg", "-v", "error", "-f", "concat", "-i", listing, "-af", METERS, "-f", "null"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "-"], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--hours", type=float, default=4)
    count = max(1, round(parser.parse_args().hours * 3600 / CLIP_S))
    of_audio = [n for n in plugin_names("checks") if load_plugin("checks", n, "check").NEEDS_AUDIO]
    signal_checks = [name for name in of_audio if name != "leakage"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        items = write_items(folder, count)
        checking_s(folder, items[:1], of_audio)
        times_s = {
            "FFmpeg's meters": ffmpeg_s(folder, items),
            "signal checks": checking_s(folder, items, signal_checks),
            "leakage search": checking_s(folder, items, ["leakage"]),
        }
    for name, cpu_s in times_s.items():
        ratio = cpu_s / times_s["FFmpeg's meters"]
        print(
            f"{name:16}{cpu_s:7.1f} s of CPU {count * CLIP_S / cpu_s:8,.0f} times real time "
            f"{ratio:6.2f} of FFmpeg's time"
        )


if __name__ == "__main__":
    main()
