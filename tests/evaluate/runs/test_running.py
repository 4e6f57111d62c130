import json

import numpy as np
import pytest
import soundfile

import earmark
from tests.support.cli import read_jsonl
from tests.support.corpora import build, label_manifest


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    return build(label_manifest(folder, files=20, splits={"dev": 0.25, "test": 0.75}))


@pytest.fixture
def run_folder(tmp_path):
    return tmp_path / "run"


def write_predictions(folder, rows):
    path = folder / "predictions.csv"
    path.write_text("".join(f"{id_},{text}\n" for id_, text in [("ID", "Prediction"), *rows]))
    return path


@pytest.mark.slow
def test_scores_file_follows_the_contract(benchmark, run_folder, cli):
    finished = cli("eval", benchmark.root, "--model", "first", "-o", run_folder)
    scores = json.loads((run_folder / "scores.json").read_text())
    count, right = len(benchmark.items), sum(i.choices[0] == i.answer for i in benchmark.items)
    overall = scores["metrics"][0]
    assert finished.status == 0
    assert (overall["name"], overall["scorer"], overall["slice"]) == ("accuracy", "strict", {})
    assert overall["low"] < overall["value"] == right / count < overall["high"]
    assert (overall["n"], overall["chance"]) == (count, 0.25)
    unanswered = dict.fromkeys(["unparsed", "cut_short", "failed", "missing"], 0)
    assert scores["outcomes"] == {"correct": right, "wrong": count - right, **unanswered}
    assert {"scene": "park"} in [metric["slice"] for metric in scores["metrics"]]
    assert str(run_folder / "report.html") in finished.out


@pytest.mark.slow
def test_baselines(benchmark, tmp_path):
    def picks(model, name, seed=0):
        settings = earmark.ModelSettings(seed=seed)
        run = earmark.evaluate_model(
            benchmark, model, tmp_path / name, settings=settings, embed_minutes=0
        )
        return [line.parsed for line in run.replies()]

    assert set(picks("longest", "a")) == {"metro"}
    assert picks("random", "b") == picks("random", "c") != picks("random", "d", seed=1)


@pytest.mark.slow
def test_a_python_model_hears_the_clip_and_sees_nothing_telling(benchmark, tmp_path, monkeypatch):
    (tmp_path / "my_listener.py").write_text(
        "prompts = []\ndef answer(prompt):\n    prompts.append(prompt)\n    return 'A'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    earmark.evaluate_model(benchmark, "python:my_listener:answer", tmp_path / "run")
    from my_listener import prompts

    for item, prompt in zip(benchmark.items, prompts, strict=True):
        expected = soundfile.read(benchmark.audio_path(item.audio[0]), always_2d=True)[0]
        np.testing.assert_array_equal(prompt.audio[0].read()[0], expected)
        assert prompt.choices == item.choices
        assert item.id not in repr(prompt)
        assert all(prompt.text.count(choice) == 1 for choice in item.choices)


def test_split_selects_items_and_a_wrong_one_is_corrected(benchmark, run_folder, cli):
    command = ("eval", benchmark.root, "--model", "first", "-o", run_folder, "--split")
    assert "Did you mean 'dev'?" in cli(*command, "devel").err
    assert cli(*command, "dev").status == 0
    asked = [line["id"] for line in read_jsonl(run_folder / "replies.jsonl")]
    assert asked == [item.id for item in benchmark.items if item.split == "dev"] != []


@pytest.mark.slow
def test_score_tells_outcomes_apart_and_keeps_all_in_the_denominator(benchmark, tmp_path, cli):
    right, wrong, vague, *rest = benchmark.items
    rows = [
        (right.id, f"The answer is {right.answer}."),
        (wrong.id, next(choice for choice in wrong.choices if choice != wrong.answer)),
        (vague.id, "hard to say"),
        ("stranger", "A"),
    ]
    finished = cli(
        "score", benchmark.root, write_predictions(tmp_path, rows), "-o", tmp_path / "run"
    )
    scores = earmark.open_run(tmp_path / "run").scores
    counted = {outcome: count for outcome, count in scores.outcomes.items() if count}
    assert counted == {"correct": 1, "wrong": 1, "unparsed": 1, "missing": len(rest)}
    assert scores.metric("accuracy").value == 1 / len(benchmark.items)
    assert finished.status == 1
    assert "'stranger'" in finished.out


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("x", "A"), ("x", "B")], "row 3: 'x' has another prediction in row 2"),
        ([("x", "A")], "ids like"),
    ],
)
def test_unusable_predictions_are_refused(benchmark, tmp_path, cli, rows, message):
    finished = cli(
        "score", benchmark.root, write_predictions(tmp_path, rows), "-o", tmp_path / "run"
    )
    assert finished.status == 2
    assert message in finished.err
    assert not (tmp_path / "run").exists()


def test_saved_replies_score_the_same_again(benchmark, run_folder, tmp_path):
    first = earmark.evaluate_model(benchmark, "random", run_folder, embed_minutes=0)
    copy = tmp_path / "copy.jsonl"
    copy.write_bytes((run_folder / "replies.jsonl").read_bytes())
    for number, source in enumerate((run_folder, run_folder / "replies.jsonl", copy)):
        again = earmark.score_predictions(
            benchmark, source, tmp_path / str(number), embed_minutes=0
        )
        assert again.scores == first.scores


@pytest.mark.slow
def test_a_run_never_overwrites_another_or_a_benchmark(benchmark, run_folder, cli):
    cli("eval", benchmark.root, "--model", "first", "-o", run_folder)
    before = (run_folder / "replies.jsonl").read_bytes()
    for folder in (run_folder, benchmark.root):
        assert cli("eval", benchmark.root, "--model", "random", "-o", folder).status == 2
    assert (run_folder / "replies.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("randon", "Did you mean 'random'?"),
        ("openai", "Write it as openai:NAME"),
        ("openai:gpt", "OPENAI_API_KEY"),
        ("python:nowhere:f", "No module named 'nowhere'"),
    ],
)
def test_a_wrong_model_spec_is_explained(benchmark, run_folder, cli, spec, message):
    finished = cli("eval", benchmark.root, "--model", spec, "-o", run_folder)
    assert (finished.status, run_folder.exists()) == (2, False)
    assert message in finished.err
