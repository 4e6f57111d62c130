"""Decisions that 5d06800 logged are in force as before, and from now on follow their content."""

import json
import shutil
from pathlib import Path

import pytest

import earmark
from earmark.api.opening import open_counted
from tests.support.releases import all_bytes, released

STORED = Path(__file__).parents[1] / "compatibility" / "5d06800"
OBSERVED = json.loads((STORED / "observed.json").read_text())


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "project", tmp_path / "project"))


def states(benchmark):
    listed = earmark.list_corrections(benchmark)
    return {each.id: each.state for each in listed if each.change != "rejection"}


def described(benchmark):
    return sorted((item.question, item.answer) for item in open_counted(benchmark))


def replace_in(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@pytest.mark.parametrize("name", ["city", "quiz", "both", "noisy", "v1.1"])
def test_each_correction_has_its_state_and_reading_writes_nothing(name):
    before = all_bytes(Path(name))
    expected = OBSERVED[name]["corrections"]
    if name == "v1.1":  # it does not hold the item that this one dropped
        expected = expected | {"7ab8d8071b": "no item"}
    assert states(name) == expected
    assert all_bytes(Path(name)) == before


def test_the_first_build_may_already_meet_renamed_files_and_a_new_question():
    before = [answer for _, answer in described("city")]
    for name in ("bus/1", "park/1"):  # the dropped and the rejected item
        Path(f"scenes/{name}.wav").rename(f"scenes/{name}-new.wav")
    assert earmark.build_benchmark("city.yaml", "city", jobs=1).is_complete
    assert [answer for _, answer in described("city")] == before
    replace_in("city.yaml", "rate_hz: 8000", "rate_hz: 8000, question: Where")
    assert len(earmark.build_benchmark("city.yaml", "city", jobs=1).held) == 2
    earmark.confirm_correction("city", "all")
    assert sorted(answer for _, answer in described("city")) == sorted(before)
    assert json.loads(Path("city/benchmark.json").read_text())["format_version"] == 4


def test_a_drop_follows_its_row_and_a_lapsed_correction_never_revives():
    before = described("quiz")
    replace_in("quiz.csv", "answer\n", "answer\nclips/0.wav,What howls?,a dog\n")
    earmark.import_benchmark("quiz.csv", "quiz")
    assert described("quiz") == sorted([*before, ("What howls?", "a dog")])
    replace_in("quiz.csv", "a fan", "a fridge")
    assert ("What hums?", "a fridge") in described(earmark.import_benchmark("quiz.csv", "quiz"))


def test_lines_that_git_brings_back_change_nothing():
    log, before = Path("city/review/corrections.jsonl"), described("city")
    old_lines = log.read_text()
    earmark.build_benchmark("city.yaml", "city", jobs=1)
    log.write_text(log.read_text() + old_lines)
    assert (described("city"), states("city")) == (before, OBSERVED["city"]["corrections"])


def test_a_new_release_of_an_earlier_one_holds_no_dropped_source(tmp_path):
    earmark.import_benchmark("v1.1", "copy")
    assert b"bus/1.wav" in all_bytes(Path("v1.1"))
    release = released("copy", tmp_path / "v2")
    assert b"bus/1.wav" not in all_bytes(release)
    earmark.build_benchmark("city.yaml", "theirs", from_release=release, jobs=1)
    assert described("theirs") == described("v1.1")
