"""How QA's time and memory grow with the number of items, and with the hours of audio.

apt-get install asterisk-core-sounds-en-g722 asterisk-moh-opsound-g722
python benchmarks/qa_scale.py items 65000
python benchmarks/qa_scale.py hours 390

`items` checks generated questions, a tenth of them faulty, each with its own half-second clip, and
writes the page. `hours` searches 300 s clips against each other. Their fingerprints are those of
real recordings, with time and frequency warped differently in each clip, so that landmarks are as
unevenly spread as real ones. A hundred more clips are 5 s excerpts of those, in which a third of
the peaks have moved, as after strong compression.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from earmark.api.checking import check_benchmark
from earmark.audio.decode import measure
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from earmark.qa.files import AudioFile
from earmark.qa.leakage.fingerprint_index import FingerprintIndex, Query, write_index
from earmark.qa.leakage.fingerprints import STEP_S, fingerprint_file

RECORDINGS = Path("/usr/share/asterisk")
CLIP_STEPS, EXCERPT_STEPS = round(300 / STEP_S), round(5 / STEP_S)
EXCERPTS = 100


def check_items(count: int, folder: Path) -> tuple[float, str]:
    generator, noise = random.Random(0), np.random.default_rng(0)
    vocabulary = [f"word{number}" for number in range(5000)]
    weights = np.cumsum(1 / np.arange(1, len(vocabulary) + 1)).tolist()

    def phrase(length: int) -> str:
        return " ".join(generator.choices(vocabulary, cum_weights=weights, k=length))

    def item(number: int) -> Item:
        soundfile.write(folder / f"{number}.wav", noise.normal(0, 0.1, 8000), 16000)
        choices = ("The same answer for many items", *(phrase(5) for _ in range(3)))
        return Item(
            id=f"q{number}",
            task=f"task{number % 10}",
            question=phrase(12) + ("?" if number % 10 else " "),
            choices=choices,
            answer=generator.choice(choices),
            audio=(Clip(path=f"{number}.wav"),),
            group=f"q{number}",
        )

    BenchmarkFolder(folder).write(Header(name="many"), [item(number) for number in range(count)])
    start_s = time.process_time()
    report = check_benchmark(folder, page=folder / "qa.html", jobs=1)
    page_mb = (folder / "qa.html").stat().st_size / 1e6
    return time.process_time() - start_s, f"{report.tally}; the page has {page_mb:.1f} MB"


def changed_excerpt(clip: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    start = generator.integers(CLIP_STEPS - EXCERPT_STEPS)
    peaks = clip[slice(*np.searchsorted(clip >> 8, [start, start + EXCERPT_STEPS]))] - (start << 8)
    moved = peaks & ~255 | generator.integers(226, size=len(peaks))
    return np.unique(np.where(generator.random(len(peaks)) < 1 / 3, moved, peaks)).astype("<u4")


def simulated_clips(hours: int) -> tuple[list[np.ndarray], set[tuple[int, int]]]:
    """The clips' peaks, and the numbers of each excerpt's origin and of the excerpt."""
    steps, bins, end = [], [], 0
    for path in sorted(RECORDINGS.glob("**/*.g722")):
        peaks = fingerprint_file(AudioFile(path, "", measure(path))).peaks.astype(np.int64)
        steps.append((peaks >> 8) + end)
        bins.append(peaks & 255)
        end += round(measure(path).duration_s / STEP_S)
    steps, bins, generator = np.concatenate(steps), np.concatenate(bins), np.random.default_rng(0)
    clips = []
    for _ in range(hours * 12):
        pace, pitch = generator.uniform(0.7, 1.4), generator.uniform(0.7, 1.1)
        start = generator.integers(end - CLIP_STEPS * pace)
        part = slice(*np.searchsorted(steps, [start, start + CLIP_STEPS * pace]))
        warped_steps, warped_bins = (steps[part] - start) / pace, bins[part] * pitch
        clips.append(np.unique(warped_steps.astype("<u4") << 8 | warped_bins.astype("<u4")))
    origins = generator.integers(len(clips), size=EXCERPTS)
    clips += [changed_excerpt(clips[origin], generator) for origin in origins]
    planted = set(zip(origins.tolist(), range(len(clips) - EXCERPTS, len(clips)), strict=True))
    return clips, planted


def search_hours(hours: int, folder: Path) -> tuple[float, str]:
    clips, planted = simulated_clips(hours)
    start_s = time.process_time()
    with (folder / "index").open("w+b") as file:
        index = FingerprintIndex(file, write_index(clips, file, folder))
        queries = (Query(clip, first=number + 1) for number, clip in enumerate(clips))
        results = enumerate(index.search(queries, 2.5, 0.5))
        pairs = {(number, match.recording) for number, matches in results for match in matches}
    return time.process_time() - start_s, (
        f"{len(planted & pairs)} of {EXCERPTS} excerpts were found, and "
        f"{len(pairs - planted):,} other pairs were warped alike enough to match"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("unit", choices=["items", "hours"])
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EARMARK_CACHE"] = f"{scratch}/cache"
        work = check_items if arguments.unit == "items" else search_hours
        cpu_s, outcome = work(arguments.count, Path(scratch))
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{arguments.count:,} {arguments.unit}: {cpu_s:.1f} s of CPU, {peak_mb:,.0f} MB at most")
    print(outcome)


if __name__ == "__main__":
    main()
