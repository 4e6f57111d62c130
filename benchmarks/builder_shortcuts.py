"""Run the shortcut and leakage checks on what the builders make, over several seeds.

python benchmarks/builder_shortcuts.py starbench --seeds 5
python benchmarks/builder_shortcuts.py audiomarathon --seeds 5

AudioMarathon is built from Debian's recordings, with clips of a few seconds, because there is less
than an hour of them. It needs the packages that examples/debian_recordings.py names, and
asterisk-moh-opsound-g722.
"""

import argparse
import csv
import os
import re
import runpy
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import soundfile

import earmark
from earmark.audio.decode import read_samples

CHECKS = (
    *("answer-position", "longest-option", "constant-answer", "text-shortcut", "audio-shortcut"),
    *("leakage", "splits", "signal-witness"),
)
MUSIC = Path("/usr/share/asterisk/moh")
MUSIC_PIECE_S = 3
DIGIT = re.compile(r"\b(?:\d|zero|one|two|three|four|five|six|seven|eight|nine)\b", re.IGNORECASE)
DEBIAN_MANIFEST = """\
name: debian
builder: audiomarathon
tasks:
  asr: {corpus: table, path: speech.csv, order: random}
  ser: {corpus: table, path: digits.csv, min_s: 8, max_s: 16}
  mc: {corpus: table, path: music.csv, min_s: 6, max_s: 12, loudness_lufs: -30}
  sed: {corpus: table, path: sounds.csv, min_s: 3, max_s: 6, loudness_lufs: -30}
  needle: &planted {corpus: table, path: all.csv, lengths_s: [20, 30], evidence_s: 1}
  count: *planted
  order: *planted
"""


def write_music(folder: Path) -> Iterator[tuple[Path, str, int, int]]:
    """Spans of each track, labelled with its title. In a WAV copy, they are quick to read."""
    for track in sorted(MUSIC.glob("*.g722")):
        samples, rate_hz = read_samples(track)
        soundfile.write(path := folder / f"{track.stem}.wav", samples, rate_hz)
        title = track.stem.partition("-")[2].replace("_", " ")
        for start_s in range(6, len(samples) // rate_hz - 12, MUSIC_PIECE_S):  # without the fades
            yield path, title, start_s, start_s + MUSIC_PIECE_S


def write_debian(folder: Path) -> Path:
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/debian_recordings.py"))
    manifest = example["write_example"](folder)
    prompts = list(example["spoken_prompts"]())
    music = list(write_music(folder))
    tables = {
        "digits": [(path, len(DIGIT.findall(text))) for path, text in prompts],
        "music": music,
        "all": [*music, *((path, "speech") for path, _ in prompts)],
    }
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("path", "label", "start", "end"), *rows])
    manifest.write_text(DEBIAN_MANIFEST, encoding="utf-8")
    return manifest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builder", choices=["starbench", "audiomarathon"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    for seed in range(1, arguments.seeds + 1):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            os.environ["EARMARK_CACHE"] = str(folder / "cache")
            if arguments.builder == "starbench":
                manifest = earmark.init_manifest("starbench", folder / "manifest.yaml")
            else:
                manifest = write_debian(folder)
            earmark.build_benchmark(manifest, folder / "bench", seed=seed, jobs=arguments.jobs)
            benchmark = earmark.open_benchmark(folder / "bench")
            report = earmark.check_benchmark(benchmark, only=CHECKS, jobs=arguments.jobs)
        print(f"seed {seed}: {dict(Counter(item.task for item in benchmark.items))}")
        remark = next(check.remark for check in report.checks if check.name == "signal-witness")
        print(f"  {report.tally}; {remark}", flush=True)
        for finding in report.findings:
            print(f"  {finding.check}: {finding.message}", flush=True)


if __name__ == "__main__":
    main()
