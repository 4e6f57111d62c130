import re
from dataclasses import replace

import numpy as np
import pytest

import earmark
from earmark.benchmark.item import Clip
from earmark.benchmark.option_order import movable_options
from tests.support.corpora import write_noise
from tests.support.endpoint import failure
from tests.support.listeners import evaluate, listen, listener


@pytest.mark.slow
def test_a_listener_loses_its_score_with_the_audio(sounds, serve, tmp_path):
    run = evaluate(sounds, serve(listener), tmp_path, controls=["all"])
    scores = {m.slice.get("control"): m.value for m in run.scores.metrics if "task" not in m.slice}
    assert run.scores.metric("accuracy").value == 1
    kept = {control: scores[control] for control in run.header.controls}
    at_chance = dict.fromkeys(["no_audio", "silence", "noise"], 0.5)
    assert kept == {"rotation": 1, "fragment": 1, "mono": 1, "swap": 0, **at_chance}
    assert "50.0 of its 100.0 points need the audio" in run.report_path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("control", "shape", "is_audible"),
    [
        ("silence", (16000, 2), False),
        ("noise", (16000, 2), True),
        ("fragment", (4000, 2), True),
        ("mono", (16000, 1), True),
    ],
)
def test_what_the_model_gets(control, shape, is_audible, sounds, serve, tmp_path):
    write_noise(tmp_path / "stereo.wav", channels=2)
    item = sounds.items[0].replace(audio=[Clip(path="stereo.wav")])
    endpoint = serve(lambda _: "A")
    benchmark, pace = replace(sounds, root=tmp_path, items=(item,)), earmark.Pace(concurrency=1)
    evaluate(benchmark, endpoint, tmp_path / "run", controls=[control], pace=pace)
    ordinary, changed = endpoint.requests
    samples = changed.clips[0][0]
    assert (samples.shape, samples.any(), changed.text) == (shape, is_audible, ordinary.text)
    assert not np.array_equal(samples, ordinary.clips[0][0])


def test_failed_requests_do_not_pass_for_a_need_of_audio(sounds, serve, tmp_path):
    endpoint = serve(lambda request: listener(request) if request.clips else failure(400))
    run = evaluate(sounds, endpoint, tmp_path, controls=["no-audio"])
    assert not any("control" in metric.slice for metric in run.scores.metrics)
    assert (run.scores.outcomes["failed"], run.is_complete) == (12, False)


def test_rotation_exposes_a_position_bias_and_leaves_pointers_in_place(sounds, tmp_path):
    item = sounds.items[0].replace(choices=["x", "y", "z", "All of the above"], answer="x")
    run = earmark.evaluate_model(
        replace(sounds, items=(item,)), "first", tmp_path, controls=["rotation"]
    )
    assert ["".join(choice[0] for choice in line.choices) for line in run.replies()] == [
        "xyzA", "yzxA", "zxyA"
    ]  # fmt: skip
    assert run.scores.metric("accuracy").value == 1
    assert run.scores.metric("accuracy", control="rotation").value == pytest.approx(1 / 3)
    assert run.scores.metric("acr", control="rotation").value == 0


@pytest.mark.parametrize(
    ("last", "movable"),
    [
        ("None of the above", 2),
        ("All of the above are correct", 2),
        ("None of these", 2),
        ("以上都不是", 2),
        ("Both A and B", 0),
        ("Same as option A", 0),
        ("Above the listener", 3),
        ("5 and above", 3),
        ("三次以上", 3),
        ("A dog and a cat", 3),
        ("C", 3),
    ],
)
def test_options_that_point_at_others(last, movable):
    assert movable_options(["Rain", "Wind", last]) == movable


def test_a_wrong_control_is_corrected(sounds, tmp_path, cli):
    finished = cli("eval", sounds.root, "--model", "first", "--control", "silent", "-o", tmp_path)
    assert (finished.status, "Did you mean 'silence'?" in finished.err) == (2, True)


@pytest.mark.slow
def test_a_cascade_reads_captions_made_once_and_without_the_question(sounds, serve, tmp_path):
    def caption(request):
        return {"A": "beep", "B": "hiss"}[listen("A. beep\nB. hiss", request.clips)]

    ears = serve(caption)
    reader = serve(lambda request: request.text.partition("audio: ")[2].partition("]")[0])
    settings = earmark.ModelSettings(base_urls=[reader.url], listener_base_urls=[ears.url])
    run = earmark.evaluate_model(
        sounds,
        "cascade:openai:ears+openai:reader",
        tmp_path,
        settings=settings,
        controls=["rotation"],
    )
    assert run.scores.metric("acr", control="rotation").value == 1
    assert (len(ears.requests), len(reader.requests) > 0) == (12, True)
    assert not any(sounds.items[0].question in request.text for request in ears.requests)
    assert not any(request.clips for request in reader.requests)
    assert run.replies()[0].reply.captions == (sounds.items[0].answer,)


def test_options_that_are_letters_are_numbered_in_every_rotation(sounds, serve, tmp_path):
    item = sounds.items[0].replace(choices=["B", "A", "D", "C"], answer="D")
    endpoint = serve(lambda request: re.search(r"(\d)\. D", request.text)[1])
    run = evaluate(replace(sounds, items=(item,)), endpoint, tmp_path, controls=["rotation"])
    assert [line.outcome for line in run.replies()] == ["correct"] * 4
