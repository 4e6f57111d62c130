"""Choosing items, one's own prompt, the reader, the cost, and faults in the items."""

import json
import shutil

import pytest

import earmark
from tests.support.cli import read_jsonl
from tests.support.question_tables import hear_pitch, tone_rows, write_csv


def test_a_limited_run_is_scored_again_as_such_and_can_be_completed(ask, tones, tmp_path):
    calls = []

    def answer(prompt):
        calls.append(prompt)
        return hear_pitch(prompt)

    run = ask(answer, limit=2, filters={"split": "test"})
    assert sorted(run.to_pandas()["answer"]) == ["High", "Low"]
    assert "This run covers only 2 of 8 items." in run.header.notes
    again = earmark.score_predictions(tones, run, tmp_path / "again", embed_minutes=0)
    assert (again.is_complete, again.scores.metric("accuracy").n) == (True, 2)
    checks = 2
    assert (ask(answer).scores.metric("accuracy").n, len(calls)) == (8, 8 + checks)


def test_a_prompt_file_changes_and_marks_the_run(ask, tmp_path):
    (tmp_path / "prompt.yaml").write_text(
        "system: Listen.\n"
        'template: |\n  Q: {question}\n  {audio}\n  {options}\n  Use {"answer": X}\n'
        "examples: {split: dev, count: 2}\n"
    )
    run = ask(prompt=tmp_path / "prompt.yaml", controls="no_audio")
    first, *_, without_audio = read_jsonl(run.path / "prompts.jsonl")
    texts = [part if isinstance(part, str) else "clip" for part in first["parts"]]
    asked = ["Q: Is the tone low or high?", "clip", 'A. Low\nB. High\nUse {"answer": X}']
    assert texts == [
        *("Example 1:", *asked, "Reply: A", "Example 2:", *asked, "Reply: B"),
        *("Now reply to this question in the same way:", *asked),
    ]
    assert sum(isinstance(part, dict) for part in without_audio["parts"]) == 2
    assert (first["system"], run.scores.metric("accuracy").n) == ("Listen.", 6)
    assert run.scores.metric("accuracy").value == 1
    report = run.report_path.read_text()
    assert "not comparable with the paper" in report
    assert "System: Listen." in report


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"prompt": "{question} {option}"}, "Did you mean 'options'"),
        ({"prompt": "{question}"}, "has no {options}"),
        ({"prompt": {"template": "{options}"}}, "has no {question}"),
        ({"prompt": {"examples": {"split": "dev"}}}, "has 2 answered items"),
        ({"prompt": {"examples": {"split": "dev"}}, "split": "dev"}, "cannot be scored too"),
        ({"filters": {"split": "tset"}}, "Did you mean 'test'"),
        ({"filters": {"split": "dev", "id": "q0"}}, "matches all the filters"),
        ({"limit": 0}, "at least 1"),
        ({"prices": {"input": 1}}, "output: this setting is required"),
    ],
)
def test_a_slip_stops_the_run_before_anything_is_written(ask, tmp_path, keywords, message):
    with pytest.raises(earmark.InputError, match=message):
        ask(**keywords)
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_a_reader_adds_a_score_and_tokens_have_a_cost(cli, serve, tones, tmp_path):
    model, reader = serve(lambda _: "Like a whistle."), serve(lambda _: "2")
    command = [
        *("eval", tones, "--model", "openai:m", "--base-url", model.url, "-o", tmp_path / "run"),
        *("--reader", "openai:r", "--reader-base-url", reader.url, "--embed-minutes", 0),
        *("--price", "input=1000", "--price", "output=10000"),
    ]
    assert cli(*command).status == 0
    assert "Tokens: 88 input and 24 output, for 8 replies. Cost at your prices: 0.3280" in (
        cli(*command, "--reuse", tmp_path / "run").out
    )
    assert (len(model.requests), len(reader.requests)) == (8, 1), "the second run asks nothing"
    run = earmark.open_run(tmp_path / "run")
    scores = [run.scores.metric("accuracy", scorer).value for scorer in ("strict", "reader")]
    assert (scores, run.header.reader, run.replies()[0].rule) == ([0, 0.5], "openai:r", "model")
    usage = json.loads((run.path / "scores.json").read_text())["usage"]
    assert usage["cost"] == pytest.approx(0.328)


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"question": ""}, "The question is empty in 1 item"),
        ({"audio": ""}, "only text for 1 of 8 items, such as 'q0'"),
        ({"answer": "Middle"}, "not among the options in 1 of 8 items, such as 'Middle' in 'q0'"),
    ],
)
def test_a_faulty_item_is_counted_in_a_note(ask, tmp_path, change, note):
    first, *others = tone_rows(tmp_path)
    run = ask(lambda _: "Low", write_csv(tmp_path / "t.csv", [first | change, *others]))
    assert note in " ".join(run.header.notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "same"}, "share an id"),
        ({"answer": "1"}, "first_index=0 or first_index=1"),
        ({"answer": "Middle"}, "not among the options in 8 of 8"),
    ],
)
def test_a_faulty_table_is_refused(ask, tmp_path, change, message):
    with pytest.raises(earmark.InputError, match=message):
        ask("first", write_csv(tmp_path / "t.csv", [row | change for row in tone_rows(tmp_path)]))


def test_a_trial_keeps_its_items_when_it_is_scored_again(ask, tones, tmp_path):
    run = ask("first", limit=3)
    grown = write_csv(tones, [row | {"split": "test"} for row in tone_rows(tmp_path, 40)])
    again = earmark.score_predictions(grown, run, tmp_path / "again", embed_minutes=0)
    assert [line.id for line in again.replies()] == [line.id for line in run.replies()]


@pytest.mark.parametrize(
    "change",
    [{}, {"audio": "copy.wav"}, {"question": "is the tone LOW or high"}, {"choices": "High|Low"}],
)
@pytest.mark.parametrize("has_audio", [True, False])
def test_a_scored_item_is_never_its_own_example(ask, tmp_path, change, has_audio):
    scored = tone_rows(tmp_path)[0]
    shutil.copy(tmp_path / scored["audio"], tmp_path / "copy.wav")
    rows = [scored, scored | change | {"id": "example", "split": "dev"}]
    table = write_csv(tmp_path / "t.csv", [r if has_audio else r | {"audio": ""} for r in rows])
    with pytest.raises(earmark.InputError, match="has 0 answered items"):
        ask("first", table, prompt={"examples": {"split": "dev", "count": 1}})
