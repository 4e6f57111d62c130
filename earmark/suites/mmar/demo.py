"""The demo's questions. Each clip joins spans of one known recording, so its answer is known."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.audio.edits import Join
from earmark.audio.render import render
from earmark.builders.builder import Demo
from earmark.builders.demo_sounds import SOUNDS
from earmark.builders.manifest import shipped_manifest
from earmark.core.digests import seeded_random
from earmark.tables.sheet_writing import write_sheet

_STRETCH_S, _SPAN_S = 6, 3
_NAMES = {"alarm": "an alarm", "chimes": "chimes", "hum": "a hum", "waves": "waves"}


def _write_sheet(folder: Path) -> None:
    stretches = (sound(_STRETCH_S, seeded_random(0, label)) for label, sound in SOUNDS.items())
    render(Join(parts=tuple(stretches)), folder / "walk.wav")
    write_sheet(folder / "questions.csv", _questions())


def _questions() -> Iterator[dict[str, object]]:
    for number, (first, second) in enumerate(itertools.permutations(SOUNDS, 2)):
        if number % 2:
            heard = [first, second, first]
            question = "Which sound returns after being interrupted?"
            answer, skill = first, "Correlation Analysis"
        else:
            heard = [first, second]
            question = "Which sound takes over when the first one stops?"
            answer, skill = second, "Temporal Analysis"
        yield {
            "url": "walk.wav",
            "timestamp": _timestamp(heard),
            "question": question,
            "choices": [name.capitalize() for name in _NAMES.values()],
            "answer": _NAMES[answer].capitalize(),
            "modality": "sound",
            "sub-category": skill,
            "thinking": f"The clip has {', then '.join(_NAMES[label] for label in heard)}.",
            "cue": [_NAMES[first], _NAMES[second]],
        }


def _timestamp(labels: Sequence[str]) -> str:
    starts_s = (list(SOUNDS).index(label) * _STRETCH_S + 1 for label in labels)
    return ";".join(f"0:{start_s:02},0:{start_s + _SPAN_S:02}" for start_s in starts_s)


DEMO = Demo(
    shipped_manifest("demo-mmar.yaml"), models=("random", "first"), write_sources=_write_sheet
)
