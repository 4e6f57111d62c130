"""The hearing test against stand-ins with known defects."""

import json

import pytest

import earmark
from tests.support.listeners import beeps_and_hisses, evaluate, listen, listener

DEFECTS = {
    None: lambda clips: clips,
    "audio": lambda clips: [],
    "long_clip": lambda clips: [(samples[: 30 * rate], rate) for samples, rate in clips],
    "second_clip": lambda clips: clips[:1],
    "stereo": lambda clips: [(x.mean(axis=1, keepdims=True), rate) for x, rate in clips],
}


def with_defect(name):
    return lambda request: listen(request.text, DEFECTS[name](request.clips))


@pytest.mark.slow
@pytest.mark.parametrize("defect", DEFECTS)
def test_each_defect_fails_its_own_probe_and_no_other(defect, serve, cli):
    url = serve(with_defect(defect)).url
    finished = cli("hear", "--model", "openai:m", "--base-url", url, "--json")
    verdicts = {probe["probe"]: probe["verdict"] for probe in json.loads(finished.out)["probes"]}
    others = "untested" if defect == "audio" else "heard"
    assert verdicts == {name: "not heard" if name == defect else others for name in DEFECTS if name}
    assert finished.status == (1 if defect else 0)


@pytest.mark.slow
def test_a_limit_of_the_profile_is_told_from_deafness(serve, cli):
    finished = cli(
        "hear", "--model", "openai:m", "--base-url", serve(listener).url, "--profile", "vllm"
    )
    assert "refused before sending: more channels" in finished.out


@pytest.mark.slow
def test_a_run_names_the_tasks_that_a_failure_invalidates(serve, tmp_path, caplog):
    benchmark = beeps_and_hisses(tmp_path, files=2, duration_s=40)
    run = evaluate(benchmark, serve(with_defect("long_clip")), tmp_path / "run", hearing_test=True)
    assert [(each.probe, each.verdict) for each in run.header.hearing] == [
        ("audio", "heard"),
        ("long_clip", "not heard"),
    ]
    for text in (caplog.text, run.header.notes[0], run.report_path.read_text(encoding="utf-8")):
        assert "the end of a 40 s clip (5 of 10 right). This invalidates asc (4 items)" in text


def test_a_repaired_server_is_tested_again(sounds, serve):
    endpoint = serve(with_defect("audio"))
    settings = earmark.ModelSettings(base_urls=[endpoint.url])
    assert earmark.check_hearing("openai:m", sounds, settings=settings)[0].invalidates == {
        "asc": 12
    }
    endpoint.respond = listener
    assert earmark.check_hearing("openai:m", sounds, settings=settings)[0].verdict == "heard"
