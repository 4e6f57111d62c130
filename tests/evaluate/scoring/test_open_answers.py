import json

import pytest

import earmark
from earmark.evaluate.scoring.open_answers import answer_scores
from tests.support import mmar
from tests.support.corpora import build
from tests.support.question_tables import hear_pitch
from tests.support.releases import released


@pytest.mark.parametrize(
    ("reply", "answers", "exact", "f1"),
    [
        ("Yes.", ["yes"], 1, 1),
        ("Yes, he is.", ["yes"], 0, 0.5),
        ("No", ["yes"], 0, 0),
        ("", ["yes"], 0, 0),
        ("**Answer:** The puppy", ["a dog", "puppy"], 1, 1),
        ("Well. <answer>three</answer>", ["3"], 1, 1),
        ("3.5", ["35"], 0, 0),
        ("5", ["-5"], 0, 0),
        ("C", ["C#"], 0, 2 / 3),
        ("minor", ["A minor"], 0, 2 / 3),
        ("a", ["A"], 1, 1),
        ("\\boxed{dog}", ["dog"], 1, 1),
        ("\\boxed{\\frac{3}{4}}", ["0.75"], 1, 1),
        ("The number is 2.50.", ["2.5"], 1, 1),
        ("> 5", ["5"], 0, 2 / 3),
        ("No answer is given", ["no answer is given"], 1, 1),
        ("hmm", ["Hmm."], 1, 1),
        ("小狗", ["狗"], 0, 2 / 3),
    ],
)
def test_exact_match_and_token_f1(reply, answers, exact, f1):
    assert answer_scores(reply, answers) == {"exact_match": exact, "token_f1": pytest.approx(f1)}


def overall(run):
    return {metric.name: metric.value for metric in run.scores.overall if metric.scorer == "strict"}


def test_options_can_be_left_out_and_a_judge_sees_only_what_does_not_match(ask, tones, tmp_path):
    judged = []

    def answer(prompt):
        assert (prompt.choices, "High" in prompt.text) == ((), False)
        return "Low." if hear_pitch(prompt) == "Low" else "Very high"

    def judge(prompt):
        judged.append(prompt.text)
        return "Correct."

    run = ask(answer, options={"answers": "open"}, judge=judge)
    assert overall(run) == pytest.approx({"exact_match": 0.5, "token_f1": 5 / 6, "judged": 1})
    assert (run.scores.outcomes["answered"], len(judged)) == (8, 1)
    again = earmark.score_predictions(tones, run, tmp_path / "again", embed_minutes=0)
    assert overall(again)["exact_match"] == 0.5


@pytest.mark.parametrize(
    ("verdict", "judged"),
    [
        ("Correct. Both name a dog.", 1),
        ("Both name a dog.\n**Verdict:** correct", 1),
        ("Wrong, the correct one is a cat.", 0),
        ("Correct answers name a cat.", None),
        ("Correct. No wait. Wrong.", None),
    ],
)
def test_a_verdict_may_come_with_reasons(ask, verdict, judged):
    run = ask(lambda _: "A hound", options={"answers": "open"}, judge=lambda _: verdict)
    assert (run.is_complete, overall(run)["judged"]) == (judged is not None, judged or 0)


def test_an_unusable_verdict_leaves_the_run_incomplete(ask):
    run = ask(lambda _: "Hard to say", options={"answers": "open"}, judge=lambda _: "Perhaps")
    assert (run.is_complete, overall(run)["judged"]) == (False, 0)


def test_the_mmar_sheet_builds_open_items_that_survive_a_release(ask, tmp_path):
    opened = mmar.sheet_row("b", choices="", kind="open", other_answers="Upwards|It rises")
    benchmark = build(mmar.write_project(tmp_path, [mmar.sheet_row(), opened]))
    assert [item.kind for item in benchmark] == ["choice", "open"]
    assert benchmark[1].answers == ("Up", "Upwards", "It rises")
    assert json.loads((benchmark.root / "benchmark.json").read_text())["format_version"] == 4
    assert "answer_kind" not in benchmark[0].model_dump()
    released(benchmark, tmp_path / "release")
    assert json.loads((tmp_path / "release/release.json").read_text())["format_version"] == 4
    assert earmark.verify_benchmark(tmp_path / "release").is_equal
    run = ask(lambda prompt: "Up" if prompt.choices else "it rises", tmp_path / "release")
    assert overall(run) == {"accuracy": 1, "exact_match": 1, "token_f1": 1}
