"""Whole runs against a stand-in server that fails."""

import random
import shutil
import time
from collections import Counter
from dataclasses import replace

import pytest

import earmark
from earmark.tables.rows import read_table
from tests.support.cli import kill_when
from tests.support.endpoint import HANG_UP, completion, failure
from tests.support.listeners import beeps_and_hisses, evaluate, listener

KEY = "sk-not-a-real-key-123"


def fingerprint(request):
    return request.text, request.clips[0][0].tobytes()


def fallible(request):
    """Wrong on some items, always the same ones."""
    return listener(request) if random.Random(repr(fingerprint(request))).random() < 0.7 else "A"


@pytest.mark.slow
def test_faults_and_a_kill_leave_the_scores_of_a_clean_run(serve, tmp_path, cli, cache_folder):
    benchmark = beeps_and_hisses(tmp_path, files=50)
    clean = evaluate(benchmark, serve(fallible), tmp_path / "clean")
    dice, faults, answered = random.Random(5), Counter(), Counter()

    def respond(request):
        if dice.random() >= 0.3:
            answered[fingerprint(request)] += 1
            return fallible(request)
        fault = dice.choice(["429", "500", "reset", "hang", "empty"])
        faults[fault] += 1
        if fault == "hang":
            time.sleep(3)
        too_many = failure(429, retry_after_ms=20)
        return {"429": too_many, "500": failure(500), "empty": completion("")}.get(fault, HANG_UP)

    run, endpoint = tmp_path / "run", serve(respond)
    command = ["eval", benchmark.root, "--model", "openai:m", "--base-url", endpoint.url, "-o", run]
    command += ["--timeout", 2, "--embed-minutes", 0]
    kill_when(lambda: len(answered) > 40, *command)
    assert not (run / "scores.json").exists()
    so_far = earmark.score_predictions(benchmark, run, tmp_path / "so far").scores.outcomes
    assert so_far["correct"] + so_far["wrong"] >= len(answered) - 8
    assert cli(*command).status == 0
    assert earmark.open_run(run).scores == clean.scores
    assert 0.5 < clean.scores.metric("accuracy").value < 1
    assert len(faults) == 5
    assert answered.total() <= len(benchmark.items) + 8 + 20  # in flight at the kill, and checks
    shutil.rmtree(cache_folder)
    requests = len(endpoint.requests)
    assert cli(*command, "--reuse", run).status == 0
    assert len(endpoint.requests) == requests


@pytest.mark.slow
def test_a_revoked_api_key_keeps_what_was_answered_and_leaks_nowhere(
    sounds, serve, tmp_path, cli, monkeypatch, cache_folder
):
    def respond(request):
        said = f"your key {request.headers['authorization']}"
        replies = {1: failure(400, said), 2: said, 6: failure(401, said)}
        return replies.get(len(endpoint.requests)) or listener(request)

    monkeypatch.setenv("MY_KEY", KEY)
    endpoint = serve(respond)
    command = ["eval", sounds.root, "--model", "openai:m", "--base-url", endpoint.url]
    command += ["-o", tmp_path, "--api-key-env", "MY_KEY", "--concurrency", 1, "--embed-minutes", 0]
    stopped = cli(*command)
    outcomes = earmark.open_run(tmp_path).scores.outcomes
    assert (stopped.status, outcomes["correct"], outcomes["failed"]) == (1, 3, 8)
    assert "stopped early" in stopped.out
    assert "Check MY_KEY" in stopped.out
    assert endpoint.requests[0].headers["authorization"] == f"Bearer {KEY}"
    files = [
        path for root in (tmp_path, cache_folder) for path in root.rglob("*") if path.is_file()
    ]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]
    assert KEY not in stopped.out + stopped.err
    assert cli(*command, "--reuse", tmp_path).status == 0
    assert len(endpoint.requests) == 6 + 8


def test_an_api_key_typed_as_the_variables_name_is_refused_unquoted(sounds, tmp_path, cli):
    finished = cli("eval", sounds.root, "--model", "first", "--api-key-env", KEY, "-o", tmp_path)
    assert finished.status == 2
    assert KEY not in finished.err


@pytest.mark.slow
def test_dry_run_counts_what_is_left_and_sends_nothing(sounds, serve, tmp_path, cli):
    endpoint, run = serve(listener), tmp_path / "run"
    evaluate(replace(sounds, items=sounds.items[:5]), endpoint, tmp_path / "some")
    settings = earmark.ModelSettings(base_urls=[endpoint.url])
    estimate = earmark.estimate_evaluation(
        sounds, "openai:m", run, settings=settings, reuse=tmp_path / "some"
    )
    assert (estimate.to_send, estimate.reused) == (7, 5)
    assert estimate.audio_hours == pytest.approx(7 * 0.4 / 3600)
    (tmp_path / "short.yaml").write_text("{extends: gemini, max_seconds: 0.1}")
    finished = cli(
        *("eval", sounds.root, "--model", "openai:m", "-o", run, "--dry-run"),
        *("--profile", tmp_path / "short.yaml", "--base-url", serve(listener).url),
    )
    assert "12 requests would fail: refused before sending" in finished.out
    assert (len(endpoint.requests), run.exists()) == (5, False)


@pytest.mark.slow
def test_scoring_again_follows_a_corrected_answer_but_not_a_changed_item(sounds, serve, tmp_path):
    endpoint = serve(listener)
    run = evaluate(sounds, endpoint, tmp_path / "run", controls=["silence"])
    rekeyed, reworded, recut, *rest = sounds.items
    items = (
        rekeyed.replace(answer=next(c for c in rekeyed.choices if c != rekeyed.answer)),
        reworded.replace(question="Which is absent?"),
        recut.replace(audio=rest[0].audio),
        *rest,
    )
    requests = len(endpoint.requests)
    again = earmark.score_predictions(replace(sounds, items=items), run.path, tmp_path / "again")
    assert [line.outcome for line in again.replies()[:4]] == [
        "wrong",
        "missing",
        "missing",
        "correct",
    ]
    assert again.scores.metric("accuracy", control="silence").n == 10
    assert len(endpoint.requests) == requests


def test_replies_stay_text_in_the_spreadsheet(sounds, serve, tmp_path):
    evaluate(sounds, serve(lambda _: "=1+1"), tmp_path)
    assert ",'=1+1," in (tmp_path / "replies.csv").read_text(encoding="utf-8")
    assert read_table(tmp_path / "replies.csv", ["id"]).rows[0]["reply"] == "=1+1"
