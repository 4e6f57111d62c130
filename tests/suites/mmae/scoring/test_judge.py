import hashlib
import json
import re

import pytest

import earmark
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.models.replies.recheck import MAX_CHECKS
from earmark.suites.mmae.scoring.voting import read_choice, shuffled
from tests.support.cli import read_jsonl
from tests.support.endpoint import failure
from tests.support.mmae import (
    KEPT,
    build,
    choosing,
    pitch_hz,
    published_row,
    rubric,
    turn,
    write_predictions,
    write_published,
    write_tone,
)

pytestmark = pytest.mark.usefixtures("quick_retries")


@pytest.fixture
def mmae_score(tmp_path, cli):
    def run(endpoint, rows, ids, *flags):
        metadata = write_published(tmp_path / "mmae", rows)
        predictions = tmp_path / "predictions.json"
        if ids is not None:
            write_predictions(tmp_path, ids)
        files = [
            "--metadata",
            metadata,
            "--predictions",
            predictions,
            "--output_dir",
            tmp_path / "o",
        ]
        finished = cli("mmae-score", *files, "--base_urls", endpoint.url, *flags)
        if (tmp_path / "o").exists():
            finished.results = read_jsonl(tmp_path / "o" / "results.jsonl")
            finished.samples = json.loads((tmp_path / "o" / "per_sample.json").read_text())
            finished.taxonomy = json.loads((tmp_path / "o" / "taxonomy.json").read_text())
        return finished

    return run


@pytest.mark.parametrize(
    ("rubric_id", "orders"),
    [("R1", ["01", "10", "10"]), ("R2", ["210", "012", "102"]), ("R10", ["1203", "1023", "3021"])],
)
def test_the_shuffle_is_upstreams(rubric_id, orders):
    wrong = [*map(str, range(1, len(orders[0]))), "!"]
    asked = RubricQuestion(**rubric(right_choice="0", wrong_choices=wrong))
    found = ["".join(shuffled(asked, "demo01", rubric_id, attempt)) for attempt in (1, 2, 3)]
    assert found == [f"{order}!" for order in orders]


def test_replies_are_read_as_upstream_reads_them():
    for text in ('{"choice": "A"}', '```json\n{"reason": "x", "choice": " a"}\n```', "A\n"):
        assert read_choice(text) == "A"
    for text in ('{"choice": "A. Yes"}', "It is A.", "", '{"reason": "A"}'):
        assert read_choice(text) != "A"
    with pytest.raises(ValueError, match="not valid JSON"):
        read_choice('{"reason": "the "dog"", "choice": "A"}')


def test_requests_and_files_are_upstreams(serve, mmae_score):
    def respond(request):
        return choosing("Wrong" if "Question 2 " in request.text else "Right")(request)

    many = [rubric(question=f"Question {n} on <audio output>?") for n in range(1, 11)]
    many[2]["category"] = "Other"
    rows = [published_row("b"), published_row("a", rubrics=many, complexity="multi-hop")]
    endpoint = serve(respond)
    finished = mmae_score(endpoint, rows, "ab")
    assert (finished.status, len(endpoint.requests)) == (0, 33)

    request = next(each for each in endpoint.requests if "as clean" in each.text)
    assert {key: request.body[key] for key in request.body.keys() - {"messages"}} == {
        "model": "Qwen3Omni-Instruct",
        "temperature": 0.7,
        "max_tokens": 4096,
        "modalities": ["text"],  # Upstream does not send this.
    }
    labels = [part.get("text", part["type"]) for part in request.parts[:-1]]
    assert labels == ["<audio input1>: ", "audio_url", "<audio output>: ", "audio_url"]
    assert [(pitch_hz(*clip), len(clip[0])) for clip in request.clips] == [
        (200, 16000),
        (900, 16000),
    ]
    assert f"\n\nQuestion:\n{KEPT['question']}\n\nChoices:\nA. " in request.text

    assert " ".join(finished.results[0]) == (
        "sample_index sample_id complexity modality operations has_prediction audio_map rubric_id "
        "category question right_choice scores score attempts attempts_detail errors"
    )
    detail = finished.results[0]["attempts_detail"][0]
    assert " ".join(detail) == "choices right_letter model_choice score raw_response"
    assert [row["rubric_id"] for row in finished.results[:6]] == [
        "R1",
        "R2",
        "R1",
        "R10",
        "R2",
        "R4",
    ]
    assert list(finished.samples[0].items())[4:] == [
        ("has_prediction", True),
        ("instruction_following", 8 / 9),
        ("consistency", None),
        ("exact_match", 0),
    ]
    means = {"samples": 2, "instruction_following": 17 / 18, "consistency": 1, "exact_match": 0.5}
    assert finished.taxonomy["overall"] == means
    assert list(finished.taxonomy["by_complexity_modality"]) == ["multi-hop sound", "single sound"]
    single = dict.fromkeys(means, 1)
    assert finished.taxonomy["single_operations"] == {"local": {"alteration": single}, "global": {}}

    mmae_score(endpoint, rows, "ab")
    assert len(endpoint.requests) == 33 + MAX_CHECKS


@pytest.mark.parametrize(
    ("script", "flags", "votes", "score"),
    [
        ("R?W?R", [], [1, 0, 1], 1),
        ("RWW", [], [1, 0, 0], 0),
        ("RR????????", [], [1, 1], 1),
        ("RW????????", [], [1, 0], None),
        ("RR", ["--option", "stop_early=true"], [1, 1], 1),
        ("R", ["--retries", 1], [1], 1),
        ("?W?", ["--max_attempts", 3], [0], None),
    ],
)
def test_votes(serve, mmae_score, script, flags, votes, score):
    judges = {"R": choosing(), "W": choosing("Wrong"), "?": lambda _: "Hard to say."}
    endpoint = serve(lambda request: judges[script[len(endpoint.requests) - 1]](request))
    finished = mmae_score(endpoint, [published_row("a", rubrics=[rubric()])], "a", *flags)
    [result] = finished.results
    assert (result["scores"], result["score"], result["attempts"]) == (votes, score, len(script))
    assert result["errors"] == ["invalid_choice:'HARD TO SAY.'"] * script.count("?")
    assert finished.status == (score is None)


def test_a_failing_judge_is_not_a_bad_model(serve, mmae_score):
    finished = mmae_score(serve(lambda _: failure(500)), [published_row(i) for i in "ab"], "ab")
    assert finished.status == 1
    assert list(finished.taxonomy["overall"].values()) == [2, None, None, None]
    assert "no verdict on 4 of 4 rubrics" in finished.out


def test_unusable_outputs_score_zero_and_inputs_are_the_benchmarks(serve, mmae_score, tmp_path):
    (tmp_path / "junk.wav").write_text("junk")
    own_input = turn("user", write_tone(tmp_path / "mine.wav", 500), text="Raise it.")
    outputs = {"a": write_tone(tmp_path / "a.wav", 900), "b": "junk.wav", "c": "absent.wav"}
    rows = [{"id": i, "messages": [own_input, turn("Assistant ", p)]} for i, p in outputs.items()]
    (tmp_path / "predictions.json").write_text(json.dumps(rows))
    endpoint = serve(choosing())
    finished = mmae_score(endpoint, [published_row(id_) for id_ in "abcd"], None)
    assert [sample["exact_match"] for sample in finished.samples] == [1, 0, 0, 0]
    assert finished.status == 1
    assert all(name in finished.out for name in ("junk.wav", "absent.wav", "3 items: b, c, d"))
    assert {pitch_hz(*clip) for request in endpoint.requests for clip in request.clips} == {
        200,
        900,
    }
    assert "audio_map" not in finished.results[-1]
    assert finished.results[-1]["errors"] == ["missing_prediction"]


def test_bad_usage_writes_nothing(serve, mmae_score, tmp_path):
    endpoint, rows = serve(choosing()), [published_row("a"), published_row("b")]
    assert mmae_score(endpoint, rows, None).status == 2
    assert mmae_score(endpoint, rows, "x").status == 2
    assert mmae_score(endpoint, rows, "ab", "--index", 2).status == 2
    assert not (tmp_path / "o").exists()
    finished = mmae_score(endpoint, rows, "ab", "--limit", 1, "--index", 1)
    assert {(row["sample_index"], row["sample_id"]) for row in finished.results} == {(1, "b")}


def test_slices_prompt_file_and_key(serve, mmae_score, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "secret")
    (prompt := tmp_path / "prompt.yaml").write_text("system: Listen.\npreamble: Choose.\n")
    beyond = rubric("Consistency", KEPT["question"] + " And <audio output[5s:6s]>?")
    endpoint = serve(choosing())
    flags = [
        "--option",
        f"prompt={prompt}",
        "--option",
        "cut_slices=true",
        "--api-key-env",
        "JUDGE_KEY",
    ]
    assert mmae_score(endpoint, [published_row("a", rubrics=[beyond])], "a", *flags).status == 0
    request = endpoint.requests[0]
    assert [len(samples) / rate_hz for samples, rate_hz in request.clips] == [1.5, 0.5]
    assert "<audio output[5.0s:6.0s]>: \n(nothing" in request.text
    assert request.body["messages"][0]["content"] == "Listen."
    assert request.parts[-1]["text"].startswith("Choose.\n\nQuestion:")
    assert request.headers["authorization"] == "Bearer secret"
    record = (tmp_path / "o" / "judge.json").read_text()
    assert hashlib.sha256(prompt.read_bytes()).hexdigest() in record
    assert "secret" not in record


@pytest.mark.slow
def test_a_submission_is_scored_by_subset_without_dilution(serve, tmp_path):
    def respond(request):
        return failure(400) if "unheard" in request.text else choosing()(request)

    rows = [
        published_row("a"),
        published_row("b", complexity="multi-hop"),
        published_row("c", rubrics=[rubric(), rubric(question="Is <audio output> unheard?")]),
    ]
    metadata, submission = write_published(tmp_path / "mmae", rows), tmp_path / "submission.jsonl"
    write_tone(metadata.parent / "wav/c/audio1.wav", 200, duration_s=11)
    write_tone(tmp_path / "audio/a.wav", 900)
    submission.write_text("".join(f'{{"id": "{i}", "audio_path": "audio/a.wav"}}\n' for i in "ac"))
    settings = earmark.ModelSettings(base_urls=[serve(respond).url])

    def score(name, predictions=submission, **options):
        judging = {"judge": "openai:j", "judge_settings": settings, "options": options}
        return earmark.score_predictions(metadata, predictions, tmp_path / name, **judging)

    whole = score("whole")
    assert not whole.is_complete
    assert [(m.value, m.n) for m in map(whole.scores.metric, ("ifr", "emr"))] == [
        (2 / 3, 3),
        (0.5, 2),
    ]
    assert whole.scores.metric("emr", complexity="multiple").value == 0
    assert len(whole.header.judging["prompt_sha256"]) == 64
    subset = score("subset", whole.path, complexity="single", max_duration_s=10)
    assert (subset.is_complete, subset.scores.metric("emr").value) == (True, 1)
    with pytest.raises(earmark.InputError, match="Did you mean 'single'"):
        score("typo", complexity="singel")
    with pytest.raises(earmark.InputError, match="no signal checks"):
        earmark.score_predictions(metadata, submission, tmp_path / "signal", judge="signal")


@pytest.mark.slow
def test_calibration_tells_a_true_judge_from_a_lenient_one(tmp_path, serve, cli):
    benchmark, _ = build(tmp_path, procedural={"items": 3, "duration_s": 6})
    rubrics = [rubric for item in benchmark.items for rubric in item.rubrics]

    def right_choice(request):
        asked = (r for r in rubrics if all(t in request.text for t in (r.question, *r.choices)))
        return re.escape(next(asked).right_choice)

    endpoint = serve(lambda request: choosing(right_choice(request))(request))

    def calibrate(name, *flags):
        finished = cli("calibrate", benchmark.root, "-o", tmp_path / name, "--judge", *flags)
        found = json.loads((tmp_path / name / "calibration.json").read_text())
        rates = {each["of"]: each["value"] for each in found["agreements"]}
        return finished.status, rates.get("should pass"), rates.get("should fail"), found["kappa"]

    assert calibrate("true", "signal") == (0, 1, 1, 1)
    assert calibrate("lenient", "openai:j", "--judge-base-url", endpoint.url) == (0, 1, 0, 0)
    blind = json.loads((tmp_path / "lenient" / "calibration.json").read_text())["without_audio"]
    assert (blind["value"], blind["rubrics"]) == (1, sum(len(i.rubrics) for i in benchmark.items))
    assert 1 / 3 <= blind["chance"] <= 1 / 2
    without = [each for each in endpoint.requests if "input_audio" not in str(each.body)]
    assert len(without) == 3 * blind["rubrics"]
    broken = serve(lambda _: failure(400))
    assert calibrate("broken", "openai:j", "--judge-base-url", broken.url) == (1, None, None, None)


@pytest.mark.slow
def test_a_real_server_takes_the_judges_audio(llama_audio_url, tmp_path):
    metadata = write_published(tmp_path / "mmae", [published_row("a", rubrics=[KEPT])])
    settings = earmark.ModelSettings(base_urls=[llama_audio_url], max_tokens=30)
    run = earmark.evaluate_model(
        metadata,
        "identity",
        tmp_path / "run",
        judge="openai:smol",
        judge_settings=settings,
        options={"attempts": 3},
    )
    [result] = read_jsonl(run.path / "results.jsonl")
    assert [bool(each["raw_response"]) for each in result["attempts_detail"]] == [True] * 3
    # This judge is deaf and seldom keeps to the form. What it leaves undecided must score nothing.
    assert run.is_complete == (result["score"] is not None) == bool(run.scores.metrics)


def test_votes_leave_their_folder_only_on_request(serve, mmae_score, tmp_path):
    first, moved = serve(choosing("Right")), serve(choosing("Wrong"))

    def requests(endpoint, *flags):
        before = len(endpoint.requests)
        assert mmae_score(endpoint, [published_row("a")], "a", *flags).status == 0
        return len(endpoint.requests) - before

    votes = requests(first)
    unchecked = (first, "--reuse", tmp_path / "o")
    assert [requests(*unchecked), requests(first, "--fresh"), requests(*unchecked)] == [0, votes, 0]
    first.respond = choosing("Wrong")
    assert "seems to have changed" in mmae_score(first, [published_row("a")], "a").err
    (tmp_path / "o").rename(tmp_path / "earlier")
    assert requests(first) == votes > 0
    assert requests(moved, "--reuse", tmp_path / "earlier") == 0


def test_a_run_stores_each_rubrics_verdict_and_a_comparison_names_the_failed(tmp_path):
    benchmark, _ = build(tmp_path, procedural={"items": 2, "duration_s": 6})
    runs = [
        earmark.evaluate_model(benchmark, editor, tmp_path / editor, judge="signal")
        for editor in ("target", "identity")
    ]
    right, unedited = ([r for line in run.replies() for r in line.rubrics] for run in runs)
    failed = [each for each in unedited if each.verdict == "failed"]
    assert "failed" not in {each.verdict for each in right}
    earmark.compare_runs(runs, outputs=[page := tmp_path / "both.html"])
    assert f"{failed[0].title}: failed. {failed[0].text[:20]}" in page.read_text()
    twice = earmark.evaluate_model(benchmark, "identity", tmp_path / "2", judge="signal", samples=2)
    assert twice.scores.metric("ifr").samples == (runs[1].scores.metric("ifr").value,) * 2
