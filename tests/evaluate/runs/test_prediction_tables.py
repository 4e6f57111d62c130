import json

import pandas as pd
import pytest

import earmark
from tests.support.question_tables import write_csv


@pytest.fixture
def score(tones, tmp_path):
    def run(path, **options):
        return earmark.score_predictions(
            tones, path, tmp_path / "run", options=options, embed_minutes=0
        )

    return run


def test_a_json_object_and_parquet_are_read(score, tmp_path, tones):
    (path := tmp_path / "p.json").write_text(json.dumps({"q0": "Low", "q1": "B"}))
    assert score(path).scores.outcomes["correct"] == 2
    pd.DataFrame({"uid": ["q0"], "output": ["Low"]}).to_parquet(path := tmp_path / "p.parquet")
    run = earmark.score_predictions(tones, path, tmp_path / "other", embed_minutes=0)
    assert run.scores.outcomes["correct"] == 1


def test_two_candidates_are_refused_until_one_is_named(score, tmp_path):
    path = write_csv(tmp_path / "p.csv", [{"id": 0, "output": "Low", "response": "High"}])
    with pytest.raises(earmark.InputError, match=r"'response' and 'output'.*--option prediction="):
        score(path)
    run = score(path, prediction="output", prediction_id="q{id}")
    assert run.scores.outcomes["correct"] == 1
    assert "the replies from 'output'" in " ".join(run.header.notes)


def test_a_row_for_another_question_counts_as_missing(score, tmp_path):
    same = {"question": "Is the tone  low or high?", "choices": "Low|High", "prediction": "A"}
    rows = [
        same | {"id": "q0"},
        same | {"id": "q2", "choices": "High|Low"},
        same | {"id": "q4", "question": "Is it loud?"},
    ]
    run = score(path := write_csv(tmp_path / "p.csv", rows))
    assert run.scores.outcomes["correct"] == 1
    assert "In 2 predictions, such as 'q2'" in " ".join(run.header.notes)
    assert score(path, changed_questions="score").scores.outcomes["correct"] == 3


def test_an_id_that_a_json_object_repeats_is_refused(score, tmp_path):
    (path := tmp_path / "p.json").write_text('{"q0": "Low", "q0": "High"}')
    with pytest.raises(earmark.InputError, match="two different entries for 'q0'"):
        score(path)
