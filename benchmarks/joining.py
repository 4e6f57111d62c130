"""Joining recordings into 90-300 s clips of 16 kHz mono, against SoX and pydub.

    python -m benchmarks.joining [--runs 5] [--share 1] [--levelled]

It needs `sox`, `ffmpeg` (for pydub) and `pip install pydub audioop-lts`. The peers are handed the
lists of files that Earmark planned, and neither compute digests nor level the clips.
SoX runs once a core, without dither.
pydub joins a sample of the clips, once a core too, and its time is scaled up by their length.
"""

import argparse
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

import earmark
from benchmarks.timing import EARMARK, RUNS, afresh, time_ratios

CORES = len(os.sched_getaffinity(0))
PYDUB_CLIPS = 4 * CORES
MANIFEST = """\
name: speed
builder: audiomarathon
tasks: {asc: {corpus: folder, path: in, loudness_lufs: %s}}
"""
PYDUB = """\
import sys
from pydub import AudioSegment
*sources, output = sys.argv[1:]
joined = sum(map(AudioSegment.from_file, sources))
joined.set_frame_rate(16000).set_channels(1).export(output, "wav")
"""


def write_corpus(folder: Path, hours: float, is_flac: bool) -> None:
    """Low-passed noise, which FLAC compresses about as much as it does speech."""
    generator = np.random.default_rng(0)
    rate_hz, channels = (16000, 1) if is_flac else (48000, 2)
    noise = generator.normal(0, 0.01, (600 * rate_hz, channels))
    noise = signal.lfilter([1], [1, -0.95], noise, axis=0)
    for number in range(round(hours * 360)):
        frames = round(rate_hz * (generator.uniform(5, 15) if is_flac else 10))
        start = generator.integers(len(noise) - frames)
        path = folder / str(number % 4) / f"{number}.{'flac' if is_flac else 'wav'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(
            path, noise[start : start + frames], rate_hz, "PCM_16" if is_flac else "PCM_24"
        )


def compare(folder: Path, with_pydub: bool, is_levelled: bool, runs: int) -> dict[str, float]:
    (folder / "manifest.yaml").write_text(MANIFEST % ("-30" if is_levelled else "null"))
    (folder / "join.py").write_text(PYDUB)
    build = partial(afresh, folder, *EARMARK, "build", "manifest.yaml", "-o", "output")
    build()
    clips = [item.audio[0] for item in earmark.open_benchmark(folder / "output").items]
    inputs = [" ".join(f"in/{source}" for source in clip.sources) for clip in clips]

    def peer_s(program: str, options: str, count: int) -> float:
        lines = (f"{each} {options} output/{n}.wav\n" for n, each in enumerate(inputs[:count]))
        (folder / "jobs").write_text("".join(lines))
        spent = afresh(folder, "sh", "-c", f"mkdir output; xargs -L1 -P{CORES} {program} <jobs")
        return spent.wall_s * sum(c.frames for c in clips) / sum(c.frames for c in clips[:count])

    sides = {
        "Earmark": lambda: build().wall_s,
        "SoX": lambda: peer_s("sox -D", "-r 16000 -c 1 -b 16", len(clips)),
    }
    if with_pydub:
        sides["pydub"] = lambda: peer_s(f"{sys.executable} join.py", "", PYDUB_CLIPS)
    return time_ratios(sides, runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--share", type=float, default=1, help="of the full 10 and 3 hours")
    parser.add_argument("--levelled", action="store_true", help="Earmark also levels the clips")
    arguments = parser.parse_args()
    for hours, is_flac, kind in ((10, True, "16 kHz FLAC"), (3, False, "48 kHz 24-bit stereo")):
        print(f"{hours * arguments.share:g} h of {kind}, on {CORES} cores", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            write_corpus(Path(scratch, "in"), hours * arguments.share, is_flac)
            for peer, ratio in compare(
                Path(scratch), is_flac, arguments.levelled, arguments.runs
            ).items():
                print(f"  {ratio:.3f} of {peer}'s time, or {1 / ratio:.1f} times as fast")


if __name__ == "__main__":
    main()
