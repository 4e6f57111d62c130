"""The signal judge's scores for correct edits that were made or stored in a different way.

python examples/debian_edits.py edits && earmark build edits/manifest.yaml -o edits/bench
python benchmarks/signal_judge.py edits/bench     # needs sox and ffmpeg
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

import earmark
from earmark.suites.mmae.signal_checks import check_edit


def sox(source, output, *effects):
    subprocess.run(["sox", "-R", "-V1", source, output, *map(str, effects)], check=True)


def mp3(source, output, bitrate):
    """Through a pipe, so that the file has no tag that would undo the encoder's delay."""
    command = ["ffmpeg", "-v", "error", "-i", source, "-b:a", bitrate, "-f", "mp3", "-"]
    output.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)


def noisy(source, output, below_db):
    samples, rate_hz = soundfile.read(source)
    noise = np.random.default_rng(0).normal(0, samples.std(), len(samples))
    soundfile.write(output, samples + noise * 10 ** (-below_db / 20), rate_hz)


def effect_for(instruction):
    """SoX's own way to follow an instruction about the whole clip's pitch or speed."""
    if match := re.match(r"(Raise|Lower) the pitch of the whole clip by (\d+)", instruction):
        return "pitch", int(match[2]) * (100 if match[1] == "Raise" else -100)
    if match := re.match(r"S\w+ .*whole clip.* ([\d.]+) times", instruction):
        return "tempo", match[1]
    return None


DAMAGES = {
    "resampled to 8 kHz": lambda source, output: sox(source, output, "rate", 8000),
    "resampled to 44.1 kHz": lambda source, output: sox(source, output, "rate", 44100),
    "as MP3 at 64 kbit/s": lambda source, output: mp3(source, output, "64k"),
    "as MP3 at 32 kbit/s": lambda source, output: mp3(source, output, "32k"),
    "through an all-pass filter": lambda source, output: sox(source, output, "allpass", 900, "1q"),
    "with white noise 40 dB down": lambda source, output: noisy(source, output, 40),
    "with white noise 10 dB down": lambda source, output: noisy(source, output, 10),
}


def main(benchmark, output):
    def passes(item):
        return all(each.passes for each in check_edit(benchmark, item, output).values())

    for name, damage in DAMAGES.items():
        matches = 0
        for item in benchmark.items:
            damage(benchmark.audio_path(item.references["target"]), output)
            matches += passes(item)
        print(f"The target {name}: {matches} of {len(benchmark.items)} exact matches")
    outcomes = []
    for item in benchmark.items:
        if effect := effect_for(item.question):
            sox(benchmark.audio_path(item.audio[0]), output, *effect)
            outcomes.append(passes(item))
    print(f"Pitch or speed changed by SoX: {sum(outcomes)} of {len(outcomes)} exact matches")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(earmark.open_benchmark(sys.argv[1]), Path(scratch, "edit.wav"))
