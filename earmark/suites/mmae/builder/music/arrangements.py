"""An arrangement: two or three recorded tracks, and the sections in which each of them plays.

No two sections have the same instruments. So a listener can tell the sections apart even if the
music is a loop, and a change in their order can be heard.
"""

import itertools
import random
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.audio.edits import Layer, Mix
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.builders.builder import PlanContext
from earmark.builders.scenes.scene import Element, Scene
from earmark.builders.scenes.stems import RawSound, make_stems
from earmark.suites.mmae.builder.materials import Material
from earmark.suites.mmae.builder.music.edits import SECTIONS
from earmark.suites.mmae.builder.music.tracks import STEP_S, Track
from earmark.suites.mmae.builder.phrasing import Phrasing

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
    context: PlanContext

    @property
    def materials(self) -> list[Material]:
        return list(dict.fromkeys(passage.material for passage in self.passages))

    def instruments(self) -> Scene:
        sounds = []
        for material in self.materials:
            own = [passage for passage in self.passages if passage.material == material]
            layers = [Layer(of=p.sound, start_frame=self._frame(p.section)) for p in own]
            sounds.append(RawSound(material.label, Mix(layers=layers), material.source))
        elements = (
            Element(stem.label, stem, stem.loudness_lufs, is_background=True)
            for stem in make_stems(sounds, self.context).values()
        )
        return Scene(tuple(elements), SECTIONS * self.section_s)

    def with_a_rest(self, draw: random.Random) -> tuple[Scene, Element, int]:
        scene, playing = self.instruments(), {(p.material.label, p.section) for p in self.passages}
        cells = itertools.product(scene.elements, range(SECTIONS))
        element, section = draw.choice([(e, n) for e, n in cells if (e.label, n) not in playing])
        return scene, element, section

    def sections(self) -> list[ClipPlan]:
        played = ([p for p in self.passages if p.section == n] for n in range(SECTIONS))
        return [
            ClipPlan(
                recipe=Mix(layers=[Layer(of=passage.sound) for passage in passages]),
                sources=tuple(p.material.source for p in passages if p.material.source),
            )
            for passages in played
        ]

    def span(self, section: int, phrasing: Phrasing) -> str:
        start, end = (float(n * self.section_s) for n in (section, section + 1))
        return phrasing.say("section", start=start, end=end)

    @property
    def _rate_hz(self) -> int:
        return self.passages[0].sound.shape.rate_hz

    def _frame(self, section: int) -> int:
        return section * round(self.section_s / STEP_S) * to_frames(STEP_S, self._rate_hz)


def arrange(
    band: Sequence[Track], section_s: float, generator: random.Random, context: PlanContext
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
                return Arrangement(passages, section_s, context)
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
