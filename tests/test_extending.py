"""The example packages, installed and run as their pages say."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import earmark
from earmark.testing import assert_builder_contract
from tests.support.corpora import build, write_manifest
from tests.support.listeners import beeps_and_hisses
from tests.support.plugins import install_example
from tests.support.releases import rewritten

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/earmark-repeats"
CONTRACT = "from earmark.testing import *; assert_builder_contract('repeats.yaml', 'scratch')"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install_example(EXAMPLE.name, tmp_path_factory.mktemp("site-packages"))


@pytest.fixture
def python(installed, tmp_path):
    """Runs Python in a folder that has the takes, the manifest and its own copy of the package."""
    shutil.copytree(installed, tmp_path / "packages")
    shutil.copy(EXAMPLE / "try_it.py", tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "packages")}

    def run(*arguments, status=0):
        ended = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        assert ended.returncode == status, ended.stderr.decode()
        return (ended.stdout or ended.stderr).decode()

    run("try_it.py")
    run("-m", "earmark", "init", "repeats")
    return run


def test_the_page_shows_the_package_as_it_is():
    assert (EXAMPLE / "earmark_repeats.py").read_text() in (
        ROOT / "docs/maintainer/extending.md"
    ).read_text()
    record = ROOT / "examples/earmark-tempo/earmark_tempo/__init__.py"
    assert record.read_text() in (ROOT / "docs/maintainer/suites.md").read_text()


@pytest.mark.slow
def test_the_tutorial(python, follow, tmp_path, find_plugins_in):
    (tmp_path / "repeats.yaml").unlink()
    find_plugins_in(tmp_path / "packages")
    follow("docs/maintainer/extending.md")
    accuracy = earmark.open_run(tmp_path / "run").scores.metric("accuracy")
    assert (accuracy.value, accuracy.n, accuracy.chance) == (1, 12, 0.25)
    rewritten(tmp_path / "bench", lambda items: [items[0].replace(question="Count."), *items[1:]])
    report = python("-m", "earmark", "qa", "bench", "--only", "question_mark", "--json")
    assert [finding["check"] for finding in json.loads(report)["findings"]] == ["question_mark"]
    python("-c", CONTRACT)
    assert "| Synthetic takes | CC0 |" in (tmp_path / "scratch/release/README.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sound", "faulty", "breach"),
    [
        ("context.random(piece.key)", "context.random(hash(piece.key))", "deterministic: "),
        ("item_id(context.task, piece.key)", "item_id(context.task, label)", "repeats ids"),
    ],
)
def test_the_contract_catches_a_faulty_builder(python, tmp_path, sound, faulty, breach):
    module = tmp_path / "packages/earmark_repeats.py"
    module.write_text(module.read_text().replace(sound, faulty))
    assert breach in python("-c", CONTRACT, status=1)


@pytest.mark.slow
def test_the_example_suite(tempo_suite, follow, tmp_path):
    follow("docs/maintainer/suites.md")
    scores = earmark.open_run("runs/half-time").scores
    assert scores.metric("accuracy").value == 0.5
    assert scores.metric("octave_accuracy").value == 1
    assert "half or twice that tempo" in Path("runs/half-time/report.html").read_text()
    assert [stage.name for stage in earmark.review_status("bench").stages] == ["tapping"]
    assert earmark.evaluate_model("bench", "signal", "signal").scores.metric("accuracy").value == 1
    exported = earmark.score_predictions("published", "runs/half-time", "again")
    assert exported.scores.metric("octave_accuracy").n == 12

    def with_a_wrong_answer(items):
        wrong = next(choice for choice in items[0].choices if choice != items[0].answer)
        return [items[0].replace(answer=wrong), *items[1:]]

    rewritten(tmp_path / "bench", with_a_wrong_answer)
    assert [finding.check for finding in earmark.check_benchmark("bench").errors] == [
        "signal-witness"
    ]
    assert_builder_contract("tempo.yaml", tmp_path / "scratch", layout="tempo")


@pytest.mark.slow
def test_a_suites_check_runs_on_its_own_benchmarks_only(tempo_suite, tmp_path):
    manifest = write_manifest(tmp_path, {"clicks": {"duration_s": 3}}, builder="tempo")
    report = earmark.check_benchmark(build(manifest), only=["too-few-beats"])
    assert len(report.findings) == 3  # the takes at 60 bpm
    other = earmark.check_benchmark(beeps_and_hisses(tmp_path / "other"), only=["too-few-beats"])
    assert [check.name for check in other.checks if check.ran] == []


@pytest.mark.slow
def test_a_stored_plan_finds_the_suites_audio_step(tempo_suite, tmp_path):
    benchmark = build(write_manifest(tmp_path, {"clicks": {"takes": 1}}, builder="tempo"))
    reading = (
        "import pathlib, sys; "
        "from earmark.benchmark.stored.folder import BenchmarkFolder as Folder; "
        "print(Folder(pathlib.Path(sys.argv[1])).read_plan()[0].audio[0].recipe.step)"
    )
    printed = subprocess.check_output([sys.executable, "-c", reading, benchmark.root], text=True)
    assert printed == "click-track/1\n"
