"""Exporting the requests, and scoring the replies that another tool got."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import soundfile

import earmark
from earmark.api.demo import installed_demos
from earmark.core.digests import seeded_random
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmae
from tests.support.cli import read_jsonl
from tests.support.corpora import build
from tests.support.endpoint import completion
from tests.support.listeners import evaluate
from tests.support.manual import ROOT
from tests.support.starbench import spatial_row, temporal_row, write_release

pytestmark = pytest.mark.slow


@pytest.fixture
def release(tmp_path):
    rows = [spatial_row("s"), temporal_row("t_OSM_0")]
    return write_release(tmp_path / "release", rows, with_audio=True)


def exported(benchmark, folder, **options):
    earmark.export_benchmark(benchmark, "requests", folder, options=options)
    return read_jsonl(folder / "requests.jsonl")


def right_replies(rows):
    return [{"request_id": row["request_id"], "prediction": row["target"]} for row in rows]


def test_the_page(follow, release):
    def answer():
        write_sheet(Path("replies.csv"), right_replies(read_jsonl(Path("requests/requests.jsonl"))))

    follow("docs/researcher/other-harnesses.md", {"BENCH": release}, before={"score": answer})
    run = earmark.open_run("runs/a")
    assert (run.scores.outcomes["correct"], run.scores.metric("acr").value) == (6, 1)


def test_the_requests_are_those_that_eval_sends(release, tmp_path):
    options, heard = {"swap_ears": True, "input": "channel_wise"}, []

    def model(prompt):
        heard.append([p if isinstance(p, str) else p.read()[0].tolist() for p in prompt.parts])
        return "A"

    def content(part):
        if part["type"] == "text":
            return part["text"]
        return soundfile.read(tmp_path / "out" / part["audio"], always_2d=True)[0].tolist()

    earmark.evaluate_model(release, model, tmp_path / "run", options=options, embed_minutes=0)
    rows = exported(release, tmp_path / "out", **options)
    assert sorted(map(repr, heard)) == sorted(repr(list(map(content, r["parts"]))) for r in rows)
    assert not any("seg_" in part.get("audio", "") for row in rows for part in row["parts"])

    write_sheet(replies := tmp_path / "replies.csv", right_replies(rows))
    run = earmark.score_predictions(release, replies, tmp_path / "a", options=options)
    assert run.scores.metric("swap_accuracy").value == 1
    forgotten = earmark.score_predictions(release, replies, tmp_path / "b")
    assert forgotten.scores.outcomes["missing"] == 3
    assert any("other --option flags" in note for note in forgotten.header.notes)


def test_a_reply_to_a_changed_question_is_missing_and_a_new_answer_counts(tones, tmp_path):
    benchmark = earmark.open_benchmark(tones)
    rows = exported(benchmark, tmp_path / "out")
    write_sheet(
        replies := tmp_path / "replies.jsonl", [r | {"prediction": r["target"]} for r in rows]
    )
    first, second, *others = benchmark.items
    changed = (first.replace(question="Is it high?"), second.replace(answer="Low"), *others)
    run = earmark.score_predictions(replace(benchmark, items=changed), replies, tmp_path / "run")
    assert [line.outcome for line in run.replies()] == ["missing", "wrong", *["correct"] * 6]
    with pytest.raises(earmark.InputError, match="answers no request"):
        earmark.score_predictions(replace(benchmark, items=changed[:1]), replies, tmp_path / "r")


def test_edits_come_back_by_their_requests(tmp_path):
    published = mmae.write_published(tmp_path, [mmae.published_row("a")])
    (row,) = exported(published, tmp_path / "out")
    reply = {"request_id": row["request_id"], "prediction": row["parts"][0]["audio"]}
    write_sheet(tmp_path / "out/replies.csv", [reply])
    run = earmark.score_predictions(published, tmp_path / "out/replies.csv", tmp_path / "run")
    assert run.scores.outcomes["answered"] == 1


def test_inspect_gives_the_same_scores_on_starbenchs_demo(serve, tmp_path):
    from inspect_ai.log import read_eval_log

    def model(request):
        """Its choice depends on the text and on the order of the clips."""
        balance = [
            f"{(clip**2).sum(axis=0).argmax()} {len(clip) / hz:.2f}" for clip, hz in request.clips
        ]
        draw = seeded_random(0, *request.text.split(), *balance)
        response = completion(draw.choice(["A", "<B>", "It is (C)."]))
        response.body["model"], response.body["usage"]["total_tokens"] = "m", 14  # for Inspect
        return response

    (manifest := tmp_path / "demo.yaml").write_text(installed_demos()["starbench"].manifest)
    benchmark, endpoint = build(manifest), serve(model)
    earmark.export_benchmark(benchmark, "requests", tmp_path / "requests")
    command = [
        *(Path(sys.executable).with_name("inspect"), "eval", "examples/inspect_task.py"),
        *("-T", f"benchmark={benchmark.root}", "-T", f"requests={tmp_path / 'requests'}"),
        *("--model", "openai-api/local/m", "--display", "none", "--log-dir", tmp_path / "logs"),
        *("--ctl-server=false", "--no-log-samples", "--no-log-realtime"),
    ]
    variables = {"LOCAL_BASE_URL": endpoint.url, "LOCAL_API_KEY": "none"}
    variables |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CACHE_HOME"], str(tmp_path))
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)

    log = read_eval_log(next((tmp_path / "logs").iterdir()), header_only=True)
    assert log.status == "success", log.error
    theirs = {name: metric.value for name, metric in log.results.scores[0].metrics.items()}
    ours = evaluate(benchmark, endpoint, tmp_path / "run").scores
    assert theirs == pytest.approx({f"{m.name}_{m.scorer}": m.value for m in ours.overall})
    assert 0.1 < theirs["aa_strict"] < 0.5
