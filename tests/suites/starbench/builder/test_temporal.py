import json
import re
import shutil

import numpy as np
import pytest
import soundfile

from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.suites.starbench.recutting import parts_of, recut
from tests.support import needs
from tests.support.corpora import digests, write_noise
from tests.support.media import strongest_frequency_hz
from tests.support.starbench import build_star, write_events

FOLDER = {"corpus": "folder", "path": "events"}


def in_true_order(benchmark, item):
    numbers = map(int, re.findall(r"\d", item.answer))
    return [soundfile.read(benchmark.audio_path(item.audio[n - 1]))[0] for n in numbers]


def reasons(benchmark):
    return {omission.name: omission.reason for omission in benchmark.header.left_out}


def judge(prompt):
    """A scripted stand-in for the funnel's two models."""
    suits = ("chatter" if prompt.audio else "speech") not in prompt.text.split("recording:")[1]
    return json.dumps({"reason": "scripted", "suits": suits, "kind": "TAO", "caption": "Beeps."})


def test_cuts_fall_at_events_with_gaps_and_the_key_restores_the_order(tmp_path):
    source = write_events(tmp_path / "events" / "ETC" / "a.wav", starts_s=(0, 2.2, 6.5))
    source.with_suffix(".txt").write_text("Three chimes.")
    benchmark = build_star(tmp_path, temporal=FOLDER)
    (item,) = benchmark.items
    parts, parts_s = in_true_order(benchmark, item), parts_of(item)
    assert [round(strongest_frequency_hz(part, 16000), -1) for part in parts] == [500, 1000, 2000]
    assert [start for start, _ in parts_s] == pytest.approx([0, 2.2, 6.5], abs=0.05)
    assert [parts_s[n + 1][0] - parts_s[n][1] for n in (0, 1)] == pytest.approx([0.3, 0.3])
    uncut = soundfile.read(benchmark.audio_path(item.references["uncut"]))[0]
    for part, (start_s, end_s) in zip(parts, parts_s, strict=True):
        assert np.array_equal(part, uncut[round(start_s * 16000) : round(end_s * 16000)])
    assert re.search(r"_ETC_\d+$", item.id)
    assert item.details["caption"] == "Three chimes."
    assert "answer" in item.drafted


def test_recut_moves_the_parts_and_nothing_else(tmp_path):
    source = write_events(tmp_path / "events" / "a.wav", channels=2)
    (item,) = BenchmarkFolder(build_star(tmp_path, temporal=FOLDER).root).read_plan()
    assert recut(item, parts_of(item)).digest == item.digest
    moved = recut(item, [(6.5, 9.02), (0.5, 2), (3, 4)])
    assert parts_of(moved) == ((0.5, 2), (3, 4), (6.5, 9))
    assert (moved.id, moved.answer, moved.references) == (item.id, item.answer, item.references)
    first = moved.audio[item.details["true_order"][0] - 1].recipe
    locations = {digest: source for step in first.walk() for digest in step.files}
    assert np.array_equal(first.samples(locations)[:, 0], soundfile.read(source)[0][8000:32000, 0])
    for parts_s, complaint in [
        ([(0, 2), (1, 3), (4, 5)], "overlap"),
        ([(0, 2), (3, 4)], "three parts"),
        ([(0, 2), (3, 3), (4, 5)], "empty"),
        ([(0, 2), (3, 4), (5, 12)], "not within"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            recut(item, parts_s)


def test_every_rejection_of_the_funnel_is_recorded(tmp_path):
    for name in ("good", "speech", "chatter"):
        write_events(tmp_path / "events" / f"{name}.wav", duration_s=8 + len(name) / 10)
    write_events(tmp_path / "events" / "short.wav", duration_s=3)
    write_noise(tmp_path / "events" / "steady.wav", 8)
    soundfile.write(tmp_path / "events" / "silent.wav", np.zeros(128000), 16000)
    (tmp_path / "events" / "broken.wav").write_bytes(b"RIFF")
    model = {"model": f"python:{__name__}:judge"}
    funnel = {"text_model": model, "audio_model": model}
    benchmark = build_star(tmp_path, temporal=FOLDER | {"funnel": funnel})
    (item,) = benchmark.items
    assert (item.audio[0].sources, item.details["caption"]) == (("good.wav",), "Beeps.")
    assert item.tags["sub_category"] == "Tool & Appliance Operation"
    found = reasons(benchmark)
    assert len(found) == 6
    assert found["speech.wav"] == "text model: scripted"
    assert found["chatter.wav"] == "audio model: scripted"
    assert "lasts 3.0 s" in found["short.wav"]
    assert "min_contrast_db" in found["steady.wav"]
    assert "too little sound" in found["silent.wav"]


def test_a_new_recording_displaces_no_item(tmp_path):
    task = FOLDER | {"max_items": 1}
    write_events(tmp_path / "events" / "a.wav")
    before = digests(build_star(tmp_path, temporal=task))
    write_events(tmp_path / "events" / "OSM" / "b.wav", duration_s=8)
    assert digests(build_star(tmp_path, temporal=task)) == before


def test_clotho_with_its_latin_1_and_leading_spaces(tmp_path):
    root = tmp_path / "clotho"
    write_events(root / "development" / " café.wav")
    (root / "clotho_captions_development.csv").write_text(
        "file_name,caption_1,caption_2\n café.wav,A car passes by.,Traffic.\n", encoding="utf-8"
    )
    (root / "clotho_metadata_development.csv").write_text(
        "file_name,keywords,sound_id,license\n café.wav,car;street,42,CC0\n", encoding="latin-1"
    )
    (item,) = build_star(tmp_path, temporal={"corpus": "clotho", "path": "clotho"}).items
    assert (item.details["caption"], item.group) == ("A car passes by.", "freesound 42")
    assert item.tags["sub_category"] == "Object Spatial Motion"


def test_fsd50k(tmp_path):
    root = tmp_path / "fsd"
    write_events(root / "FSD50K.eval_audio" / "42.wav")
    for folder, name, content in [
        (
            "ground_truth",
            "eval.csv",
            'fname,labels,mids\n42.0,"Microwave_oven,Domestic_sounds",x\n',
        ),
        ("metadata", "eval_clips_info_FSD50K.json", '{"42": {"description": "It <b>beeps</b>"}}'),
    ]:
        (root / f"FSD50K.{folder}").mkdir()
        (root / f"FSD50K.{folder}" / name).write_text(content)
    (item,) = build_star(tmp_path, temporal={"corpus": "fsd50k", "path": "fsd"}).items
    assert (item.details["caption"], item.group) == ("It beeps", "freesound 42")
    assert "_TAO_" in item.id


@pytest.mark.slow
def test_a_simulated_pass_approaches_and_recedes(tmp_path):
    benchmark = build_star(tmp_path, temporal={"simulated": 6})
    assert len({item.answer for item in benchmark.items}) == 6
    for item in benchmark.items:
        coming, passing, going = in_true_order(benchmark, item)
        assert abs(passing).max() > max(abs(coming).max(), abs(going).max())
        assert strongest_frequency_hz(coming, 44100) > 1.03 * strongest_frequency_hz(going, 44100)
        assert not item.drafted


@pytest.mark.slow
def test_real_hiss_and_drum_loops_are_rejected_by_their_signal(tmp_path):
    samples = needs.debian_file("/usr/share/sonic-pi/samples", "sonic-pi-samples")
    loops = ("amen_full", "compus", "garzul", "mika", "safari", "tabla", "3d_printer")
    unordered = ["vinyl_hiss", "drum_roll", *(f"loop_{name}" for name in loops)]
    ordered = ["ambi_lunar_land", "ambi_sauna"]
    (tmp_path / "events").mkdir()
    for number, name in enumerate(unordered + ordered):
        shutil.copy(samples / f"{name}.flac", tmp_path / "events" / f"{number}.flac")
    benchmark = build_star(tmp_path, temporal=FOLDER)
    assert len(benchmark.items) == len(ordered)
    found = reasons(benchmark)
    assert all("so it has no order" in found[f"{n}.flac"] for n in range(len(unordered)))
    assert "it is stationary" in found["0.flac"]
    assert "it is a loop" in found["3.flac"]
    assert any("9 recordings left out, because stationary" in n for n in benchmark.header.notes)


def test_a_sequence_played_twice_is_a_loop_but_footsteps_that_come_nearer_are_not(tmp_path):
    once = soundfile.read(write_events(tmp_path / "once.wav", (0, 1.5, 3), duration_s=5))[0]
    times_s = np.arange(160000) / 16000
    steps = np.random.default_rng(0).normal(0, 0.2, len(times_s)) * np.exp(-20 * (times_s % 0.5))
    (tmp_path / "events").mkdir()
    soundfile.write(tmp_path / "events" / "twice.wav", np.tile(once, 2), 16000)
    soundfile.write(tmp_path / "events" / "steps.wav", steps * 10 ** (times_s / 10 - 1), 16000)
    benchmark = build_star(tmp_path, temporal=FOLDER)
    assert [item.audio[0].sources for item in benchmark.items] == [("steps.wav",)]
    assert "it is a loop" in reasons(benchmark)["twice.wav"]


def test_a_class_is_not_guessed_from_the_sound(tmp_path):
    write_events(tmp_path / "events" / "blackbird.wav")
    benchmark = build_star(tmp_path, temporal=FOLDER)
    assert not {"category", "sub_category", "class_from"} & benchmark.items[0].tags.keys()
    assert any("is left to the reviewer" in note for note in benchmark.header.notes)
