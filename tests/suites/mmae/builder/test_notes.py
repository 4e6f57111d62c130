"""Music from notes. What the instruction says is measured in the samples with librosa or an FFT."""

import re

import mido
import numpy as np
import pytest
import soundfile

import earmark
from earmark.suites.mmae.builder.music.scores import NOTE_NAMES
from tests.support import needs
from tests.support.mmae import BASELINES, build, planned, scores_of

TICKS = 480
#: C, Am, F, G7, Dm and E.
CHORDS = [(48, 52, 55), (45, 48, 52), (41, 45, 48), (43, 47, 50, 53), (50, 53, 57), (40, 44, 47)]


@pytest.fixture(scope="module")
def soundfont():
    return str(needs.debian_file("/usr/share/sounds/sf2/TimGM6mb.sf2", "timgm6mb-soundfont"))


def write_midi(path, late_ticks=lambda number: 0, pedal=False):
    """Six bars of 3/4 at 90 BPM: an organ holds each chord, and a flute plays its tones."""
    events = [
        (0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(90))),
        (0, mido.MetaMessage("time_signature", numerator=3, denominator=4)),
        (0, mido.Message("program_change", channel=0, program=16)),
        (0, mido.Message("program_change", channel=1, program=73)),
    ]

    def play(channel, pitch, tick, ticks):
        tick += late_ticks(len(events))
        for at, velocity in ((tick, 90), (tick + ticks, 0)):
            events.append(
                (at, mido.Message("note_on", channel=channel, note=pitch, velocity=velocity))
            )

    for bar, chord in enumerate(CHORDS):
        start = 3 * TICKS * bar
        for pitch in chord:
            play(0, pitch + 12, start, 20 if pedal else 3 * TICKS - 20)
        for beat in range(3):
            play(1, chord[beat] + 36, start + beat * TICKS, TICKS - 20)
        for at, value in ((start + 5, 127), (start + 3 * TICKS - 20, 0)) * pedal:
            events.append((at, mido.Message("control_change", control=64, value=value)))
    events.sort(key=lambda event: event[0])
    steps = np.diff([0, *(tick for tick, _ in events)])
    track = [message.copy(time=int(step)) for step, (_, message) in zip(steps, events, strict=True)]
    path.parent.mkdir(exist_ok=True)
    mido.MidiFile(ticks_per_beat=TICKS, tracks=[mido.MidiTrack(track)]).save(path)


@pytest.fixture(scope="module")
def from_midi(tmp_path_factory, soundfont):
    folder = tmp_path_factory.mktemp("midi")
    write_midi(folder / "songs" / "waltz.mid")
    task = {"midi": "songs", "soundfont": soundfont, "items": 10, "section_s": 2}
    return build(folder, music=task)[0]


def clips(benchmark, kind):
    [item] = [item for item in benchmark.items if item.id == f"music-{kind}-1"]
    both = (item.audio[0], item.references["target"])
    return item, *(soundfile.read(benchmark.audio_path(clip))[0] for clip in both)


def pitch_classes(samples):
    power = np.abs(np.fft.rfft(samples * np.hanning(len(samples)))) ** 2
    frequencies_hz = np.fft.rfftfreq(len(samples), 1 / 16000)
    heard = (frequencies_hz > 100) & (frequencies_hz < 2500)
    classes = np.round(69 + 12 * np.log2(frequencies_hz[heard] / 440)).astype(int) % 12
    return np.bincount(classes, power[heard], 12) / power[heard].sum()


@pytest.mark.slow
def test_a_chord_changes_in_its_bar_only(from_midi):
    item, before, after = clips(from_midi, "chord")
    start, end = (round(16000 * float(s)) for s in re.findall(r"([\d.]+) s\b", item.question))
    assert (start % 32000, end - start) == (0, 32000)
    assert np.array_equal(before[:start], after[:start])
    root, kind = item.rubrics[0].right_choice.split()
    tones = np.roll(pitch_classes(after[start + 3000 : end]), -NOTE_NAMES.index(root))
    assert (tones[3] > tones[4], tones[10] > 0.04) == (kind == "minor", kind == "seventh")
    assert np.abs(pitch_classes(before[start:end]) - pitch_classes(after[start:end])).max() > 0.05


@pytest.mark.slow
def test_the_key_and_the_tempo_are_those_of_the_instruction(from_midi):
    item, before, after = clips(from_midi, "key")
    size = int(next(iter(re.findall(r"\d+", item.question)), 1))
    old, new = pitch_classes(before), pitch_classes(after)
    found = max(range(12), key=lambda step: np.roll(old, step) @ new)
    assert found == (size if " up" in item.question else -size) % 12
    item, before, after = clips(from_midi, "tempo")
    old_bpm, new_bpm = map(int, re.findall(r"\d+", item.question))
    assert old_bpm == 90
    assert (len(before) - 6400) / (len(after) - 6400) == pytest.approx(new_bpm / 90, abs=0.001)


@pytest.mark.slow
def test_sections_are_cut_on_the_bar(from_midi):
    item, before, after = clips(from_midi, "cut")
    bar = int(re.search(r"bar (\d)", item.question)[1])
    assert np.array_equal(np.delete(before.reshape(3, 32000), bar - 1, axis=0).ravel(), after)
    assert (item.group, item.audio[0].sources) == ("waltz.mid", ("waltz.mid",))


@pytest.mark.slow
@pytest.mark.parametrize("editor", BASELINES)
def test_the_baselines_score_what_they_must(from_midi, editor, tmp_path):
    assert len({item.id.rpartition("-")[0] for item in from_midi.items}) == 10
    assert scores_of(from_midi, editor, tmp_path) == BASELINES[editor]


@pytest.mark.slow
def test_files_without_bars_or_notes_are_named_and_a_pedal_holds_its_notes(tmp_path, soundfont):
    write_midi(tmp_path / "songs" / "pedal.MID", pedal=True)
    write_midi(tmp_path / "songs" / "live.mid", late_ticks=lambda number: 20 + number * 7 % 80)
    whole = (tmp_path / "songs" / "live.mid").read_bytes()
    (tmp_path / "songs" / "cut.mid").write_bytes(whole[:60])
    (tmp_path / "songs" / "text.mid").write_text("not MIDI")
    mido.MidiFile(tracks=[mido.MidiTrack()]).save(tmp_path / "songs" / "empty.mid")
    plan = planned(tmp_path, music={"midi": "songs", "soundfont": soundfont, "items": 1})
    assert [item.id for item in plan.items] == ["music-chord-1"]
    reasons = {each.name: each.reason for each in plan.left_out}
    assert "quantise it" in reasons.pop("live.mid")
    assert reasons.pop("empty.mid") == "it has no notes"
    assert [name for name, why in reasons.items() if "cannot be read" in why] == [
        "cut.mid",
        "text.mid",
    ]


def test_midi_needs_a_real_soundfont(tmp_path):
    with pytest.raises(earmark.InputError, match="need a `soundfont`"):
        planned(tmp_path, music={"midi": "songs"})
    (tmp_path / "font.sf2").write_text("no font")
    with pytest.raises(earmark.InputError, match=r"font\.sf2 is not a SoundFont"):
        planned(tmp_path, music={"soundfont": "font.sf2"})
