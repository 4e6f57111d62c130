"""Every later version must open what commit 7424da0 stored, and keep its public names.

The files in the folder `7424da0` were written by that commit. Never write them again with a
later one. In `built`, the headers' paths were shortened to their last part, as a release does.
"""

import json
import lzma
import re
import shutil
from pathlib import Path

import pytest

import earmark
from earmark.api.demo import installed_demos
from tests.compatibility.public_names import public_names
from tests.compatibility.records import assert_same_scores, checks_in, read_lines, records_of

STORED = Path(__file__).parent / "7424da0"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "project", tmp_path / "project"))


def unrendered_folder(name):
    """Write `old.yaml`, and the folder `old` with the stored header and plan but no audio."""
    stored = json.loads(lzma.decompress((STORED / f"{name}.json.xz").read_bytes()))
    shutil.copy(STORED / "built" / f"{name}.yaml", "old.yaml")
    Path("old").mkdir()
    shutil.copy(STORED / "built" / f"{name}.json", "old/benchmark.json")
    Path("old/plan.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in stored["plan"]))
    for empty in ("items.jsonl", ".earmark-benchmark"):
        Path("old", empty).touch()
    return stored


def assert_rebuilds(name, judge=None):
    stored = unrendered_folder(name)
    earmark.build_benchmark("old.yaml", "old")
    runs = [Path("runs", model) for model in stored["scores"]]
    for run in runs:
        earmark.evaluate_model("old", run.name, run, judge=judge, embed_minutes=0)
    found = records_of(Path("old"), runs)
    assert found["plan"] == stored["plan"]
    assert found["items"] == stored["items"]
    for recipe, sums in stored["sums"].items():
        assert found["sums"][recipe] == pytest.approx(sums, rel=1e-4)
    assert found["scores"].keys() == stored["scores"].keys()
    for model, scores in stored["scores"].items():
        if model == "signal":  # this baseline has since learnt to measure distance
            assert found["scores"][model]["outcomes"]["correct"] >= scores["outcomes"]["correct"]
        else:
            assert_same_scores(found["scores"][model], scores)


def test_every_public_name_and_flag_is_kept():
    assert (
        set((STORED / "public-names.txt").read_text().splitlines()) - set(public_names()) == set()
    )


def test_the_benchmark_opens_with_the_same_digests():
    benchmark = earmark.open_benchmark("bench")
    stored = read_lines(Path("bench/items.jsonl"))
    assert [item.digest for item in benchmark.items] == [line["digest"] for line in stored]
    assert earmark.verify_benchmark("bench").is_equal


def test_a_rebuild_renders_the_same_clips_and_keeps_the_correction():
    stored = read_lines(Path("bench/items.jsonl"))
    shutil.rmtree("bench/audio")
    earmark.build_benchmark("manifest.yaml", "bench", jobs=1)
    assert read_lines(Path("bench/items.jsonl")) == stored
    assert stored[0]["question"] == "Where was this recorded?"


def test_the_verdict_log_gives_the_same_states():
    stored = json.loads(Path("review-status.json").read_text())
    found = earmark.review_status("bench").model_dump(mode="json")
    for name in ("states", "verdicts", "corrected_items", "is_met"):
        assert found[name] == stored[name]
    assert set(found["states"].values()) == {"approved", "rejected", "pending"}


def test_the_run_opens_and_resumes_with_its_stored_replies():
    stored = json.loads(Path("run/scores.json").read_text())
    assert len(earmark.open_run("run").replies()) == sum(stored["outcomes"].values())
    run = earmark.evaluate_model("bench", "python:stored_model:answer", "run", embed_minutes=0)
    assert Path("requests.log").read_text().count("\n") == checks_in(run) == 5
    Path("requests.log").unlink()
    assert "Left out 1 item that review rejected" in run.header.notes[0]

    # The release still scored that item. Without the verdicts, its stored reply counts again.
    Path("bench/review/verdicts.jsonl").unlink()
    earmark.evaluate_model("bench", "python:stored_model:answer", "run", reuse="run")
    assert not Path("requests.log").exists()
    assert_same_scores(json.loads(Path("run/scores.json").read_text()), stored)


def test_the_release_verifies_and_imports():
    assert earmark.verify_benchmark("release").is_equal
    imported = earmark.import_benchmark("release", "imported")
    diff = earmark.diff_benchmarks("release", imported)
    assert (diff.added, diff.removed, diff.changed, diff.unchanged) == ((), (), (), 5)


@pytest.mark.slow
def test_the_demo_runs(cli):
    finished = cli("demo", "-o", "demo")
    reports = [Path(path) for path in re.findall(r"\S+report\.html", finished.out)]
    assert finished.status == 0
    assert len(reports) == sum(len(demo.models) for demo in installed_demos().values())
    assert all(earmark.open_run(report.parent).is_complete for report in reports)


@pytest.mark.slow
@pytest.mark.parametrize("suite", ["audiomarathon", "mmae", "mmar", "starbench"])
def test_a_demo_folder_rebuilds_to_the_same_items_samples_and_scores(suite):
    demo = installed_demos()[suite]
    if demo.write_sources:
        demo.write_sources(Path.cwd())
    assert_rebuilds(f"demo-{suite}", demo.judge)


@pytest.mark.slow
def test_the_full_starbench_folder_rebuilds_to_the_same_items_samples_and_scores():
    assert_rebuilds("starbench")


@pytest.mark.slow
def test_a_folder_that_relied_on_the_former_defaults_keeps_its_items():
    stored = unrendered_folder("starbench")
    tasks = "{perception: {}, temporal: {}, spatial: {}}"
    Path("old.yaml").write_text(f"name: starbench\nbuilder: starbench\nseed: 7\ntasks: {tasks}")
    for limit in (1, 2):  # the second build reads the header that the first one wrote
        summary = earmark.build_benchmark("old.yaml", "old", limit=limit, jobs=1)
        assert read_lines(Path("old/plan.jsonl")) == stored["plan"]
        assert sum("`--replan` brings better ones" in note for note in summary.notes) == 2
