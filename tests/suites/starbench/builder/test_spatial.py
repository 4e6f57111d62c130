import re
from collections import Counter

import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio.loudness import level_of
from earmark.tables.sheet_writing import write_sheet
from tests.support.corpora import write_noise
from tests.support.starbench import build_star, right_minus_left_db, write_starss

PHRASES = {
    "localisation": "Where is {sound}?",
    "relation": "Which is further to the {side}: {first} or {second}?",
    "trajectory": "How does {sound} move?",
}
STARSS = {"corpus": "starss23", "path": "starss", "phrases": PHRASES}
HEADER = "url,start,end,category,question,choice_a,choice_b,answer\n"


def answers(benchmark):
    return {item.question: item.answer for item in benchmark.items}


def from_sheet(folder, rows):
    (folder / "sheet.csv").write_text(HEADER + rows)
    return build_star(folder, spatial={"sheet": "sheet.csv"})


def test_starss_azimuths_run_the_other_way(tmp_path):
    write_starss(tmp_path / "starss", "fold4_room2_mix001", {11: (70, 70)})
    benchmark = build_star(tmp_path, spatial=STARSS)
    assert answers(benchmark) == {
        "Where is the bell?": "To the left",
        "How does the bell move?": "It stays in one place",
    }
    ears = soundfile.read(benchmark.audio_path(benchmark.items[0].audio[0]))[0]
    assert right_minus_left_db(ears) < -5


def test_starss_relations_and_trajectories(tmp_path):
    write_starss(tmp_path / "starss", "fold4_room2_mix001", {3: (-60, -60), 11: (0, 0)})
    write_starss(tmp_path / "starss", "fold4_room8_mix001", {6: (60, -60)})
    found = answers(build_star(tmp_path, spatial=STARSS))
    assert found["How does the sound of footsteps move?"] == "From left to right"
    (relation,) = (question for question in found if question.startswith("Which"))
    assert found[relation] == ("The telephone" if "right" in relation else "The bell")


def test_nothing_is_asked_without_a_clear_margin_or_from_bad_labels(tmp_path):
    write_starss(tmp_path / "starss", "fold4_room1_mix001", {11: (70, 70)})
    write_starss(tmp_path / "starss", "fold4_room2_mix001", {7: (15, 35)})
    write_starss(tmp_path / "starss", "fold4_room3_mix001", {8: (0, 0)}).write_text(
        "1,8,,14,0,45\n"
    )
    benchmark = build_star(tmp_path, spatial=STARSS)
    assert {item.group for item in benchmark.items} == {"room1"}
    unclear, faulty = (omission.reason for omission in benchmark.header.left_out)
    assert "clear answer" in unclear
    assert "mix001.csv has 1 problem: row 1" in faulty


@pytest.mark.slow
def test_simulated_scenes_have_every_kind_and_even_keys(tmp_path):
    benchmark = build_star(tmp_path, spatial={"simulated": 9, "binaural": {"source_s": 0.5}})
    keys = Counter((i.tags["category"], i.choices.index(i.answer)) for i in benchmark.items)
    assert len(keys) == 9
    assert not any(item.audio[0].clipped_samples for item in benchmark.items)


@pytest.mark.slow
def test_a_sheet_of_files_and_links(tmp_path, site):
    stereo = write_noise(tmp_path / "street.wav", 3, channels=2)
    write_noise(tmp_path / "mono.wav", 3)
    link = site.publish("street.wav", (tmp_path / "street.wav").read_bytes())
    benchmark = from_sheet(
        tmp_path,
        "street.wav,1,2,Localization,Where is the bus?,Left,Right,right\n"
        f"{link},0,1,trajectory,Does it move?,Yes,No,A\n"
        "mono.wav,0,1,relation,Which is nearer?,Bus,Car,Car\n",
    )
    assert answers(benchmark) == {"Where is the bus?": "Right", "Does it move?": "Yes"}
    clip = benchmark.audio_path(benchmark.items[0].audio[0])
    assert (soundfile.read(clip, dtype="int16")[0] == stereo[16000:32000]).all()
    assert "1 channel; use a stereo one" in benchmark.header.left_out[0].reason


def test_a_letter_names_its_column_also_after_an_empty_one(tmp_path):
    write_noise(tmp_path / "a.wav", channels=2)
    options = {"choice_a": "Left", "choice_b": "", "choice_c": "Right", "choice_d": "Behind"}
    row = {"url": "a.wav", "category": "localisation", "question": "Where?", "answer": "C"}
    write_sheet(tmp_path / "sheet.csv", [row | options])
    assert answers(build_star(tmp_path, spatial={"sheet": "sheet.csv"})) == {"Where?": "Right"}


def test_a_sheets_faults_are_reported_together(tmp_path):
    with pytest.raises(earmark.InputError) as raised:
        from_sheet(
            tmp_path,
            "a.wav,0,1,relatoin,Which?,Bus,Car,Car\n"
            "a.wav,0,2,relation,Which?,Bus,Car,Tram\n"
            "a.wav,0,3,relation,Which?,Bus,bus,Bus\n"
            "a.wav,0,4,relation,Which?,Bus,Car,Bus\n"
            "a.wav,0,4,relation,Which else?,Bus,Car,Bus\n",
        )
    message = str(raised.value)
    assert "row 2: unknown category 'relatoin'. Did you mean 'relation'" in message
    assert "row 3: the answer 'Tram' is not one of the options" in message
    assert "row 4: give 2 to 26 choices" in message
    assert "row 6: row 5 uses the same clip" in message


@pytest.mark.slow
def test_a_question_names_a_sound_by_its_label_and_never_by_its_file(tmp_path):
    for name in ("bd_808.wav", "clap_2.wav", "door_bell/rec_17.wav"):
        write_noise(tmp_path / "dry" / name, 0.2)
    benchmark = build_star(tmp_path, spatial={"simulated": 6, "binaural": {"sources": "dry"}})
    text = " ".join(" ".join((item.question, *item.choices)) for item in benchmark.items)
    assert set(re.findall(r"\b(?:door bell|bd|clap|rec)\b", text)) == {"door bell"}
    assert not re.search(r"\d", text)


@pytest.mark.slow
def test_the_users_sounds_are_levelled_over_a_continuous_background(tmp_path):
    noise = np.random.default_rng(0).normal(size=(3, 8000))
    noise *= 1.2 + np.sin(np.outer([20, 35, 60], np.linspace(0, 1, 8000)))  # each has its rhythm
    for label, samples in zip("abc", noise * [[0.2], [0.0005], [0.02]], strict=True):
        (tmp_path / "dry" / label).mkdir(parents=True)
        soundfile.write(tmp_path / "dry" / label / "1.wav", np.pad(samples, (16000, 0)), 16000)
    settings = {"simulated": 3, "snr_db": [20], "overlap_percent": [0], "language": "zh"}
    binaural = {"sources": "dry", "source_s": 0.5}
    benchmark = build_star(tmp_path, spatial=settings | {"binaural": binaural})
    for item in benchmark.items:
        ears, rate_hz = soundfile.read(benchmark.audio_path(item.audio[0]))
        parts = [ears[round(e.start_s * rate_hz) : round(e.end_s * rate_hz)] for e in item.timeline]
        levels = [
            level_of(part, rate_hz).loudness_lufs for part in (ears[: rate_hz // 4], *parts[1:])
        ]
        assert np.subtract(levels[1:], levels[0]) == pytest.approx([20] * 3, abs=3)
        assert item.tags["event_snr_db"] == 20
    report = earmark.check_benchmark(benchmark, only="signal-witness", jobs=1)
    assert (report.errors, [c.remark for c in report.checks if c.ran]) == (
        (),
        ["it could measure the answer for 3 of 3 procedural items"],
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3, 9])
def test_a_tonal_sound_raises_no_false_alarm(tmp_path, seed):
    """With these seeds, the best delay of an alarm on the left is one period off."""
    benchmark = build_star(tmp_path, seed=seed, spatial={"simulated": 9})
    assert not earmark.check_benchmark(benchmark, only="signal-witness", jobs=1).findings
