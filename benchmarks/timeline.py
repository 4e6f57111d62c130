"""Planning the suite `timeline` for 1,000 hours of labels, and rendering an excerpt by seeking.

    python -m benchmarks.timeline

The labels are turns of meetings, 800 in each hour, as in the AMI corpus. Each recording lasts an
hour, and is a link to one file of silence, so the time to hash real audio is not included.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.timing import EARMARK, afresh, time_ratios
from earmark.audio.render import render
from earmark.audio.sources import whole_file

HOUR_S, TURNS_PER_HOUR, RATE_HZ, EXCERPT_S = 3600, 800, 16000, 60
TASKS = "presence when count duration order next longest overlap speakers"
HEADERS = {"rttm": "", "tsv": "filename\tonset\toffset\tspeaker\n"}
LINES = {
    "rttm": "SPEAKER {name} 1 {start_s:.2f} {length_s:.2f} <NA> <NA> {speaker} <NA> <NA>\n",
    "tsv": "{name}.flac\t{start_s:.2f}\t{end_s:.2f}\t{speaker}\n",
}
#: The least that any program must do with the labels.
PLAIN_READING = "import sys; rows = [line.split() for line in open(sys.argv[1])]"


def write_meetings(folder: Path, hours: int, format_: str) -> None:
    (folder / "meetings").mkdir()
    soundfile.write(folder / "silence.flac", np.zeros(HOUR_S * 1000, np.int16), 1000)
    with (folder / f"labels.{format_}").open("w") as file:
        file.write(HEADERS[format_])
        for name in (f"meeting{number}" for number in range(hours)):
            (folder / "meetings" / f"{name}.flac").hardlink_to(folder / "silence.flac")
            generator, step_s = random.Random(name), (HOUR_S - 20) / TURNS_PER_HOUR
            speakers = [f"spk{number}" for number in range(generator.randint(2, 6))]
            for turn in range(TURNS_PER_HOUR):
                start_s, length_s = (turn + generator.random()) * step_s, generator.uniform(0.3, 6)
                times = {"start_s": start_s, "length_s": length_s, "end_s": start_s + length_s}
                file.write(
                    LINES[format_].format(name=name, speaker=generator.choice(speakers), **times)
                )
    task = f"{{path: meetings, labels: labels.{format_}, max_s: 3600}}"
    tasks = "".join(f"  {name}: {task}\n" for name in TASKS.split())
    (folder / "manifest.yaml").write_text(f"name: meetings\nbuilder: timeline\ntasks:\n{tasks}")


def time_planning(folder: Path, hours: int, format_: str) -> None:
    write_meetings(folder, hours, format_)
    plain = afresh(folder, sys.executable, "-c", PLAIN_READING, f"labels.{format_}")
    ours = afresh(
        folder, *EARMARK, "build", "manifest.yaml", "-o", "output", "--dry-run", "--jobs=1"
    )
    print(ours.output.partition("\n")[0])
    print(
        f"Planning {hours:,} hours: {ours.wall_s:.0f} s, {ours.cpu_s:.0f} s of CPU and "
        f"{ours.peak_mb:.0f} MB. Only splitting the lines takes {plain.cpu_s:.1f} s of CPU and "
        f"{plain.peak_mb:.0f} MB."
    )


def time_rendering(folder: Path, suffix: str) -> None:
    path = folder / f"hour{suffix}"
    minute = np.random.default_rng(0).normal(0, 0.05, RATE_HZ * 60)
    with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
        for _ in range(HOUR_S // 60):
            file.write(minute)
    whole = whole_file(path)

    def cpu_s(start_s: int) -> float:
        cut, began_s = whole.cut(start_s * RATE_HZ, EXCERPT_S * RATE_HZ), time.process_time()
        render(cut, folder / "excerpt.wav", locations={whole.digest: path})
        return time.process_time() - began_s

    def decoding_cpu_s() -> float:
        began_s = time.process_time()
        soundfile.read(path, dtype="int16")
        return time.process_time() - began_s

    sides = {
        "the last minute": lambda: cpu_s(HOUR_S - EXCERPT_S),
        "the second minute": lambda: cpu_s(EXCERPT_S),
        "decoding the hour": decoding_cpu_s,
    }
    for peer, ratio in time_ratios(sides).items():
        print(f"{suffix}: the last minute takes {ratio:.2f} of the time of {peer}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=1000)
    parser.add_argument("--format", choices=LINES, default="rttm")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_planning(Path(scratch), arguments.hours, arguments.format)
        for suffix in (".wav", ".flac"):
            time_rendering(Path(scratch), suffix)


if __name__ == "__main__":
    main()
