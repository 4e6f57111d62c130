import pytest

import earmark
from tests.support.question_tables import hear_pitch, tone_rows, write_csv


@pytest.fixture
def runs(ask, tmp_path):
    other = write_csv(
        tmp_path / "other.csv", [r | {"id": f"x{r['id']}"} for r in tone_rows(tmp_path)]
    )
    return [ask(hear_pitch, name="a"), ask("first", name="b"), ask("first", other, name="c")]


def test_runs_on_several_benchmarks_give_a_table(runs, cli, tmp_path):
    outputs = [tmp_path / f"table.{suffix}" for suffix in ("tex", "md", "csv", "xlsx", "html")]
    command = ["compare", *(run.path for run in runs), *(w for o in outputs for w in ("-o", o))]
    assert (cli(*command).status, cli(*command).status) == (0, 0), "it replaces its own files"
    lines = outputs[0].read_text().splitlines()
    assert r"python:tests.support.question\_tables:hear\_pitch & \textbf{100.0} & -- \\" in lines
    assert r"first & 50.0 & \textbf{50.0} \\" in lines
    assert earmark.tabulate_runs(runs).to_pandas().loc["first"].tolist() == [0.5, 0.5]


def test_a_paper_that_holds_the_table_is_not_overwritten(runs, tmp_path):
    earmark.compare_runs(runs[:2], outputs=[paper := tmp_path / "paper.tex"])
    assert r"first & " in paper.read_text()
    paper.write_text(text := paper.read_text() + "Our results.\n")
    with pytest.raises(earmark.InputError, match="is not a comparison"):
        earmark.compare_runs(runs[:2], outputs=[paper])
    assert paper.read_text() == text
