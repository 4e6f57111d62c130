"""Finding the chord of a bar, and changing it. Only major, minor and seventh chords are known."""

from collections import Counter
from typing import NamedTuple

from earmark.suites.mmae.builder.music.scores import DRUMS, NOTE_NAMES, Note, Score

#: For each kind of chord, its tones in semitones above the root.
KINDS = {"major": (0, 4, 7), "minor": (0, 3, 7), "seventh": (0, 4, 7, 10)}

_SYMBOLS = {"major": "", "minor": "m", "seventh": "7"}
_FIFTH, _SEVENTH = 7, 10
#: Of the time that a bar's notes sound: the least share of each chord tone, and of them all.
_LEAST_OF_A_TONE, _LEAST_OF_THE_CHORD = 0.05, 0.85


class Chord(NamedTuple):
    root: int
    kind: str

    @property
    def symbol(self) -> str:
        return NOTE_NAMES[self.root] + _SYMBOLS[self.kind]


def chord_in(score: Score, bar: int) -> Chord | None:
    """None unless one chord fills the bar, and no note contradicts its kind."""
    beats = Counter[int]()
    for note in score.cut(range(bar, bar + 1)).notes:
        if note.instrument != DRUMS:
            beats[note.pitch % 12] += round(100 * note.beats)

    def fits(root: int, tones: tuple[int, ...]) -> bool:
        shares = [beats[(root + tone) % 12] / beats.total() for tone in tones]
        telling = {tone for each in KINDS.values() for tone in each}.difference(tones)
        is_clear = not any(beats[(root + tone) % 12] for tone in telling)
        return is_clear and min(shares) >= _LEAST_OF_A_TONE and sum(shares) >= _LEAST_OF_THE_CHORD

    roots = range(12) if beats.total() else ()
    found = [Chord(root, kind) for root in roots for kind in KINDS if fits(root, KINDS[kind])]
    return found[0] if len(found) == 1 else None


def with_chord(score: Score, bar: int, chord: Chord) -> Score:
    """Move the thirds and sevenths of all instruments that start in the bar."""
    inside = [note for note in score.starting_in(range(bar, bar + 1)) if note.instrument != DRUMS]
    tones = KINDS[chord.kind]

    def tone_of(note: Note) -> int:
        return (note.pitch - chord.root) % 12

    moves = {3: tones[1] - 3, 4: tones[1] - 4, _SEVENTH: 0 if _SEVENTH in tones else 2}
    changed = [note._replace(pitch=note.pitch + moves.get(tone_of(note), 0)) for note in inside]
    if _SEVENTH in tones and inside:
        [(chordal, _)] = Counter(note.program for note in inside).most_common(1)
        fifths = (n for n in inside if n.program == chordal and tone_of(n) == _FIFTH)
        changed += [note._replace(pitch=note.pitch + _SEVENTH - _FIFTH) for note in fifths]
    return score.with_notes([*set(score.notes).difference(inside), *changed])
