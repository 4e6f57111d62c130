"""A recipe step that plays notes: with a SoundFont, or with simple synthesised tones."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.random import RandomState
from pydantic import Field, NonNegativeInt, PositiveInt

from earmark.audio.recipe import Locations
from earmark.audio.samples import Block, to_frames
from earmark.audio.source_locations import check_unchanged
from earmark.audio.synthesis import Generator
from earmark.core.errors import InputError, import_extra

_MidiValue = Annotated[int, Field(ge=0, le=127)]
#: A note's first frame, its length in frames, its MIDI pitch and its velocity.
NoteFrames = tuple[NonNegativeInt, PositiveInt, _MidiValue, _MidiValue]

_RELEASE_S = 0.03
_BASS_DRUMS, _SNARES = (35, 36), (38, 40)


class _Timbre(NamedTuple):
    #: The amplitude at each multiple of the pitch.
    partials: dict[float, float]
    attack_s: float = 0.005
    decay_s: float = np.inf


#: The General MIDI programs that can be played without a SoundFont.
SYNTHESISED = {
    4: _Timbre({1: 1, 2: 0.4, 3: 0.1, 7: 0.08}, decay_s=0.8),
    9: _Timbre({1: 1, 2.76: 0.4, 5.4: 0.15}, decay_s=0.25),
    16: _Timbre({1: 1, 2: 0.8, 3: 0.6, 4: 0.5, 6: 0.3, 8: 0.3}),
    33: _Timbre({order: 1 / order for order in range(1, 9)}, decay_s=0.5),
    46: _Timbre({order: order**-1.5 for order in range(1, 9)}, decay_s=0.35),
    71: _Timbre({1: 1, 3: 0.6, 5: 0.35, 7: 0.15}, attack_s=0.03),
    73: _Timbre({1: 1, 2: 0.25, 3: 0.1}, attack_s=0.06),
}


class Notes(Generator):
    """What one instrument plays. Whatever rings beyond `frames` is cut off."""

    STEP = "notes/1"

    notes: tuple[NoteFrames, ...]
    #: The instrument's number in General MIDI, counted from 0. None stands for the drums.
    program: _MidiValue | None = None
    #: The digest of a SoundFont. Without one, the program must be among the SYNTHESISED.
    soundfont_digest: str | None = None

    @property
    def files(self) -> tuple[str, ...]:
        return (self.soundfont_digest,) if self.soundfont_digest else ()

    def blocks(self, locations: Locations) -> Iterator[Block]:
        if self.soundfont_digest:
            path = locations[self.soundfont_digest]
            check_unchanged(path, self.soundfont_digest)
            wave = self._sampled(load_soundfont(str(path), self.rate_hz))
        else:
            wave = self._synthesised()
        yield np.repeat(wave[:, np.newaxis], self.channels, axis=1)

    def _sampled(self, synthesiser: Any) -> Block:
        synthesiser.program_change(0, self.program or 0, is_drums=self.program is None)
        # A velocity of 0 ends a note. So at one frame, notes end before others begin.
        changes = sorted(
            change
            for start, frames, pitch, velocity in self.notes
            for change in ((start, velocity, pitch), (start + frames, 0, pitch))
            if change[0] < self.frames
        )
        parts, done = [], 0
        for frame, velocity, pitch in [*changes, (self.frames, 0, 0)]:
            if frame > done:
                parts.append(np.frombuffer(synthesiser.generate_simple(frame - done), np.float32))
                done = frame
            if velocity:
                synthesiser.noteon(0, pitch, velocity)
            else:
                synthesiser.noteoff(0, pitch)
        wave: Block = np.concatenate(parts).reshape(-1, 2).mean(axis=1)
        return wave

    def _synthesised(self) -> Block:
        wave, release = np.zeros(self.frames), to_frames(_RELEASE_S, self.rate_hz)
        for start, frames, pitch, velocity in self.notes:
            times_s = np.arange(frames + release) / self.rate_hz
            if self.program is None:
                note = _drum(pitch, times_s)
            else:
                note = _tone(SYNTHESISED[self.program], pitch, times_s, self.rate_hz)
            note *= np.minimum(1, np.arange(len(note), 0, -1) / release) * velocity / 1000
            heard = wave[start : start + len(note)]
            heard += note[: len(heard)]
        return wave


def load_soundfont(path: str, rate_hz: int) -> Any:
    """A new synthesiser, so that no earlier note rings on."""
    synthesiser = import_extra("tinysoundfont", "soundfont").Synth(samplerate=rate_hz)
    try:
        synthesiser.sfload(path)
    except RuntimeError as error:
        raise InputError(
            f"{path} is not a SoundFont. Give an .sf2 file with the instruments of General MIDI."
        ) from error
    return synthesiser


def _tone(timbre: _Timbre, pitch: int, times_s: Block, rate_hz: int) -> Block:
    pitch_hz, tone = 440 * 2 ** ((pitch - 69) / 12), np.zeros(len(times_s))
    for multiple, amplitude in timbre.partials.items():
        if multiple * pitch_hz < rate_hz / 2:
            tone += amplitude * np.sin(2 * np.pi * multiple * pitch_hz * times_s)
    tone *= np.minimum(1, times_s / timbre.attack_s) * np.exp(-times_s / timbre.decay_s)
    return tone


def _drum(pitch: int, times_s: Block) -> Block:
    """A bass drum, a snare, or for any other pitch a hi-hat."""
    noise = RandomState(pitch).normal(size=len(times_s))
    hit: Block
    if pitch in _BASS_DRUMS:
        hit = 2 * np.sin(2 * np.pi * (55 * times_s + 2 - 2 * np.exp(-times_s / 0.02)))
    elif pitch in _SNARES:
        hit = 0.7 * (noise + np.sin(2 * np.pi * 190 * times_s))
    else:
        hit = 0.3 * np.diff(noise, prepend=0) * np.exp(-times_s / 0.035)
    hit *= np.exp(-times_s / 0.08)
    return hit
