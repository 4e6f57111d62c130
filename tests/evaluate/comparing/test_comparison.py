import json
from dataclasses import replace

import pytest

import earmark
from earmark.tables.rows import read_table


@pytest.fixture
def run_with(sounds, tmp_path):
    """A run that gets the first `right` items right."""

    def make(name, right, benchmark=sounds):
        rows = [
            {"id": item.id, "prediction": item.answer if index < right else "no idea"}
            for index, item in enumerate(benchmark.items)
        ]
        (tmp_path / f"{name}.json").write_text(json.dumps(rows))
        folder = tmp_path / f"run {name}"
        return earmark.score_predictions(
            benchmark, tmp_path / f"{name}.json", folder, embed_minutes=0
        )

    return make


def test_runs_share_a_rank_unless_the_difference_is_significant(run_with):
    comparison = earmark.compare_runs([run_with("c", 1), run_with("a", 12), run_with("b", 10)])
    assert [(each.name, each.rank) for each in comparison.standings] == [
        ("a.json", 1), ("b.json", 1), ("c.json", 3)
    ]  # fmt: skip
    assert [pair.adjusted_p_value for pair in comparison.pairs] == pytest.approx(
        [2 / 2**2, 3 * 2 / 2**11, 2 * 2 / 2**9]
    )
    assert (comparison.items, comparison.chance, comparison.notes) == (12, 0.5, ())


def test_different_items_are_compared_on_their_overlap(sounds, run_with, cli):
    changed = (sounds.items[0].replace(question="Reworded?"), *sounds.items[1:8])
    runs = run_with("all", 4), run_with("some", 4, replace(sounds, items=changed))
    assert [each.score.value for each in earmark.compare_runs(runs).standings] == [3 / 7, 3 / 7]
    assert "on the 7 items that all" in cli("compare", *(run.path for run in runs)).out


@pytest.mark.slow
def test_names_stay_text_in_every_form(run_with, tmp_path, cli):
    runs = run_with("=a|<b>", 12).path, run_with("b", 3).path
    files = [tmp_path / f"board.{suffix}" for suffix in ("md", "csv", "html")]
    assert cli("compare", *runs, *(word for file in files for word in ("-o", file))).status == 0
    markdown, sheet, page = (file.read_text(encoding="utf-8") for file in files)
    assert r"| =a\|\<b\>.json | 1 | 100.0 |" in markdown
    assert "\n'=a|<b>.json,1," in sheet
    assert "=a|&lt;b&gt;.json" in page
    assert read_table(files[1], ["run"]).rows[1]["value"] == "0.25"


def test_a_gap_on_three_items_stays_within_what_scores_can_differ_by(sounds, run_with):
    few = replace(sounds, items=sounds.items[:3])
    (pair,) = earmark.compare_runs([run_with("a", 3, few).path, run_with("b", 1, few).path]).pairs
    assert -1 <= pair.difference.low < 0 < pair.difference.value < pair.difference.high == 1


def test_what_cannot_be_compared_is_explained(sounds, run_with, tmp_path, cli):
    first, second = (replace(sounds, items=sounds.items[half::2]) for half in (0, 1))
    a, b = run_with("a", 1, first).path, run_with("b", 1, second).path
    for arguments, message in [
        ((a, b), "no unchanged item in common"),
        ((a, a), "at least two"),
        ((a, tmp_path), "is not a run"),
        ((a, b, "--metric", "reasoning"), "no 'reasoning' score"),
    ]:
        finished = cli("compare", *arguments)
        assert (finished.status, message in finished.err) == (2, True)
