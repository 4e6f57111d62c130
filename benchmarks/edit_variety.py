"""How varied 200 generated edits are, and how far their rubrics can be guessed.

python benchmarks/edit_variety.py --seeds 3     # needs what examples/debian_edits.py names

A text is masked by taking out its references to audio, its quotations, the names of its sounds,
instruments, chords and keys, and its numbers. An instruction is one turn of an item.
"""

import argparse
import re
import runpy
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import yaml

import earmark
from earmark.qa.shortcuts.rubric_cues import guessings, rubric_questions
from earmark.suites.mmae.builder.music.scores import INSTRUMENTS
from earmark.suites.mmae.builder.phrasing import PHRASEBOOK
from earmark.suites.mmae.measuring.signal_checks import check_edit

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples/debian_edits.py"))
ITEMS = {"procedural": 100, "music": 50, "speech": 50}
NAMES = [label for label, *_ in EXAMPLE["STEMS"]] + [
    PHRASEBOOK.languages["en"][f"label_{i}"][0] for i in INSTRUMENTS
]
MASKED = re.compile(
    "|".join(
        [
            r'<audio[^>]*>|"[^"]*"|\d+(?:\.\d+)?',
            r"(?<!\w)[A-G][♭♯]?(?:m|7| major| minor)?(?![\w♭♯])",
            *(rf"\b{name}\b" for name in sorted(NAMES, key=len, reverse=True)),
        ]
    )
)


def commonest(texts: Iterable[str]) -> str:
    counts = Counter(MASKED.sub("_", text) for text in texts)
    [(text, count)] = counts.most_common(1)
    return f"{len(counts)} forms in {counts.total()}; {count / counts.total():.1%} are '{text}'"


def passed(benchmark: earmark.Benchmark, item: earmark.Item, clip: earmark.Clip) -> list[bool]:
    return [m.passes for m in check_edit(benchmark, item, benchmark.audio_path(clip)).values()]


def report(benchmark: earmark.Benchmark) -> None:
    items = benchmark.items
    print("  instructions:", commonest(turn.instruction for item in items for turn in item.turns))
    print("  rubrics:", commonest(rubric.question for item in items for rubric in item.rubrics))
    for task in ("", *ITEMS):
        best = guessings(rubric_questions([item for item in items if task in ("", item.task)]))[0]
        print(f"  finder, {task or 'all'}: {best.score:.1%}, chance {best.chance:.1%} ({best.cue})")
    unedited = [item.id for item in items if all(passed(benchmark, item, item.audio[0]))]
    print(f"  items that the unedited input passes: {len(unedited)}", *unedited)
    # The check `edit-witness` reports every target that fails a rubric.
    checked = earmark.check_benchmark(benchmark, jobs=1)
    print(f"  qa: {checked.tally}", flush=True)
    for finding in checked.findings:
        print(f"    {finding.check} {finding.items[:2]}: {finding.message}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    for seed in range(1, parser.parse_args().seeds + 1):
        with tempfile.TemporaryDirectory() as scratch:
            manifest = EXAMPLE["write_example"](Path(scratch))
            settings = yaml.safe_load(manifest.read_text(encoding="utf-8"))
            tasks = {name: settings["tasks"][name] | {"items": n} for name, n in ITEMS.items()}
            manifest.write_text(yaml.safe_dump(settings | {"tasks": tasks}), encoding="utf-8")
            earmark.build_benchmark(manifest, Path(scratch, "bench"), seed=seed, jobs=1)
            print(f"seed {seed}:")
            report(earmark.open_benchmark(Path(scratch, "bench")))


if __name__ == "__main__":
    main()
