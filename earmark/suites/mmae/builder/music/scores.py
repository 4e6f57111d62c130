"""A score: notes on a grid of bars, at one tempo."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import NamedTuple, Self

NOTE_NAMES = ("C", "D♭", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B")
DRUMS = "drums"

#: The first General MIDI program of each instrument that a listener can tell from the others.
_INSTRUMENTS = (
    *((0, "piano"), (4, "electric_piano"), (6, "harpsichord"), (8, "bells"), (12, "marimba")),
    *((14, "bells"), (15, "harp"), (16, "organ"), (21, "accordion"), (22, "harmonica")),
    *((23, "accordion"), (24, "guitar"), (32, "bass"), (40, "strings"), (46, "harp"), (47, DRUMS)),
    *((48, "strings"), (52, "choir"), (55, "brass"), (64, "saxophone"), (68, "oboe")),
    *((70, "bassoon"), (71, "clarinet"), (72, "flute"), (80, "synthesiser"), (104, "guitar")),
    *((108, "marimba"), (109, "oboe"), (110, "strings"), (111, "oboe"), (112, DRUMS)),
)
INSTRUMENTS = tuple(dict.fromkeys(name for _, name in _INSTRUMENTS))


class Note(NamedTuple):
    #: Its start and its length, in quarter notes.
    beat: float
    beats: float
    pitch: int
    velocity: int
    #: None for the drums.
    program: int | None

    @property
    def instrument(self) -> str:
        return instrument_of(self.program)


def instrument_of(program: int | None) -> str:
    """The name under which the phrase `label_NAME` has it."""
    if program is None:
        return DRUMS
    return _INSTRUMENTS[bisect_right(_INSTRUMENTS, program, key=itemgetter(0)) - 1][1]


@dataclass(frozen=True)
class Score:
    notes: tuple[Note, ...]
    #: Quarter notes in a minute, and in a bar.
    bpm: float
    bar_beats: float
    bars: int
    #: The pitch class of the tonic, and "major" or "minor", if the key is known.
    key: tuple[int, str] | None = None

    @property
    def bar_s(self) -> float:
        return self.bar_beats * 60 / self.bpm

    @property
    def instruments(self) -> list[str]:
        """The one that plays the most notes is first."""
        return [name for name, _ in Counter(note.instrument for note in self.notes).most_common()]

    def with_notes(self, notes: Iterable[Note]) -> Self:
        return replace(
            self, notes=tuple(sorted(set(notes), key=lambda n: (*n[:4], str(n.program))))
        )

    def part(self, instrument: str) -> Self:
        return self.with_notes(note for note in self.notes if note.instrument == instrument)

    def starting_in(self, bars: range) -> list[Note]:
        first, last = bars.start * self.bar_beats, bars.stop * self.bar_beats
        return [note for note in self.notes if first <= note.beat < last]

    def cut(self, bars: range) -> Self:
        """These bars as a score of their own. A note that is held into them starts with them."""
        first, last = bars.start * self.bar_beats, bars.stop * self.bar_beats
        inside = (
            note._replace(beat=start - first, beats=end - start)
            for note in self.notes
            if (start := max(note.beat, first)) < (end := min(note.beat + note.beats, last))
        )
        return replace(self.with_notes(inside), bars=len(bars))
