import json

import pytest

import earmark
from tests.support.cli import read_jsonl
from tests.support.releases import all_bytes, released
from tests.support.starbench import build_star


def test_nothing_that_tells_a_withheld_key_is_released(bench, tmp_path, cli):
    out = released(bench, tmp_path / "out", withhold=["test"])
    everything = all_bytes(out)
    hidden = bench.only_split("test").items
    for item in hidden:
        clip = item.audio[0]
        for telling in (item.id, item.group, item.digest, clip.recipe_sha256, *clip.sources):
            assert telling.encode() not in everything
    assert b'"seed"' not in everything
    rows = [row for row in read_jsonl(out / "items.jsonl") if row["split"] == "test"]
    assert [row["id"] for row in rows] == sorted(row["id"] for row in rows)
    assert len(rows) == len(hidden)
    assert not any({"answer", "timeline", "details"} & row.keys() or row["tags"] for row in rows)
    assert earmark.open_benchmark(out).only_split("dev").items == bench.only_split("dev").items
    assert cli("diff", bench.root, out).out.startswith("0 added, 0 removed, 0 changed")


@pytest.mark.slow
def test_withheld_items_are_asked_but_scored_only_by_the_maintainer(bench, tmp_path, cli):
    out = released(bench, tmp_path / "out", withhold=["test"])
    hidden = len(bench.only_split("test").items)
    finished = cli("eval", out, "--model", "first", "-o", tmp_path / "run")
    assert finished.status == 0
    assert f"Not scored, because the answer is withheld or missing: {hidden} items" in finished.out
    scores = earmark.open_run(tmp_path / "run").scores
    assert scores.metric("accuracy").n == len(bench.items) - hidden
    assert scores.outcomes["answered"] == hidden
    alone = cli("eval", out, "--model", "first", "--split", "test", "-o", tmp_path / "alone")
    assert (alone.status, "percent" in alone.out) == (0, False)
    assert json.loads((tmp_path / "alone/scores.json").read_text())["metrics"] == []
    whole = earmark.score_predictions(bench, tmp_path / "run", tmp_path / "scored")
    assert whole.scores == earmark.evaluate_model(bench, "first", tmp_path / "direct").scores


@pytest.mark.slow
def test_a_withheld_temporal_item_is_asked_in_the_one_order_that_needs_no_key(tmp_path):
    bench = build_star(tmp_path, temporal={"simulated": 3})
    out = released(bench, tmp_path / "out", withhold=["test"])
    run = earmark.evaluate_model(out, "signal", tmp_path / "run")
    assert run.scores.outcomes["answered"] == 3
    once = {"options": {"rotation": "none"}}
    scored = earmark.score_predictions(bench, run.path, tmp_path / "scored", **once)
    direct = earmark.evaluate_model(bench, "signal", tmp_path / "direct", **once)
    assert scored.scores == direct.scores
