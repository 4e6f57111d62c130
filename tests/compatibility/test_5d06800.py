"""Every later version must open what commit 5d06800 stored, and keep its public names.

The files in the folder `5d06800` were written by that commit. Never write them again with a
later one. `observed.json` has what that commit read from them.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

import earmark
from earmark.api.opening import open_counted
from tests.compatibility.public_names import public_names
from tests.compatibility.records import assert_same_scores, checks_in

STORED = Path(__file__).parent / "5d06800"
OBSERVED = json.loads((STORED / "observed.json").read_text())
MODEL, JUDGE = "python:stored_models:answer", "python:stored_models:judge"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "project", tmp_path / "project"))
    monkeypatch.syspath_prepend(tmp_path / "project")
    yield
    sys.modules.pop("stored_models", None)  # each test has its own copy of that file


def digests(benchmark):
    return {item.id: item.digest for item in open_counted(benchmark)}


#: Members that its manual never named, and that were renamed or moved. The changelog lists them.
RENAMED = (
    "Benchmark.parts",
    "Benchmark.part_of",
    "Header.part_headers",
    "Task.CHECKS_ITS_PINS",
    "Model.former_identity",
    "BlockingModel.former_identity",
    "Runner.also_accept",
    "Result.judged",
    "Result(judged",
)


def test_every_public_name_and_flag_is_kept():
    stored = set((STORED / "public-names.txt").read_text().splitlines())
    lost = stored - set(public_names())
    members = {name.removeprefix("earmark.").removeprefix("plugin.") for name in lost}
    assert {member for member in members if not member.startswith(RENAMED)} == set()


@pytest.mark.parametrize("name", OBSERVED)
def test_it_opens_with_the_same_items_and_review_states(name):
    assert digests(name) == OBSERVED[name]["digests"]
    assert earmark.review_status(name).states == OBSERVED[name]["states"]
    assert earmark.verify_benchmark(name).is_equal


def test_a_rebuild_keeps_every_decision():
    shutil.rmtree("city/audio")
    earmark.build_benchmark("city.yaml", "city", jobs=1)
    assert digests("city") == OBSERVED["city"]["digests"]


@pytest.mark.parametrize("release", ["v1.0", "v1.1"])
def test_a_release_is_continued(release):
    earmark.build_benchmark("city.yaml", "theirs", from_release=release, jobs=1)
    assert digests("theirs") == OBSERVED[release]["digests"]


@pytest.mark.parametrize(("name", "judge"), [("quiz", JUDGE), ("both", None), ("noisy", None)])
def test_a_run_resumes_with_its_stored_replies(name, judge):
    scores = Path(f"{name}-run/scores.json")
    stored = json.loads(scores.read_text())
    assert len(earmark.open_run(scores.parent).replies()) == sum(stored["outcomes"].values())
    replies = [line.reply for line in earmark.open_run(scores.parent).replies()]
    run = earmark.evaluate_model(name, MODEL, scores.parent, judge=judge, embed_minutes=0)
    assert [line.reply for line in run.replies()] == replies  # with their timings
    assert Path("requests.log").read_text().count("asked") == checks_in(run)
    found = json.loads(scores.read_text())
    for each in (found, stored) if name == "noisy" else ():  # Its other scores mixed in variants.
        each["metrics"] = [metric for metric in each["metrics"] if "snr_db" in metric["slice"]]
    assert_same_scores(found, stored)


def test_replies_that_were_set_aside_come_back_after_a_check():
    code = Path("stored_models.py")
    code.write_text(code.read_text().replace("a bell", "a cat"))
    run = earmark.evaluate_model("quiz", MODEL, "quiz-run", embed_minutes=0)
    assert set(run.to_pandas()["reply"]) == {"a cat"}
    assert Path("requests.log").read_text().count("asked") == checks_in(run)
    shutil.rmtree("quiz-run/set-aside")
    earlier = [earmark.open_run(f"quiz-run/set-aside/{number}") for number in (1, 2)]
    assert [set(each.to_pandas()["reply"]) for each in earlier] == [{"a cat"}, {"a bell"}]


def test_a_score_that_mixed_in_the_variants_reaches_no_table():
    with pytest.raises(earmark.InputError, match="mix the originals with their variants"):
        earmark.tabulate_runs(["noisy-run"])
    again = earmark.score_predictions("noisy", "noisy-run", "again", embed_minutes=0)
    standings = earmark.compare_runs(["noisy-run", again]).standings
    assert [each.overall.n for each in standings] == [len(OBSERVED["city"]["digests"])] * 2
    assert len(earmark.tabulate_runs(["quiz-run", "both-run"]).rows) == 1
