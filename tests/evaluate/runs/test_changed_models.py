"""A folder never gives the score of a model that has since been replaced."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import earmark
from tests.support import mmae
from tests.support.endpoint import completion, failure
from tests.support.listeners import evaluate, listener


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def reporting(**reported):
    def respond(request):
        response = completion(listener(request))
        return replace(response, body=response.body | reported)

    return respond


def test_the_next_checkpoint_in_a_notebook_stops_the_run(sounds, ask, tmp_path):
    checkpoint = {"choice": 0}

    def answer(prompt):
        return prompt.choices[checkpoint["choice"]]

    old = ask(answer, sounds).to_pandas()["reply"]
    before, checkpoint["choice"] = files_in(tmp_path / "run"), 1
    with pytest.raises(earmark.InputError, match=r"10 got another reply.*--fresh.*--reuse \S*run "):
        ask(answer, sounds)
    assert files_in(tmp_path / "run") == before
    assert (ask(answer, sounds, reuse=tmp_path / "run").to_pandas()["reply"] == old).all()
    for keywords in ({"fresh": True}, {}):
        assert (ask(answer, sounds, **keywords).to_pandas()["reply"] != old).all()


def test_replies_that_two_checkpoints_left_in_one_folder_are_not_mixed(sounds, ask):
    checkpoint = {"choice": 0}

    def answer(prompt):
        return prompt.choices[checkpoint["choice"]]

    ask(answer, replace(sounds, items=sounds.items[:1]))
    checkpoint["choice"] = 1
    ask(answer, replace(sounds, items=sounds.items[1:]))
    with pytest.raises(earmark.InputError, match="1 got another reply"):
        ask(answer, sounds)


@pytest.mark.slow
@pytest.mark.parametrize("profile", ["generic", "vllm"])
@pytest.mark.parametrize("name", ["model", "system_fingerprint"])
def test_a_server_that_reports_another_version_stops(sounds, serve, tmp_path, name, profile):
    endpoint, settings = serve(reporting(**{name: "one"})), {"profile": profile}
    evaluate(sounds, endpoint, tmp_path, settings)
    stored = json.loads((tmp_path / "replies.jsonl").read_text().splitlines()[0])["reply"]
    assert stored[name.replace("model", "served_model")] == "one"
    endpoint.respond = reporting(**{name: "two"})
    with pytest.raises(earmark.InputError, match=f"reports the {name} 'two' instead of 'one'"):
        evaluate(sounds, endpoint, tmp_path, settings)


@pytest.mark.parametrize("settings", [{}, {"revision": "1"}])
def test_a_server_that_is_restarted_with_another_model_midway(sounds, serve, tmp_path, settings):
    endpoint = serve(lambda r: reporting(model="ab"[len(endpoint.requests) > 5])(r))
    for _ in range(2):
        with pytest.raises(earmark.InputError, match="reports the model 'b' instead of 'a'"):
            evaluate(sounds, endpoint, tmp_path, settings, pace={"concurrency": 1})
    assert not (tmp_path / "scores.json").exists()


def test_a_service_with_two_versions_at_once_resumes_and_is_named(sounds, serve, tmp_path):
    endpoint = serve(lambda r: reporting(system_fingerprint="ab"[len(endpoint.requests) % 2])(r))
    for _ in range(2):
        run = evaluate(sounds, endpoint, tmp_path, pace={"concurrency": 1})
        assert "come from 2 versions" in " ".join(run.header.notes)


def test_replies_that_cannot_be_checked_are_not_used(sounds, serve, tmp_path, cli):
    endpoint = serve(listener)
    evaluate(sounds, endpoint, tmp_path)
    before, endpoint.respond = files_in(tmp_path), lambda _: failure(401)
    command = ["eval", sounds.root, "--model=openai:m", "--base-url", endpoint.url, "-o", tmp_path]
    assert "12 stored requests would be asked again" in cli(*command, "--dry-run").out
    stopped = cli(*command)
    assert stopped.status == 1
    assert "could not be checked" in stopped.err
    assert "refused the API key" in stopped.err
    assert files_in(tmp_path) == before
    assert cli(*command, "--reuse", tmp_path).status == 0


@pytest.mark.slow
def test_the_check_plays_a_controls_audio_without_the_cache(sounds, serve, tmp_path, monkeypatch):
    endpoint = serve(listener)
    evaluate(sounds, endpoint, tmp_path / "run", controls=["noise"])
    distinct = len(endpoint.requests)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "empty"))
    endpoint.requests.clear()
    assert evaluate(sounds, endpoint, tmp_path / "run", controls=["noise"]).is_complete
    assert len(endpoint.requests) == distinct > 12


def test_a_changed_judge_is_noticed_and_the_models_replies_stay(ask, tones, tmp_path):
    verdict, options = ["correct"], {"answers": "open"}

    def judge(_):
        return verdict[0]

    run = ask(lambda _: "some pitch", judge=judge, options=options)
    verdict[0] = "incorrect"
    with pytest.raises(earmark.InputError, match=r"judge seems to have changed.*`earmark score`"):
        ask(lambda _: "some pitch", judge=judge, options=options)
    assert earmark.open_run(run.path).scores == run.scores
    again = earmark.score_predictions(tones, run, tmp_path / "again", judge=judge)
    assert again.scores.metric("judged").value == 0


@pytest.mark.slow
def test_an_editor_is_compared_by_its_samples(tmp_path):
    benchmark, _ = mmae.build(tmp_path, procedural={"items": 2, "duration_s": 6})
    gain = [0.5]

    def edit(turn):
        samples, rate_hz = turn.audio[0].read()
        with soundfile.SoundFile(tmp_path / "e.wav", "w", rate_hz, samples.shape[1]) as file:
            file.comment = str(random.random())
            file.write(np.multiply(samples, gain[0]))
        return tmp_path / "e.wav"

    first, second = (earmark.evaluate_model(benchmark, edit, tmp_path / "run") for _ in range(2))
    assert first.replies() == second.replies()
    gain[0] = 0.25
    with pytest.raises(earmark.InputError, match="seems to have changed"):
        earmark.evaluate_model(benchmark, edit, tmp_path / "run")
