"""A scene: sounds over a background. An edit turns one scene into another."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from earmark.audio.edits import Gain, Layer, Mix
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.audio.tempo_pitch import Pitch, Tempo
from earmark.benchmark.rubrics.audio_references import AudioReference
from earmark.suites.mmae.builder.stems import Material

_SHORTEST_WINDOW_S = 0.4


@dataclass(frozen=True)
class Element:
    """One sound of a scene, with what has been done to it."""

    #: Identifies the sound, and stays the same through every edit.
    element_id: str
    label: str
    sound: Recipe
    start_s: float = 0
    is_background: bool = False
    material: Material | None = None
    #: Where the original sound can be heard in an input. None for a beep.
    origin: AudioReference | None = None
    gain_db: float = 0
    semitones: float = 0
    tempo: float = 1
    #: What kind of thing it is called.
    noun: str = "sound"

    @property
    def name(self) -> str:
        """What instructions and rubrics call it."""
        if self.material is None:
            return f"the {self.label}"
        if self.is_named:
            return f'the {"background " * self.is_background}{self.noun} "{self.label}"'
        if self.origin and self.origin.clip == "input2":
            return "the sound of the second clip"
        if self.origin and self.origin.is_slice:
            return f"the sound that starts at {self.origin.start_s:.1f} s in the input"
        return "the background sound"

    @property
    def is_named(self) -> bool:
        return self.material is None or self.material.is_named

    @property
    def stem(self) -> Recipe:
        """The sound with its current pitch and speed, but at its original level."""
        sound = Pitch(of=self.sound, semitones=self.semitones) if self.semitones else self.sound
        return sound if self.tempo == 1 else Tempo(of=sound, factor=self.tempo)

    @property
    def layer(self) -> Layer:
        stem = self.stem
        heard = Gain(of=stem, gain_db=self.gain_db) if self.gain_db else stem
        return Layer(of=heard, start_frame=to_frames(self.start_s, stem.shape.rate_hz))

    @property
    def window_s(self) -> tuple[float, float]:
        """The sound's start and end, rounded outwards to tenths of a second."""
        end_s = self.start_s + max(self.stem.shape.duration_s, _SHORTEST_WINDOW_S)
        return math.floor(round(self.start_s * 10, 6)) / 10, math.ceil(round(end_s * 10, 6)) / 10

    def stem_clip(self) -> ClipPlan:
        return ClipPlan(recipe=self.stem, sources=sources_of([self]))

    def heard_in(self, clip: str) -> AudioReference:
        return AudioReference(clip) if self.is_background else AudioReference(clip, *self.window_s)


@dataclass(frozen=True)
class Scene:
    elements: tuple[Element, ...]
    rate_hz: int
    duration_s: float
    #: The sounds that earlier edits removed or changed, as they were.
    removed_elements: tuple[Element, ...] = ()

    @property
    def events(self) -> list[Element]:
        """The foreground, in the order heard."""
        return sorted((p for p in self.elements if not p.is_background), key=lambda p: p.start_s)

    @property
    def background(self) -> Element:
        return next(element for element in self.elements if element.is_background)

    def changed(self, removed: Sequence[Element] = (), added: Iterable[Element] = ()) -> Self:
        removed_ids = {element.element_id for element in removed}
        kept = (element for element in self.elements if element.element_id not in removed_ids)
        return replace(
            self, elements=(*kept, *added), removed_elements=(*self.removed_elements, *removed)
        )

    def clip(self) -> ClipPlan:
        length = Silence(rate_hz=self.rate_hz, frames=to_frames(self.duration_s, self.rate_hz))
        elements = sorted(self.elements, key=lambda element: element.start_s)
        layers = (Layer(of=length), *(element.layer for element in elements))
        return ClipPlan(recipe=Mix(layers=layers), sources=sources_of(elements))


def sources_of(elements: Iterable[Element]) -> tuple[str, ...]:
    return tuple(
        element.material.source
        for element in elements
        if element.material and element.material.source
    )
