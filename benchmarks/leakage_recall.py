"""How many planted excerpts the leakage search finds in real recordings, and how many it invents.

apt-get install asterisk-core-sounds-en-g722 asterisk-moh-opsound-g722 sonic-pi-samples
python benchmarks/leakage_recall.py [--excerpts 300] [--seed 0]

Speech, music and sound effects are each divided in two. One half is joined into a benchmark's
clips of up to 300 s. The training folder gets 5 s excerpts of those clips, each changed in one of
several ways, and as many decoys from the other half: the same speaker, the same sample library.

A match with another recording than the excerpt's is false. Music repeats itself, so a match with
another passage of the excerpt's own recording is counted apart, as a repeat.
"""

import argparse
import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from earmark.api.checking import check_benchmark
from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.header import Header

RATE_HZ = 16000
CLIP_S, EXCERPT_S = 300, 5
OFFSET_TOLERANCE_S = 0.1  # an MP3 without a length tag starts 0.07 s late
SOURCES = {
    "speech": ("/usr/share/asterisk/sounds/en_US_f_Allison", "**/*.g722"),
    "music": ("/usr/share/asterisk/moh", "*.g722"),
    "effects": ("/usr/share/sonic-pi/samples", "*.flac"),
}
#: A gain in dB, a rate in Hz, and an MP3's bit rate in kbit/s.
CHANGES = {
    "gain -20 dB": (-20, 16000, None),
    "resampled to 8 kHz": (0, 8000, None),
    "resampled to 44.1 kHz": (0, 44100, None),
    "MP3 at 32 kbit/s": (0, 16000, 32),
    "all three, 64 kbit/s": (-12, 22050, 64),
}


class Tape(NamedTuple):
    """Recordings that are joined one after another."""

    wave: np.ndarray
    ends_s: np.ndarray

    def recordings(self, start_s: float, duration_s: float) -> set[int]:
        first, last = np.searchsorted(self.ends_s, [start_s, start_s + duration_s])
        return set(range(first, last + 1))


class Excerpt(NamedTuple):
    kind: str
    change: str
    #: Where the excerpt starts in the benchmark's joined recordings. It is None for an excerpt that
    #: is not in the benchmark.
    start_s: float | None


def halves(kind: str, generator: random.Random) -> list[Tape]:
    folder, pattern = SOURCES[kind]
    paths = sorted(path for path in Path(folder).glob(pattern) if path.parent.name != "silence")
    if not paths:
        raise SystemExit(f"{folder} holds no recordings. Install the packages named above.")
    generator.shuffle(paths)
    waves = [soxr.resample(s.mean(axis=1), hz, RATE_HZ) for s, hz in map(read_samples, paths)]
    return [
        Tape(np.concatenate(half).clip(-1, 1), np.cumsum([len(wave) for wave in half]) / RATE_HZ)
        for half in (waves[::2], waves[1::2])
    ]


def write_changed(path: Path, wave: np.ndarray, change: str) -> None:
    gain_db, rate_hz, kbit_per_s = CHANGES[change]
    wave = soxr.resample(wave * 10 ** (gain_db / 20), RATE_HZ, rate_hz).clip(-1, 1)
    if kbit_per_s is None:
        soundfile.write(path.with_suffix(".wav"), wave, rate_hz)
        return
    level = (160 - kbit_per_s) / (160 - 8)  # libsndfile's scale at these rates
    options = {"bitrate_mode": "CONSTANT", "compression_level": level}
    soundfile.write(path.with_suffix(".mp3"), wave, rate_hz, **options)


def write_clips(folder: Path, kind: str, tape: Tape) -> list[Item]:
    items = []
    for start_s in range(0, int(tape.ends_s[-1]), CLIP_S):
        name = f"{kind}-{start_s}.wav"
        soundfile.write(folder / name, tape.wave[start_s * RATE_HZ :][: CLIP_S * RATE_HZ], RATE_HZ)
        fields = {"audio": (Clip(path=name),), "tags": {"start_s": start_s}}
        items.append(Item(id=name, task=kind, question="?", group=kind, **fields))
    return items


def write_excerpt(path: Path, tape: Tape, change: str, generator: random.Random) -> float:
    """Return where the excerpt starts in the joined recordings. It lies within one clip."""
    while True:
        start = generator.randrange(len(tape.wave) - EXCERPT_S * RATE_HZ)
        if start / RATE_HZ % CLIP_S <= CLIP_S - EXCERPT_S:
            write_changed(path, tape.wave[start : start + EXCERPT_S * RATE_HZ], change)
            return start / RATE_HZ


def outcome(excerpt: Excerpt, matches: list[tuple[Item, dict]], tape: Tape) -> Counter:
    tally = Counter(searched=1, planted=int(excerpt.start_s is not None))
    own = set() if excerpt.start_s is None else tape.recordings(excerpt.start_s, EXCERPT_S)
    for item, match in matches:
        start_s = item.tags["start_s"] + match["start_s"]
        if item.task != excerpt.kind or not own & tape.recordings(start_s, match["duration_s"]):
            tally["false"] = 1
            continue
        is_placed = abs(start_s - match["file_start_s"] - excerpt.start_s) <= OFFSET_TOLERANCE_S
        tally["placed" if is_placed else "repeats"] = 1
        if start_s // CLIP_S == excerpt.start_s // CLIP_S:
            tally["found"] = 1
    return tally


def measure(folder: Path, count: int, seed: int) -> dict[str, Counter]:
    """For each kind and change, and for "all", how many excerpts had each outcome."""
    generator, items, tapes, excerpts = random.Random(seed), {}, {}, {}
    (training := folder / "training").mkdir()
    for kind in SOURCES:
        tapes[kind], held_out = halves(kind, generator)
        items |= {item.id: item for item in write_clips(folder, kind, tapes[kind])}
        for number in range(count // len(SOURCES)):
            name, change = f"{kind}-{number}", list(CHANGES)[number % len(CHANGES)]
            start_s = write_excerpt(training / name, tapes[kind], change, generator)
            write_excerpt(training / f"{name}-decoy", held_out, change, generator)
            excerpts[name] = Excerpt(kind, change, start_s)
            excerpts[f"{name}-decoy"] = Excerpt(kind, change, None)
    benchmark = Benchmark(folder, Header(name="debian"), tuple(items.values()))
    report = check_benchmark(benchmark, against=[training], only=["leakage"], jobs=1)
    matches = {name: [] for name in excerpts}
    for finding in report.findings:
        for match in finding.details.get("matches", ()):
            matches[Path(match["file"]).stem].append((items[finding.items[0]], match))
    tallies = {row: Counter() for row in (*SOURCES, *CHANGES, "all")}
    for name, excerpt in excerpts.items():
        for row in (excerpt.kind, excerpt.change, "all"):
            tallies[row].update(outcome(excerpt, matches[name], tapes[excerpt.kind]))
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--excerpts", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_CACHE"] = f"{scratch}/cache"
        tallies = measure(Path(scratch), arguments.excerpts, arguments.seed)
    print(f"{'':24}{'planted':>8}{'found':>8}{'at the offset':>15}{'repeats':>9}{'false':>12}")
    for row, n in tallies.items():
        print(
            f"{row:24}{n['planted']:8}{n['found'] / n['planted']:8.1%}"
            f"{n['placed'] / n['planted']:15.1%}{n['repeats']:9}{n['false']:5} of {n['searched']}"
        )
    print(f"{time.process_time():.1f} s of CPU, planting included")


if __name__ == "__main__":
    main()
