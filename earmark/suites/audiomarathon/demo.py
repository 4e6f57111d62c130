"""The demo's long clips."""

from pathlib import Path

from earmark.api.demo.part import DemoPart
from earmark.api.demo.sounds import SOUNDS
from earmark.audio.render import render
from earmark.core.digests import seeded_random

_TAKES_PER_SOUND = 16
_TAKE_S = 20


def _write_corpus(folder: Path) -> None:
    for label, sound in SOUNDS.items():
        for take in range(_TAKES_PER_SOUND):
            recipe = sound(_TAKE_S, seeded_random(0, label, take))
            render(recipe, folder / "sounds" / label / f"{take}.wav")


PART = DemoPart("audiomarathon", models=("random", "first"), write_sources=_write_corpus)
