"""A row is one model."""

import json

import pytest

import earmark
from tests.support.question_tables import tone_rows, write_csv


@pytest.fixture
def other(tmp_path):
    rows = [row | {"id": f"x{row['id']}"} for row in tone_rows(tmp_path)]
    return write_csv(tmp_path / "other.csv", rows)


def filled(runs):
    """For each row, which benchmarks it has."""
    return {name: list(map(bool, row)) for name, row in earmark.tabulate_runs(runs).rows.items()}


@pytest.mark.parametrize("setting", ["revision", "max_tokens"])
def test_two_versions_on_two_benchmarks_give_two_full_rows(ask, tones, other, setting):
    runs = [
        ask("first", table, f"{table.stem}-{number}", settings={setting: number})
        for table in (tones, other)
        for number in (1, 2)
    ]
    assert filled(runs) == {f"first ({setting}={n})": [True, True] for n in (1, 2)}
    assert len(filled([runs[0], runs[3]])) == (2 if setting == "revision" else 1)


def test_two_lambdas_are_two_models(ask, tones, other):
    def always(text):
        return lambda _: text

    low, high = always("Low"), always("High")
    runs = [ask(low, tones, "a"), ask(high, other, "b"), ask(low, other, "c")]
    assert list(filled(runs).values()) == [[True, True], [False, True]]


def test_two_files_of_one_name_share_a_row_only_by_name(tones, other, tmp_path):
    def scored(table, id_, **keywords):
        (folder := tmp_path / table.stem).mkdir(exist_ok=True)
        (folder / "predictions.json").write_text(json.dumps({id_: "Low"}))
        return earmark.score_predictions(
            table, folder / "predictions.json", folder / f"run-{id_}", embed_minutes=0, **keywords
        )

    assert list(filled([scored(tones, "q0"), scored(other, "xq0")])) == [
        "predictions.json (run-q0)",
        "predictions.json (run-xq0)",
    ]
    runs = [scored(tones, "q0", name="Mine"), scored(other, "xq0", name="Mine")]
    assert filled(runs) == {"Mine": [True, True]}
    assert len(filled([*runs, scored(tones, "q1", name="Mine")])) == 3


def test_only_different_seeds_join_a_row(ask, tones, tmp_path):
    seeds = [ask("random", name=f"seed-{seed}", settings={"seed": seed}) for seed in (1, 2, 3)]
    seeds[0] = earmark.score_predictions(tones, seeds[0], tmp_path / "rescored", name="Chance")
    values = [run.scores.metric("accuracy").value for run in seeds]
    assert len(set(values)) > 1
    comparison = earmark.compare_runs([*seeds, ask("first", name="a"), ask("first", name="b")])
    rows = {each.name: each.overall for each in comparison.standings}
    assert rows.keys() == {"Chance", "first (a)", "first (b)"}
    assert earmark.compare_runs(seeds, outputs=[tmp_path / "one-row.tex"]).pairs == ()
    (tabulated,) = earmark.tabulate_runs(seeds).rows["Chance"]
    for metric in (rows["Chance"], tabulated):
        assert (metric.value, metric.n) == (pytest.approx(sum(values) / 3), 8)
        assert metric.samples == tuple(values)
