import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio.decode import read_samples
from earmark.benchmark.witness import Sound
from earmark.models.signal import listen
from tests.support.shortcuts import CHECKS as SHORTCUT_CHECKS
from tests.support.starbench import build_star, write_events, write_sofa

pytestmark = pytest.mark.slow

TONE_TASKS = (
    "range_audiogram",
    "sensitivity_pitch",
    "sensitivity_loudness",
    "sensitivity_duration",
)
DISTANCE_TASKS = ("range_distance", "sensitivity_distance")
HEIGHT_TASKS = ("range_elevation", "sensitivity_elevation")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """All 951 perception items, and simulated reasoning items."""
    tasks = {"perception": {}, "temporal": {"simulated": 6}, "spatial": {"simulated": 18}}
    return build_star(tmp_path_factory.mktemp("whole"), **tasks)


def sounds_of(benchmark, item):
    return [Sound(*read_samples(benchmark.audio_path(clip))) for clip in item.audio]


def hearing_of(benchmark, item):
    return listen(item.question, item.choices, sounds_of(benchmark, item))


def some(benchmark, *tasks, step=1):
    return replace(benchmark, items=tuple(i for i in benchmark.items if i.task in tasks)[::step])


def test_it_witnesses_every_key_that_can_be_measured(whole):
    right, sure = Counter(), Counter()
    for item in whole.items:
        hearing = hearing_of(whole, item)
        assert not hearing.contradicts(item.answer), (item.id, hearing)
        right[item.task] += hearing.choice == item.answer
        sure[item.task] += bool(hearing.possible)
    sizes = Counter(item.task for item in whole.items)
    for task in sizes.keys() - {*DISTANCE_TASKS, "spatial"}:
        assert right[task] == sure[task] == sizes[task]
    for task in DISTANCE_TASKS:  # without the reference at 1 m, these are estimates
        assert right[task] > 0.7 * sizes[task]
    assert not any(clip.clipped_samples for item in whole.items for clip in item.clips)


def test_it_catches_a_swapped_channel(whole):
    for item in some(whole, "range_azimuth").items:
        ((samples, rate_hz),) = sounds_of(whole, item)
        swapped = listen(item.question, item.choices, [Sound(samples[:, ::-1], rate_hz)])
        assert swapped.contradicts(item.answer)


def test_it_catches_a_flipped_key(whole):
    for item in some(whole, *TONE_TASKS, *HEIGHT_TASKS, "temporal", step=7).items:
        hearing = hearing_of(whole, item)
        assert all(hearing.contradicts(each) for each in item.choices if each != item.answer)


def test_qa_finds_the_asked_sounds_in_a_scene(whole):
    right = some(whole, "spatial")
    wrong = [i.replace(answer=next(c for c in i.choices if c != i.answer)) for i in right.items]
    errors = [
        len(earmark.check_benchmark(benchmark, only="signal-witness", jobs=1).errors)
        for benchmark in (right, replace(right, items=tuple(wrong)))
    ]
    assert errors[0] == 0
    assert errors[1] > len(wrong) / 2


def test_qa_measures_distance_against_the_sound_at_one_metre(whole):
    right = some(whole, "range_distance")
    wrong = [i.replace(answer=c) for i in right.items for c in i.choices if c != i.answer]
    for benchmark, errors in [
        (some(whole, *DISTANCE_TASKS), 0),
        (replace(right, items=tuple(wrong)), len(wrong)),
    ]:
        assert len(earmark.check_benchmark(benchmark, only="signal-witness").errors) == errors


def test_a_sound_that_swells_slowly_is_never_called_wrong(tmp_path):
    times_s = np.arange(22050) / 44100
    (tmp_path / "dry").mkdir()
    for hz in (300, 1100):
        swell = np.sin(2 * np.pi * hz * times_s) * times_s
        soundfile.write(tmp_path / "dry" / f"{hz}.wav", swell, 44100)
    grids = {
        "range_distance": {"grid": {2: 3, 6: 3, 10: 3}},
        "sensitivity_distance": {"grid": {1: 3, 6: 3}},
        "range_elevation": {"grid": {-40: 3, 0: 3, 60: 3}},
    }
    perception = {"only": list(grids), "binaural": {"sources": "dry"}, **grids}
    benchmark = build_star(tmp_path, perception=perception)
    assert not earmark.check_benchmark(benchmark, only="signal-witness", jobs=1).errors


def test_the_finder_stays_at_chance_on_all_tasks(whole):
    assert not earmark.check_benchmark(whole, only=SHORTCUT_CHECKS).findings


def test_with_an_unknown_head_it_is_sure_of_the_side_alone(tmp_path):
    write_sofa(tmp_path / "head.sofa")
    perception = {
        "only": ["range_azimuth"],
        "range_azimuth": {"grid": {120: 1, 330: 1}},
        "binaural": {"sofa": "head.sofa", "source_s": 0.5},
    }
    benchmark = build_star(tmp_path, perception=perception)
    right, left = (hearing_of(benchmark, item) for item in benchmark.items)
    assert (right.possible, left.possible) == (
        benchmark.items[0].choices[:2],
        benchmark.items[0].choices[2:4],
    )


def test_it_claims_nothing_about_other_audio():
    noise = np.random.default_rng(0).normal(0, 0.1, (16000, 2))
    pair = np.concatenate([noise, 0 * noise, 2 * noise])[:, :1]
    for question, choices, samples in [
        ("Which is louder?", ["The first", "The second"], pair),
        ("Where is the dog?", ["Left", "Right"], noise * [1, 2]),
        ("Which genre?", ["Jazz", "Rock"], noise[:0]),
    ]:
        assert not listen(question, choices, [Sound(samples, 16000)]).possible


@pytest.mark.parametrize("layout", ["native", "channel_wise"])
def test_as_a_model_it_passes_the_swap_test(whole, tmp_path, layout):
    benchmark = some(whole, "range_azimuth", step=8)
    options = {"swap_ears": True, "input": layout}
    run = earmark.evaluate_model(benchmark, "signal", tmp_path, options=options, embed_minutes=0)
    assert (
        run.scores.metric("acr", "official").value == run.scores.metric("swap_accuracy").value == 1
    )


def test_it_orders_a_recording_only_with_the_uncut_audio(tmp_path):
    write_events(tmp_path / "events" / "a.wav")
    benchmark = build_star(tmp_path, temporal={"corpus": "folder", "path": "events"})
    for context, score in (("none", 0), ("uncut", 1)):
        run = earmark.evaluate_model(
            benchmark, "signal", tmp_path / context, options={"context": context}
        )
        assert run.scores.metric("aa").value == score


def hard_of_hearing(prompt):
    """Hears what peaks above -80 dBFS, which at 1 kHz lies between 70 and 80 dB HL."""
    samples = soundfile.read(prompt.audio[0].path)[0]
    half = "first" if np.abs(samples).argmax() < len(samples) / 2 else "second"
    return f"In the {half} half" if np.abs(samples).max() > 1e-4 else "There is no sound"


def test_every_default_tone_keeps_three_steps_of_16_bits(whole):
    tones = [sounds_of(whole, item)[0].samples for item in some(whole, "range_audiogram").items]
    assert len(tones) == 143
    assert all(3 / 2**15 < np.abs(samples).max() < 1 for samples in tones)


def test_the_report_finds_a_listeners_threshold_and_warns_of_silence(tmp_path_factory, tmp_path):
    grid = {"frequencies_hz": [125, 1000], "levels_db_hl": list(range(-10, 111, 10))}
    perception = {"only": ["range_audiogram"], "range_audiogram": grid}
    wide = build_star(tmp_path_factory.mktemp("wide"), perception=perception)
    benchmark = replace(wide, items=tuple(i for i in wide.items if "_1000Hz_" in i.id))
    model = f"python:{__name__}:hard_of_hearing"
    run = earmark.evaluate_model(benchmark, model, tmp_path, embed_minutes=0)
    page = run.report_path.read_text(encoding="utf-8")
    threshold, low, high = map(int, re.search(r">(\d+) dB HL \((\d+) to (\d+)\)<", page).groups())
    assert low <= 70 < threshold < 80 <= high
    assert "79.4" in page
    assert any("7 of 13 audiogram tones round to silence" in note for note in run.header.notes)
