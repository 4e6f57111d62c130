"""How many planted excerpts the leakage search finds in real recordings, and how many it invents.

apt-get install asterisk-core-sounds-en-g722 asterisk-moh-opsound-g722 sonic-pi-samples
python benchmarks/leakage_recall.py [--excerpts 300] [--seed 0]

Speech, music and sound effects are each divided in two. One half is joined into a benchmark's
clips of up to 300 s. The training folder gets 5 s excerpts of those clips, each changed in one of
several ways, and as many decoys from the other half: the same speaker, the same sample library.
"""

import argparse
import os
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import soundfile
import soxr

from earmark.api.checking import check_benchmark
from earmark.audio.decode import read_samples
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.header import Header
from earmark.benchmark.item import Clip, Item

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


def halves(kind: str, generator: random.Random) -> list[np.ndarray]:
    folder, pattern = SOURCES[kind]
    paths = sorted(path for path in Path(folder).glob(pattern) if path.parent.name != "silence")
    if not paths:
        raise SystemExit(f"{folder} holds no recordings. Install the packages named above.")
    generator.shuffle(paths)
    waves = [soxr.resample(s.mean(axis=1), hz, RATE_HZ) for s, hz in map(read_samples, paths)]
    return [np.concatenate(waves[start::2]).clip(-1, 1) for start in (0, 1)]


def write_changed(path: Path, wave: np.ndarray, change: str) -> None:
    gain_db, rate_hz, kbit_per_s = CHANGES[change]
    wave = soxr.resample(wave * 10 ** (gain_db / 20), RATE_HZ, rate_hz).clip(-1, 1)
    if kbit_per_s is None:
        soundfile.write(path.with_suffix(".wav"), wave, rate_hz)
        return
    level = (160 - kbit_per_s) / (160 - 8)  # libsndfile's scale at these rates
    options = {"bitrate_mode": "CONSTANT", "compression_level": level}
    soundfile.write(path.with_suffix(".mp3"), wave, rate_hz, **options)


def plant(folder: Path, count: int, seed: int) -> tuple[Benchmark, dict[str, tuple]]:
    """The benchmark, and for each excerpt its kind, change, item and start; a decoy has no item."""
    generator, items, truth = random.Random(seed), [], {}
    (folder / "training").mkdir()
    for kind in SOURCES:
        kept, held_out = halves(kind, generator)
        clips = np.array_split(kept, range(CLIP_S * RATE_HZ, len(kept), CLIP_S * RATE_HZ))
        clips = {f"{kind}-{n}": c for n, c in enumerate(clips) if len(c) > 6 * EXCERPT_S * RATE_HZ}
        for id_, wave in clips.items():
            soundfile.write(folder / f"{id_}.wav", wave, RATE_HZ)
            audio = (Clip(path=f"{id_}.wav"),)
            items.append(Item(id=id_, task=kind, question="?", audio=audio, group=kind))
        for number in range(count // len(SOURCES)):
            change = list(CHANGES)[number % len(CHANGES)]
            (source,) = generator.choices(list(clips), map(len, clips.values()))
            for id_, wave in ((source, clips[source]), (None, held_out)):
                start = generator.randrange(len(wave) - EXCERPT_S * RATE_HZ)
                name = f"excerpt-{len(truth)}"
                excerpt = wave[start : start + EXCERPT_S * RATE_HZ]
                write_changed(folder / "training" / name, excerpt, change)
                truth[name] = (kind, change, id_, start / RATE_HZ)
    return Benchmark(folder, Header(name="debian"), tuple(items)), truth


def measure(folder: Path, count: int, seed: int) -> dict[str, Counter]:
    """For each kind and change, and for "all", how many excerpts had each outcome."""
    benchmark, truth = plant(folder, count, seed)
    report = check_benchmark(benchmark, against=[folder / "training"], only=["leakage"], jobs=1)
    offsets_s = {name: {} for name in truth}
    for finding in report.findings:
        for match in finding.details.get("matches", ()):
            name = re.sub(r"\.\w+$", "", match["file"])
            offsets_s[name][finding.items[0]] = match["start_s"] - match["file_start_s"]
    tallies = {row: Counter() for row in (*SOURCES, *CHANGES, "all")}
    for name, (kind, change, id_, start_s) in truth.items():
        error_s = abs(offsets_s[name].get(id_, np.inf) - start_s)
        outcome = {
            "planted": id_ is not None,
            "found": id_ in offsets_s[name],
            "placed": error_s <= OFFSET_TOLERANCE_S,
            "searched": 1,
            "false": bool(offsets_s[name].keys() - {id_}),
        }
        for row in (kind, change, "all"):
            tallies[row].update({key: int(value) for key, value in outcome.items()})
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--excerpts", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_CACHE"] = f"{scratch}/cache"
        tallies = measure(Path(scratch), arguments.excerpts, arguments.seed)
    print(f"{'':24}{'planted':>8}{'found':>8}{'at the offset':>15}{'false matches':>16}")
    for row, n in tallies.items():
        print(
            f"{row:24}{n['planted']:8}{n['found'] / n['planted']:8.1%}"
            f"{n['placed'] / n['planted']:15.1%}{n['false']:9} of {n['searched']}"
        )
    print(f"{time.process_time():.1f} s of CPU, planting included")


if __name__ == "__main__":
    main()
