"""Composing a simple piece: one chord in each bar, with a bass line, a tune or drums."""

import random
from collections.abc import Collection, Iterator, Sequence

from earmark.suites.mmae.builder.music.chords import KINDS, Chord
from earmark.suites.mmae.builder.music.scores import Note, Score

#: The General MIDI programs that suit each role.
CHORD_PROGRAMS = (0, 4, 16, 21, 24, 46, 48)
TUNE_PROGRAMS = (9, 12, 56, 65, 68, 71, 73)
_BASS_PROGRAM = 33

#: Each chord's root in semitones above the tonic, and its kind.
_I, _II, _IV, _V, _V7, _VI = (
    *((0, "major"), (2, "minor"), (5, "major")),
    *((7, "major"), (7, "seventh"), (9, "minor")),
)
_MINOR_I, _MINOR_IV, _FLAT_III, _FLAT_VI = (0, "minor"), (5, "minor"), (3, "major"), (8, "major")
_PROGRESSIONS = {
    "major": ((_I, _V, _VI, _IV), (_I, _VI, _II, _V7), (_I, (0, "seventh"), _IV, _V7)),
    "minor": (
        (_MINOR_I, _FLAT_VI, _FLAT_III, (10, "seventh")),
        (_MINOR_I, _MINOR_IV, _V7, _MINOR_I),
        (_MINOR_I, _FLAT_VI, _MINOR_IV, _V7),
    ),
}
#: The lengths of the notes that fill one beat or two.
_RHYTHMS = ((1,), (0.5, 0.5), (1.5, 0.5), (2,), (0.5, 1, 0.5))
_LOWEST_BASS, _LOWEST_CHORD, _LOWEST_TUNE = 36, 53, 69
_BASS_DRUM, _SNARE, _HI_HAT = 36, 38, 42


def compose(
    section_s: float, sections: int, playable: Collection[int], draw: random.Random
) -> Score:
    """A piece of three or four instruments, whose sections are the whole bars nearest in length."""
    tonic, mode = draw.randrange(12), draw.choice(list(_PROGRESSIONS))
    bpm, beats = draw.randrange(84, 137, 2), draw.choice((3, 4, 4))
    bars = sections * max(1, round(section_s * bpm / 60 / beats))
    progression = draw.choice(_PROGRESSIONS[mode])
    chords = [
        Chord((tonic + above) % 12, kind)
        for above, kind in (progression[bar % len(progression)] for bar in range(bars))
    ]
    chordal, tuneful = (
        draw.choice([program for program in role if program in playable])
        for role in (CHORD_PROGRAMS, TUNE_PROGRAMS)
    )
    style = draw.choice(("held", "pulsed", "broken"))
    others = draw.sample(("tune", "bass", "drums"), draw.choice((2, 2, 3)))
    notes: list[Note] = []
    for bar, chord in enumerate(chords):
        parts = {
            "tune": _tune(chord, beats, tuneful, draw),
            "bass": _bass(chord, beats, draw),
            "drums": _drums(beats, draw),
        }
        played = [*_chord(chord, beats, chordal, style), *(n for p in others for n in parts[p])]
        notes += (note._replace(beat=note.beat + bar * beats) for note in played)
    return Score((), bpm, beats, bars, (tonic, mode)).with_notes(notes)


def _pitches(chord: Chord, lowest: int) -> list[int]:
    """The chord's tones within the octave from this pitch."""
    return sorted(lowest + (chord.root + tone - lowest) % 12 for tone in KINDS[chord.kind])


def _chord(chord: Chord, beats: int, program: int, style: str) -> Iterator[Note]:
    pitches = _pitches(chord, _LOWEST_CHORD)
    for number, pitch in enumerate(pitches):
        if style == "pulsed":
            yield from (Note(beat, 0.8, pitch, 80, program) for beat in range(beats))
        else:
            start = number / 2 if style == "broken" else 0
            yield Note(start, beats - start - 0.1, pitch, 80, program)


def _tune(chord: Chord, beats: int, program: int, draw: random.Random) -> Iterator[Note]:
    pitches, beat = _pitches(chord, _LOWEST_TUNE), 0.0
    while beat < beats:
        rhythm: Sequence[float] = draw.choice([r for r in _RHYTHMS if sum(r) <= beats - beat])
        for length in rhythm:
            yield Note(beat, 0.9 * length, draw.choice(pitches), draw.randint(75, 100), program)
            beat += length


def _bass(chord: Chord, beats: int, draw: random.Random) -> Iterator[Note]:
    root = _LOWEST_BASS + chord.root
    yield Note(0, 1.8, root, 100, _BASS_PROGRAM)
    yield Note(2, beats - 2.2, root + draw.choice((0, 7)), 90, _BASS_PROGRAM)


def _drums(beats: int, draw: random.Random) -> Iterator[Note]:
    for beat in range(beats):
        yield Note(beat, 0.4, _SNARE if beat % 2 else _BASS_DRUM, 100, None)
        yield Note(beat, 0.2, _HI_HAT, 70, None)
        if draw.random() < 0.7:
            yield Note(beat + 0.5, 0.2, _HI_HAT, 55, None)
