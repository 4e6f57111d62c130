"""A scene is the record of what is heard. Its clip, its answers and its rubrics follow from it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from earmark.audio.degradations import HighPass, LowPass, Reverberated
from earmark.audio.edits import Fade, Gain, Layer, Mix, excerpt
from earmark.audio.loudness import STEP_S
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Block, Encoding, to_amplitude, to_frames
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.audio.tempo_pitch import Pitch, Tempo
from earmark.benchmark.difficulty import EVENT_SNR_DB, OVERLAP_PERCENT
from earmark.benchmark.item import Event, Tag
from earmark.builders.scenes.places import Place
from earmark.builders.scenes.stems import Stem

#: A sound is audible if, for a tenth of a second, it is at most this far below all the others.
AUDIBLE_DB = -3
_OVERLAP_STEP_PERCENT = 50
#: A treatment or a place may still raise the peaks a little.
_CEILING_DBFS = -4


@dataclass(frozen=True)
class Treatment:
    """What has been done to a sound. The defaults leave it as it is."""

    gain_db: float = 0
    semitones: float = 0
    tempo: float = 1
    lowpass_hz: float | None = None
    highpass_hz: float | None = None
    rt60_s: float | None = None
    fade_in_s: float = 0
    fade_out_s: float = 0

    def shaped(self, sound: Recipe) -> Recipe:
        """Apply all but the gain."""
        if self.semitones:
            sound = Pitch(of=sound, semitones=self.semitones)
        if self.tempo != 1:
            sound = Tempo(of=sound, factor=self.tempo)
        if self.lowpass_hz:
            sound = LowPass(of=sound, cutoff_hz=self.lowpass_hz)
        if self.highpass_hz:
            sound = HighPass(of=sound, cutoff_hz=self.highpass_hz)
        if self.fade_in_s or self.fade_out_s:
            fades = (to_frames(s, sound.shape.rate_hz) for s in (self.fade_in_s, self.fade_out_s))
            sound = Fade(of=sound, in_frames=next(fades), out_frames=next(fades))
        if self.rt60_s:
            sound = Reverberated(of=sound, rt60_s=self.rt60_s, seed=0)
        return sound


@dataclass(frozen=True)
class Element:
    """One sound of a scene: an event, or a background."""

    #: Identifies the sound, and stays the same through every edit.
    key: str
    stem: Stem
    #: Before the treatment's gain.
    loudness_lufs: float
    start_s: float = 0
    is_background: bool = False
    #: The ratio to the background at which it was mixed.
    snr_db: float | None = None
    treatment: Treatment = Treatment()
    place: Place | None = None

    @property
    def label(self) -> str:
        return self.stem.label

    @property
    def end_s(self) -> float:
        """Without any reverberation."""
        return self.start_s + self.stem.duration_s / self.treatment.tempo

    @property
    def peak_dbfs(self) -> float:
        gain_db = self.loudness_lufs - self.stem.loudness_lufs + self.treatment.gain_db
        return self.stem.peak_dbfs + gain_db

    @cached_property
    def sound(self) -> Recipe:
        """The sound by itself, as it is heard in the scene but for the treatment's gain."""
        sound = self.treatment.shaped(self.stem.at(self.loudness_lufs))
        return self.place.placed(sound, self.loudness_lufs) if self.place else sound

    def treated(self, **changes: Any) -> Self:
        return replace(self, treatment=replace(self.treatment, **changes))

    def overlaps(self, start_s: float, end_s: float) -> bool:
        return self.start_s < end_s and start_s < self.end_s

    def powers(self, steps: int) -> Block:
        """Its power in each tenth of a second of the scene. Filters and fades are ignored."""
        own, tempo = self.stem.powers, self.treatment.tempo
        places = ((np.arange(steps) - round(self.start_s / STEP_S)) * tempo).round().astype(int)
        power = 10 ** ((self.loudness_lufs + self.treatment.gain_db) / 10)
        inside = (places >= 0) & (places < len(own))
        return np.where(inside, own[places.clip(0, len(own) - 1)] * power, 0)


@dataclass(frozen=True)
class Scene:
    elements: tuple[Element, ...]
    duration_s: float

    @property
    def events(self) -> list[Element]:
        """The foreground, in the order heard."""
        return sorted((e for e in self.elements if not e.is_background), key=lambda e: e.start_s)

    @property
    def background(self) -> Element:
        return next(element for element in self.elements if element.is_background)

    def __getitem__(self, key: str) -> Element:
        return {element.key: element for element in self.elements}[key]

    def __contains__(self, key: str) -> bool:
        return any(element.key == key for element in self.elements)

    def changed(self, removed: Sequence[Element] = (), added: Iterable[Element] = ()) -> Self:
        gone = {element.key for element in removed}
        kept = (element for element in self.elements if element.key not in gone)
        return replace(self, elements=(*kept, *added))

    def clearance_db(self, element: Element) -> float:
        """How far it rises above all the other sounds together, in its best tenth of a second."""
        own = self._powers[element.key]
        others = sum(powers for key, powers in self._powers.items() if key != element.key)
        # Its faint tail would otherwise count wherever the other sounds pause.
        is_sounding = own >= own.max() / 10
        return 10 * math.log10((own / (others + 1e-12))[is_sounding].max() + 1e-12)

    def is_audible(self, element: Element) -> bool:
        return self.clearance_db(element) >= AUDIBLE_DB

    def overlap_percent(self, event: Element) -> int:
        """How much of it other events cover, to the nearest of 0, 50 and 100."""
        times_s = np.linspace(event.start_s, event.end_s, 21)
        is_covered = np.zeros(len(times_s), bool)
        for other in (each for each in self.events if each.key != event.key):
            is_covered |= (other.start_s < times_s) & (times_s < other.end_s)
        steps = round(100 * float(is_covered.mean()) / _OVERLAP_STEP_PERCENT)
        return steps * _OVERLAP_STEP_PERCENT

    def difficulty(self, asked: Sequence[Element]) -> dict[str, Tag]:
        """The tags that say how hard it is to hear these events. The hardest one counts."""
        events = [element for element in asked if element.snr_db is not None]
        if not events:
            return {}
        snr_db = min(event.snr_db or 0 for event in events)
        return {
            EVENT_SNR_DB: int(snr_db) if snr_db == int(snr_db) else snr_db,
            OVERLAP_PERCENT: max(map(self.overlap_percent, events)),
        }

    @property
    def loudness_lufs(self) -> float:
        """An estimate, from the mean power of the stems."""
        return 10 * math.log10(float(np.mean(sum(self._powers.values()))))

    @property
    def excess_db(self) -> int:
        """By how much it must be turned down, if the peaks of overlapping sounds coincide."""
        sums = (
            sum(to_amplitude(e.peak_dbfs) for e in self.elements if e.start_s <= at_s < e.end_s)
            for at_s in {element.start_s for element in self.elements}
        )
        return max(0, math.ceil(20 * math.log10(max(sums)) - _CEILING_DBFS))

    def turned_down(self, by_db: float) -> Self:
        lowered = (
            replace(each, loudness_lufs=round(each.loudness_lufs - by_db, 1))
            for each in self.elements
        )
        return replace(self, elements=tuple(lowered))

    def timeline(self) -> tuple[Event, ...]:
        events: list[Event] = []
        for each in self._in_order:
            times_s = {"start_s": round(each.start_s, 3), "end_s": round(each.end_s, 3)}
            source = next(iter(each.stem.sources), None)
            events += each.stem.parts or [Event(label=each.label, source=source, **times_s)]
        return tuple(sorted(events, key=lambda event: event.start_s))

    def clip(self, encoding: Encoding = "pcm16") -> ClipPlan:
        """Its length is exactly `duration_s`. Reverberation that lasts longer is cut off."""
        rate_hz, channels, _ = self.elements[0].sound.shape
        frames = to_frames(self.duration_s, rate_hz)
        layers = [Layer(of=Silence(rate_hz=rate_hz, channels=channels, frames=frames))]
        for element in self._in_order:
            gain_db = element.treatment.gain_db
            heard = Gain(of=element.sound, gain_db=gain_db) if gain_db else element.sound
            layers.append(Layer(of=heard, start_frame=to_frames(element.start_s, rate_hz)))
        mix: Recipe = Mix(layers=layers)
        return ClipPlan(
            recipe=excerpt(mix, 0, frames) if mix.shape.frames > frames else mix,
            encoding=encoding,
            sources=tuple(source for e in self._in_order for source in e.stem.sources),
        )

    @property
    def _in_order(self) -> list[Element]:
        return sorted(self.elements, key=lambda e: (e.start_s, not e.is_background))

    @cached_property
    def _powers(self) -> dict[str, Block]:
        steps = math.ceil(self.duration_s / STEP_S)
        return {element.key: element.powers(steps) for element in self.elements}
