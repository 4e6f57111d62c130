import pytest

import earmark
from earmark.tables.rows import read_table
from tests.support.cli import read_jsonl
from tests.support.corpora import build, label_manifest


@pytest.fixture
def runs(tmp_path):
    benchmark = build(label_manifest(tmp_path, files=20))
    return [earmark.evaluate_model(benchmark, m, tmp_path / m) for m in ("first", "random")]


@pytest.mark.parametrize("name", ["first/report.html", "first/replies.csv", "README.md"])
def test_a_file_that_is_no_comparison_is_kept(runs, tmp_path, name):
    (tmp_path / "README.md").write_text("# Our results\n")
    before = (tmp_path / name).read_bytes()
    with pytest.raises(earmark.InputError, match="not overwritten"):
        earmark.compare_runs(runs, outputs=[tmp_path / "new.csv", tmp_path / name])
    assert ((tmp_path / name).read_bytes(), (tmp_path / "new.csv").exists()) == (before, False)


def test_a_comparison_replaces_an_earlier_one_and_lists_its_items(runs, tmp_path):
    outputs = [tmp_path / f"both.{suffix}" for suffix in ("md", "csv", "xlsx", "html")]
    earmark.compare_runs(runs, outputs=outputs)
    earmark.compare_runs(runs, outputs=outputs)
    first, second = (read_jsonl(tmp_path / m / "replies.jsonl") for m in ("first", "random"))
    expected = {a["id"] for a, b in zip(first, second, strict=True) if a["score"] + b["score"] < 2}
    assert {row["id"] for row in read_table(tmp_path / "both-items.csv", ["id"]).rows} == expected
