"""An arrangement: two or three instruments, and the sections in which each of them plays.

No two sections have the same instruments. So a listener can tell the sections apart even if the
music is a loop, and a change in their order can be heard.
"""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.audio.edits import Layer, Mix
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.rubrics.audio_references import AudioReference
from earmark.suites.mmae.builder.music.tracks import STEP_S, Track
from earmark.suites.mmae.builder.scenes import Element, Scene
from earmark.suites.mmae.builder.stems import Material

SECTIONS = 3

_MOST_INSTRUMENTS = 3
#: How many choices of tracks are tried for each number of instruments.
_ATTEMPTS = 30


@dataclass(frozen=True)
class Passage:
    """What one instrument plays in one section."""

    material: Material
    section: int
    sound: Recipe


@dataclass(frozen=True)
class Arrangement:
    passages: Sequence[Passage]
    section_s: float

    @property
    def materials(self) -> list[Material]:
        return list(dict.fromkeys(passage.material for passage in self.passages))

    def sections_of(self, label: str) -> list[int]:
        return sorted(p.section for p in self.passages if p.material.label == label)

    def instruments(self) -> Scene:
        """The music as a scene with one element for each instrument."""
        elements = []
        for material in self.materials:
            own = [passage for passage in self.passages if passage.material == material]
            first = min(passage.section for passage in own)
            layers = [Layer(of=p.sound, start_frame=self._frame(p.section - first)) for p in own]
            sound, start_s = Mix(layers=layers), first * self.section_s
            element = Element(
                material.label, material.label, sound, start_s, material=material, noun="instrument"
            )
            elements.append(replace(element, origin=element.heard_in("input1")))
        return Scene(tuple(elements), self._rate_hz, SECTIONS * self.section_s)

    def section(self, number: int) -> ClipPlan:
        return self.in_order([number])

    def in_order(self, sections: Sequence[int]) -> ClipPlan:
        """The music with its sections in this order."""
        played = [
            (place, p) for place, n in enumerate(sections) for p in self.passages if p.section == n
        ]
        layers = [Layer(of=p.sound, start_frame=self._frame(place)) for place, p in played]
        sources = dict.fromkeys(p.material.source for _, p in played if p.material.source)
        return ClipPlan(recipe=Mix(layers=layers), sources=tuple(sources))

    def place(self, clip: str, number: int) -> AudioReference:
        return AudioReference(clip, number * self.section_s, (number + 1) * self.section_s)

    @property
    def _rate_hz(self) -> int:
        return self.passages[0].sound.shape.rate_hz

    def _frame(self, section: int) -> int:
        return section * round(self.section_s / STEP_S) * to_frames(STEP_S, self._rate_hz)


def arrange(
    band: Sequence[Track], section_s: float, generator: random.Random
) -> Arrangement | None:
    """Play the tracks from one moment on. Returns None if no two of them ever play together."""
    labels = sorted({track.material.label for track in band})
    length = round(section_s / STEP_S)
    for count in range(min(len(labels), _MOST_INSTRUMENTS), 1, -1):
        for _ in range(_ATTEMPTS):
            tracks = [
                generator.choice([track for track in band if track.material.label == label])
                for label in generator.sample(labels, count)
            ]
            if starts := _starts_where_all_play(tracks, length):
                passages = _passages(tracks, generator.choice(starts), length, generator)
                return Arrangement(passages, section_s)
    return None


def _starts_where_all_play(tracks: Sequence[Track], length: int) -> list[int]:
    def all_play(start: int) -> bool:
        return all(track.plays(range(start, start + length)) for track in tracks)

    playing = set(filter(all_play, range(min(len(track.rms) for track in tracks))))
    return [s for s in sorted(playing) if all(s + n * length in playing for n in range(SECTIONS))]


def _passages(
    tracks: Sequence[Track], start: int, length: int, generator: random.Random
) -> list[Passage]:
    """One section has every instrument. Each of the other two leaves out a different one."""
    resting = generator.sample([None, *generator.sample(range(len(tracks)), 2)], SECTIONS)
    whole = range(start, start + SECTIONS * length)
    return [
        Passage(track.material, section, track.cut(whole[section * length :][:length], whole))
        for section, (number, track) in itertools.product(range(SECTIONS), enumerate(tracks))
        if number != resting[section]
    ]
