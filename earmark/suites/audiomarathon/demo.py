"""The demo's long clips."""

from pathlib import Path

from earmark.audio.render import render
from earmark.builders.builder import Demo
from earmark.builders.demo_sounds import SOUNDS
from earmark.builders.manifest import shipped_manifest
from earmark.core.digests import seeded_random

_TAKES_PER_SOUND = 16
_TAKE_S = 20


def _write_corpus(folder: Path) -> None:
    for label, sound in SOUNDS.items():
        for take in range(_TAKES_PER_SOUND):
            recipe = sound(_TAKE_S, seeded_random(0, label, take))
            render(recipe, folder / "sounds" / label / f"{take}.wav")


DEMO = Demo(
    shipped_manifest("demo-audiomarathon.yaml"),
    models=("random", "first"),
    write_sources=_write_corpus,
)
