"""Music from notes, and its edits: of a chord, the key, the tempo or an instrument."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from earmark.audio.edits import excerpt
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.benchmark.difficulty import CHANGE_SIZE
from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, SignalCheck
from earmark.builders.scenes.scene import Element, Scene
from earmark.suites.mmae.builder.derived_rubrics import SAME_DB, SceneEdit
from earmark.suites.mmae.builder.made_edits import MadeEdit, StemClips, Unfit
from earmark.suites.mmae.builder.music.band import Band
from earmark.suites.mmae.builder.music.chords import KINDS, Chord, chord_in, with_chord
from earmark.suites.mmae.builder.music.composing import CHORD_PROGRAMS, TUNE_PROGRAMS
from earmark.suites.mmae.builder.music.edits import SECTIONS, Request, each_once, music_edit
from earmark.suites.mmae.builder.music.scores import DRUMS, NOTE_NAMES, Score, instrument_of
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.builder.rubric_forms import RubricWriter
from earmark.suites.mmae.details import ALTERATION, GLOBAL_ALTERATION, REPLACEMENT
from earmark.suites.mmae.measuring.signal_checks import GONE_DB

#: For each size of the change, the amounts from which one is drawn.
_SEMITONES = ((1, 2), (3, 4), (5, 6, 7))
_TEMPO_FACTORS = ((1.12, 1.15, 1.18), (1.22, 1.26, 1.3), (1.35, 1.4, 1.5))
_LOWEST_PITCH, _HIGHEST_PITCH = 24, 108
#: Two sections are too much alike if they share more than this of their notes.
_MOST_SHARED_NOTES = 0.5
_TUNES_FROM_PITCH = 67
_RINGING_S = 1.5
#: Musicians write C♯ minor, not D♭ minor.
_MINOR_KEYS = ("C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "G♯", "A", "B♭", "B")


class WrittenMusic(Band):
    def instruments(self) -> Scene:
        return self.scene(self.score)

    def with_a_rest(self, draw: random.Random) -> tuple[Scene, Element, int]:
        score, section = self.score, draw.randrange(SECTIONS)
        names, bars = score.instruments, self._bars(section)
        everywhere = (
            len(score.cut(self._bars(n)).instruments) == len(names) for n in range(SECTIONS)
        )
        if len(names) < 2 or not all(everywhere):
            raise Unfit("two instruments that play in every section")
        part, first = score.part(resting := draw.choice(names)), bars.start * score.bar_beats
        silenced = [
            note._replace(beats=min(note.beats, first - note.beat)) if note.beat < first else note
            for note in set(part.notes).difference(part.starting_in(bars))
        ]
        scene = self.scene(score.with_notes([*set(score.notes).difference(part.notes), *silenced]))
        return scene, scene[resting], section

    def sections(self) -> Sequence[ClipPlan]:
        notes = [
            {
                (n.beat, n.pitch)
                for n in self.score.cut(self._bars(section)).notes
                if n.program is not None
            }
            for section in range(SECTIONS)
        ]
        if any(len(a & b) >= _MOST_SHARED_NOTES * len(a | b) for a, b in combinations(notes, 2)):
            raise Unfit("three sections with different notes")
        return self.cut_on_bars(self._section_bars)

    def span(self, section: int, phrasing: Phrasing) -> str:
        return self.bars_text(self._bars(section), phrasing)

    def bars_text(self, bars: range, phrasing: Phrasing) -> str:
        start, end = (round(bar * self.score.bar_s, 2) for bar in (bars.start, bars.stop))
        if len(bars) == 1:
            return phrasing.say("bar", bar=bars.stop, start=start, end=end)
        return phrasing.say("bars", first=bars.start + 1, last=bars.stop, start=start, end=end)

    @property
    def _section_bars(self) -> int:
        return self.score.bars // SECTIONS

    def _bars(self, section: int) -> range:
        return range(section * self._section_bars, (section + 1) * self._section_bars)


def change_chord(music: WrittenMusic, request: Request) -> MadeEdit:
    """The stems are the notes that start before the bar, in it and after it."""
    score, draw, phrasing = music.score, request.draw, request.phrasing
    chords = {bar: chord for bar in range(score.bars) if (chord := chord_in(score, bar))}
    kind = draw.choice(list(KINDS))
    if not (suited := [bar for bar, chord in chords.items() if chord.kind != kind]):
        raise Unfit("a bar with one clear chord")
    old = chords.pop(bar := draw.choice(suited))
    after = with_chord(score, bar, new := old._replace(kind=kind))
    if chord_in(after, bar) != new:
        raise Unfit("a bar with one clear chord")
    stems, writer = StemClips(), RubricWriter(phrasing)

    def stem(of: Score, bars: range) -> tuple[str, ...]:
        """It starts with its first bar, so that only these bars are measured."""
        if not (notes := of.starting_in(bars)):
            return ()
        clip = each_once(music.scene(of.with_notes(notes)).clip())
        rate_hz, _, frames = clip.recipe.shape
        first = to_frames(bars.start * of.bar_s, rate_hz)
        last_s = max(note.beat + note.beats for note in notes) * 60 / of.bpm + _RINGING_S
        heard = excerpt(clip.recipe, first, min(to_frames(last_s, rate_hz), frames) - first)
        return (stems.add(clip.replace(recipe=heard), first / rate_hz),)

    def ask(category: str, bar: int, chord: Chord, check: SignalCheck) -> None:
        kinds = [chord.kind, *(each for each in KINDS if each != chord.kind)]
        options = [phrasing.say(f"chord_{each}", root=NOTE_NAMES[chord.root]) for each in kinds]
        times_s = (round(each * score.bar_s, 2) for each in (bar, bar + 1))
        writer.description(
            category, "which_chord", options, check, output=AudioReference(OUTPUT, *times_s)
        )

    rest = {bars: stem(score, bars) for bars in (range(bar), range(bar + 1, score.bars))}
    beside, changed = tuple(n for names in rest.values() for n in names), range(bar, bar + 1)
    check = SignalCheck(stems=stem(after, changed), lowest_db=GONE_DB, beside=beside)
    ask(FOLLOWING, bar, new, check.replace(instead_of=stem(score, changed)))
    for bars, names in ((bars, names) for bars, names in rest.items() if names):
        check = SignalCheck(stems=names, lowest_db=-SAME_DB, highest_db=SAME_DB, beside=beside)
        if known := [each for each in bars if each in chords]:
            ask(CONSISTENCY, other := draw.choice(known), chords[other], check)
        else:
            times_s = [round(each * score.bar_s, 2) for each in (bars.start, bars.stop)]
            places = AudioReference("input1", *times_s), AudioReference(OUTPUT, *times_s)
            writer.sameness(phrasing.say("the_music"), places, True, check)
    check = SignalCheck(stems=(*stem(score, changed), *stem(after, changed)), lowest_db=GONE_DB)
    request.ask_for_an_instrument(music.instruments(), writer, check)
    writer.quality()
    span = music.bars_text(changed, phrasing)
    instruction = phrasing.sentence("change_chord", old=old.symbol, new=new.symbol, span=span)
    heard, target = (each_once(music.scene(each).clip()) for each in (score, after))
    return music_edit(instruction, heard, target, ALTERATION, writer, stems)


def change_key(music: WrittenMusic, request: Request) -> MadeEdit:
    score, draw, phrasing = music.score, request.draw, request.phrasing
    size, direction = draw.randint(1, 3), request.direction
    step = direction * draw.choice(_SEMITONES[size - 1])
    pitched = [note for note in score.notes if note.instrument != DRUMS]
    moved = [note._replace(pitch=note.pitch + step) for note in pitched]
    if not moved or not all(_LOWEST_PITCH <= note.pitch <= _HIGHEST_PITCH for note in moved):
        raise Unfit("notes in the range of the instruments")
    way = phrasing.say("up" if direction > 0 else "down")
    if score.key and (abs(step) == 1 or draw.random() < 0.6):
        tonic, mode = score.key
        roots = _MINOR_KEYS if mode == "minor" else NOTE_NAMES
        old, new = (phrasing.say(f"key_{mode}", root=roots[n % 12]) for n in (tonic, tonic + step))
        instruction = phrasing.sentence("change_key", old=old, new=new, direction=way)
    else:
        amount = phrasing.say("semitones" if abs(step) > 1 else "one_semitone", amount=abs(step))
        instruction = phrasing.sentence("transpose", amount=amount, direction=way)
    after = score.with_notes([*set(score.notes).difference(pitched), *moved])
    changes = {note.instrument: {"pitch": direction} for note in pitched}
    edit = SceneEdit(music.instruments(), music.scene(after), changes)
    return _graded(request.made(edit, instruction, GLOBAL_ALTERATION), size)


def change_tempo(music: WrittenMusic, request: Request) -> MadeEdit:
    score, draw = music.score, request.draw
    size, direction = draw.randint(1, 3), request.direction
    bpm = round(score.bpm * draw.choice(_TEMPO_FACTORS[size - 1]) ** direction)
    phrase = "raise_tempo" if direction > 0 else "lower_tempo"
    instruction = request.phrasing.sentence(phrase, old=score.bpm, new=bpm)
    changes = {name: {"speed": direction} for name in score.instruments}
    edit = SceneEdit(music.instruments(), music.scene(replace(score, bpm=bpm)), changes)
    return _graded(request.made(edit, instruction, GLOBAL_ALTERATION), size)


def change_instrument(music: WrittenMusic, request: Request) -> MadeEdit:
    score, scene, draw = music.score, music.instruments(), request.draw
    if not (names := [name for name in score.instruments if name not in (DRUMS, "bass")]):
        raise Unfit("an instrument that plays chords or a tune")
    old = scene[draw.choice(names)]
    part = score.part(old.key)
    is_tune = min(note.pitch for note in part.notes) >= _TUNES_FROM_PITCH
    programs = [
        program
        for program in (TUNE_PROGRAMS if is_tune else CHORD_PROGRAMS)
        if program in music.player.programs and instrument_of(program) not in score.instruments
    ]
    if not programs:
        raise Unfit("another instrument for the same notes")
    program = draw.choice(programs)
    new = music.seated(
        part.with_notes(n._replace(program=program) for n in part.notes), old.loudness_lufs
    )
    after = scene.changed([old], [new])
    if not after.is_audible(new):
        raise Unfit("a passage in which every instrument is audible")
    edit = SceneEdit(scene.turned_down(after.excess_db), after.turned_down(after.excess_db))
    instruction = request.phrasing.sentence(
        "change_instrument", old=request.name(old), new=request.name(new)
    )
    return replace(request.made(edit, instruction, REPLACEMENT), waveform="open")


def _graded(edit: MadeEdit, size: int) -> MadeEdit:
    return replace(edit, waveform="free", difficulty={CHANGE_SIZE: size})


NOTE_EDITS: dict[str, Callable[[WrittenMusic, Request], MadeEdit]] = {
    "chord": change_chord,
    "key": change_key,
    "tempo": change_tempo,
    "instrument": change_instrument,
}
