"""A rubric's verdict was once the end of a heading. Only runs of that time are read so."""

import json

import pytest

import earmark
from tests.support.cli import read_jsonl
from tests.support.question_tables import tone_rows, write_csv

REMARKS = {"r1, Consistency: failed": "Is the dog gone?", "Ratings": "50%"}


def stored_line(folder, format_version):
    table = write_csv(folder / "tones.csv", tone_rows(folder))
    run = earmark.evaluate_model(table, "first", folder / "run", embed_minutes=0).path
    header = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(
        json.dumps(header | {"format_version": format_version, "judge": "signal"})
    )
    (run / "replies.jsonl").write_text(
        json.dumps(read_jsonl(run / "replies.jsonl")[0] | {"remarks": REMARKS})
    )
    return earmark.open_run(run).replies()[0]


@pytest.mark.parametrize("format_version", [1, 2])
def test_verdicts_in_headings_become_rubrics(tmp_path, format_version):
    line = stored_line(tmp_path, format_version)
    assert line.remarks == {"Ratings": "50%"}
    assert [rubric.model_dump() for rubric in line.rubrics] == [
        {"title": "r1, Consistency", "verdict": "failed", "text": "Is the dog gone?"}
    ]


def test_todays_headings_are_only_text(tmp_path):
    line = stored_line(tmp_path, 3)
    assert (line.remarks, line.rubrics) == (REMARKS, None)
