"""Reading the user's MIDI files as scores."""

import io
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from earmark.builders.builder import PlanContext
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.core.text import read_bytes
from earmark.corpora.corpus import MissingCorpus, files_below, name_within
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.music.scores import Note, Score

_SUFFIXES = (".mid", ".midi", ".kar")
_DRUM_CHANNEL, _SUSTAIN_PEDAL, _FIRST_SOUND_EFFECT = 9, 64, 120
#: An onset is on the grid if it is this many beats from a sixteenth note or a triplet.
_ON_THE_GRID_BEATS, _LEAST_ON_THE_GRID = 0.03, 0.6
#: A change of tempo below this share is played at the tempo from before it.
_STEADY_SHARE = 0.1
_MOST_INSTRUMENTS = 4
_SHORTEST_BEATS = 0.1


@dataclass(frozen=True)
class MidiPiece:
    name: str
    identity: str
    #: Its stretches of one tempo and metre.
    scores: Sequence[Score]

    def excerpt(self, section_s: float, sections: int, draw: random.Random) -> Score:
        """Whole bars, with up to four instruments that play in most of them."""
        places = [
            (score, range(first, first + bars))
            for score in self.scores
            for bars in [sections * max(1, round(section_s / score.bar_s))]
            for first in range(score.bars - bars + 1)
        ]
        if not places:
            raise Unfit("enough bars at a steady tempo; lower section_s")
        whole, bars = draw.choice(places)
        score = whole.cut(bars)
        in_bars = [score.cut(range(bar, bar + 1)).instruments for bar in range(score.bars)]
        steady = [i for i in score.instruments if 2 * sum(i in b for b in in_bars) >= score.bars]
        kept = set(steady[:_MOST_INSTRUMENTS])
        if not all(kept.intersection(each) for each in in_bars):
            raise Unfit("a passage without a silent bar")
        return score.with_notes(note for note in score.notes if note.instrument in kept)


def read_midi_pieces(path: Path, context: PlanContext) -> list[MidiPiece]:
    """Read a file, or all files in a folder. One that cannot be used is left out."""
    paths = [path] if path.is_file() else list(files_below(path, _SUFFIXES))
    if not paths:
        raise MissingCorpus(f"{path} has no MIDI files. Give a .mid file, or a folder of them.")
    pieces = []
    for each in paths:
        name = each.name if each == path else name_within(path, each)
        try:
            content = read_bytes(each)
            scores = list(_scores(_parsed(content)))
        except (ValueError, InputError) as error:
            context.leave_out(name, str(error), "unusable")
        else:
            pieces.append(MidiPiece(name, digest_of([name, content.hex()]), scores))
    return pieces


def _parsed(content: bytes) -> Any:
    import mido

    try:
        midi = mido.MidiFile(file=io.BytesIO(content), clip=True)
    except (OSError, EOFError, ValueError, LookupError, mido.KeySignatureError) as error:
        reason = str(error) or "it ends too early"
        raise ValueError(f"it cannot be read as MIDI ({reason}); export it again") from error
    if midi.type == 2 or midi.ticks_per_beat <= 0:
        raise ValueError("it has no common grid of beats; export it as MIDI type 0 or 1, in beats")
    return midi


def _scores(midi: Any) -> Iterator[Score]:
    timed, tick = [], 0
    for message in midi.merged_track:
        tick += message.time
        timed.append((tick / midi.ticks_per_beat, message))
    if not (notes := _notes(timed)):
        raise ValueError("it has no notes")
    onsets = {note.beat for note in notes}
    on_the_grid = sum(
        any(abs(beat * n - round(beat * n)) / n <= _ON_THE_GRID_BEATS for n in (3, 4))
        for beat in onsets
    )
    if on_the_grid < _LEAST_ON_THE_GRID * len(onsets):
        raise ValueError("its notes do not follow its beats, so it has no bars; quantise it")
    end = (max(note.beat + note.beats for note in notes), 0, 0, 0)
    for (start, bar_line, bar_beats, bpm), (stop, *_) in pairwise([*_stretches(timed), end]):
        first = start + (bar_line - start) % bar_beats
        # A note that is played just before its beat still belongs to it.
        moved = (n._replace(beat=round((n.beat - first) * 24) / 24) for n in notes)
        # The last notes may end a little before the bar does.
        if (bars := int((stop - first) / bar_beats + (0.5 if stop == end[0] else 1e-6))) > 0:
            yield Score(tuple(moved), round(bpm), bar_beats, bars).cut(range(bars))


def _stretches(timed: Sequence[tuple[float, Any]]) -> list[tuple[float, float, float, float]]:
    """Each stretch's first beat, the beat of a bar line, the beats in a bar, and the tempo."""
    stretches = [(0.0, 0.0, 4.0, 120.0)]
    for beat, message in timed:
        start, bar_line, bar_beats, bpm = stretches[-1]
        if message.type == "time_signature" and message.numerator:
            beats = 4 * message.numerator / message.denominator
            if beats != bar_beats or (beat - bar_line) % beats:
                stretches.append((beat, beat, beats, bpm))
        elif message.type == "set_tempo" and message.tempo:
            new_bpm = 60e6 / message.tempo
            if beat == start or abs(new_bpm / bpm - 1) > _STEADY_SHARE:
                stretches.append((beat, bar_line, bar_beats, new_bpm))
    return stretches


def _notes(timed: Sequence[tuple[float, Any]]) -> list[Note]:
    """A note that the sustain pedal holds lasts until the pedal is lifted."""
    programs: dict[int, int | None] = defaultdict(int, {_DRUM_CHANNEL: None})
    pedals: dict[int, bool] = {}
    #: By channel and pitch, the notes that sound, and the keys that are down.
    sounding, pressed, notes = dict[tuple[int, int], Note](), set[tuple[int, int]](), []
    for beat, message in timed:
        if message.type == "program_change" and message.channel != _DRUM_CHANNEL:
            programs[message.channel] = message.program
        elif message.is_cc(_SUSTAIN_PEDAL):
            pedals[message.channel] = message.value >= 64
        elif message.type in ("note_on", "note_off"):
            pressed.discard(key := (message.channel, message.note))
        is_struck = message.type == "note_on" and message.velocity > 0
        for each in [k for k in sounding if k not in pressed]:
            if not pedals.get(each[0]) or (is_struck and each == key):
                notes.append((sounding.pop(each), beat))
        if is_struck:
            sounding[key] = Note(beat, 0, message.note, message.velocity, programs[message.channel])
            pressed.add(key)
    return [
        note._replace(beats=max(end - note.beat, _SHORTEST_BEATS))
        for note, end in (*notes, *((each, timed[-1][0]) for each in sounding.values()))
        if (note.program or 0) < _FIRST_SOUND_EFFECT
    ]
