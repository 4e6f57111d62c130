"""What a release takes from the one before it, and what it survives on its way to others."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import earmark
from earmark.api.releasing import diff_benchmarks, verify_benchmark
from earmark.core.errors import InputError
from earmark.release.folder import Release
from earmark.upgrades.releases import about_of
from tests.support.releases import released, rewritten

STORED = Path(__file__).parents[1] / "compatibility"
EARLIER = [STORED / "5d06800/project/v1.1", STORED / "7424da0/project/release"]
ABOUT = {
    "description": "Street *sounds*.\n\nIn two parts.",
    "licence": "cc-by-4.0",
    "authors": ["A lab", "B, C"],
    "homepage": "https://example.org/city",
    "citation": "@misc{city}",
    "sources": [
        {"title": "A | B", "licence": "CC0", "url": "https://a.org", "citation": "A_ 2020"}
    ],
}


def cloned(release, tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=A", "-c", "user.email=a@example.org")
        subprocess.run(["git", *identity, *arguments], cwd=release, check=True, capture_output=True)

    git("init")
    git("add", ".")
    git("commit", "-m", "Release")
    git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    return tmp_path / "clone"


def test_a_clone_with_autocrlf_verifies(release, tmp_path):
    assert verify_benchmark(cloned(release, tmp_path)).is_equal


@pytest.mark.parametrize("earlier", EARLIER)
def test_a_clone_of_an_earlier_release_is_told_the_cause(earlier, tmp_path):
    clone = cloned(shutil.copytree(earlier, tmp_path / "release"), tmp_path)
    problems = [each.problem for each in verify_benchmark(clone).differences]
    assert problems
    assert all("autocrlf" in problem for problem in problems)
    assert not about_of(Release(clone)).model_dump(exclude_defaults=True)


@pytest.mark.parametrize("stores_about", [True, False])
def test_the_next_version_inherits_what_is_not_given(bench, tmp_path, stores_about):
    (about := tmp_path / "about.yaml").write_text(json.dumps(ABOUT))
    first = released(bench, tmp_path / "v1", about=about)
    header = json.loads((first / "release.json").read_text())
    assert header["format_version"] == 4
    if not stores_about:
        without = Release(first).header.replace(about=None).sealed()
        (first / "release.json").write_text(without.model_dump_json())
    second = released(bench, tmp_path / "v2", "2", previous=first)
    assert Release(second).header.about.model_dump(mode="json", exclude_defaults=True) == ABOUT
    about.write_text("description: New.")
    third = released(bench, tmp_path / "v3", "3", previous=second, about=about, licence="mit")
    stated = json.loads((third / "croissant.json").read_text())
    assert (stated["description"], stated["license"]) == ("New.", "mit")
    assert stated["url"] == ABOUT["homepage"]


def test_previous_may_be_published_metadata(tmp_path):
    table = tmp_path / "quiz.csv"
    table.write_text("id,audio,question,choices,answer\na,a.wav,What?,x|y,x\n")
    earmark.import_benchmark(table, tmp_path / "bench")
    earmark.fix_item(tmp_path / "bench", "a", {"answer": "y"})
    out = released(tmp_path / "bench", tmp_path / "out", previous=table, metadata_only=True)
    assert "0 added, 0 removed, 1 changed" in (out / "README.md").read_text()


def with_splits(bench, **names):
    return rewritten(bench.root, lambda items: [i.replace(split=names[i.split]) for i in items])


@pytest.mark.slow
def test_datasets_loads_a_split_whose_name_it_would_refuse(bench, tmp_path):
    datasets = pytest.importorskip("datasets")
    bench = with_splits(bench, dev="All", test="test-mini")
    out = released(bench, tmp_path / "out", withhold=["test-mini"])
    loaded = datasets.load_dataset(str(out), cache_dir=str(tmp_path / "datasets"))
    assert loaded.num_rows == {
        "All_items": len(bench.only_split("All")),
        "test_mini": len(bench.only_split("test-mini")),
    }
    assert {item.split for item in earmark.open_benchmark(out)} == {"All", "test-mini"}
    assert diff_benchmarks(bench, out).unchanged == len(bench)


def test_two_splits_never_share_a_name(bench, tmp_path):
    with pytest.raises(InputError, match="'a-b' and 'a_b' would share the name"):
        released(with_splits(bench, dev="a-b", test="a_b"), tmp_path / "out")
