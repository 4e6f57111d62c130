from collections import Counter

import pytest
import yaml

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmar
from tests.support.cli import read_jsonl
from tests.support.corpora import build, digests, label_manifest, write_manifest
from tests.support.curation import answers


def test_a_sample_is_spread_over_the_answers(tmp_path):
    parent = build(label_manifest(tmp_path, files=30))
    sample = earmark.select_items(parent, tmp_path / "sample", limit=8)
    assert sorted(Counter(answers(sample).values()).values()) == [2, 2, 2, 2]
    assert digests(sample).items() <= digests(parent).items()
    assert [(each.name, each.items) for each in sample.header.parents] == [("trial", 8)]
    assert earmark.verify_benchmark(sample.root).differences == ()


def test_a_selection_keeps_ids_and_corrections(imported, tmp_path, cli):
    earmark.fix_item(imported, "a", {"answer": "Down"}, reason="It falls.")
    (tmp_path / "ids.txt").write_text("\ufeffa\r\n\r\nc\r\n")
    assert (
        cli("select", imported, "--ids", tmp_path / "ids.txt", "-o", tmp_path / "few").status == 0
    )
    assert answers(tmp_path / "few") == {"a": "Down", "c": "Up"}
    assert [each.reason for each in earmark.list_corrections(tmp_path / "few")] == ["It falls."]


def test_an_unknown_id_is_named_with_its_line(imported, tmp_path):
    (tmp_path / "ids.txt").write_text("\n")
    with pytest.raises(earmark.InputError, match=r"ids.txt lists no ids"):
        earmark.select_items(imported, tmp_path / "few", ids=tmp_path / "ids.txt")
    (tmp_path / "ids.txt").write_text("a\nzz\n")
    with pytest.raises(earmark.InputError, match=r"ids.txt, line 2: zz"):
        earmark.select_items(imported, tmp_path / "few", ids=tmp_path / "ids.txt")
    assert not (tmp_path / "few").exists()


def test_a_selection_cannot_replace_its_parent(imported):
    with pytest.raises(earmark.InputError):
        earmark.select_items(imported, imported, limit=1)
    assert len(answers(imported)) == 4


@pytest.mark.slow
def test_each_merged_item_is_asked_and_scored_by_its_own_suite(built, imported, tmp_path):
    tasks = {"perception": {}}
    (tmp_path / "star").mkdir()
    star = build(write_manifest(tmp_path / "star", tasks, "starbench", name="star"), limit=4)
    parents = [built.root, imported, star.root]
    merged = earmark.merge_benchmarks(parents, tmp_path / "merged")

    def requests(benchmark, name):
        earmark.evaluate_model(benchmark, "first", tmp_path / name)
        lines = read_jsonl(tmp_path / name / "replies.jsonl")
        kept = ("id", "variant", "prompt", "score", "official_score")
        return [tuple(line.get(key) for key in kept) for line in lines]

    separately = [line for n, each in enumerate(parents) for line in requests(each, f"run{n}")]
    assert len(separately) > len(merged.items)  # STAR-Bench asks each item several times
    assert Counter(requests(merged, "run")) == Counter(separately)


def test_a_merge_refuses_one_id_for_two_different_items(imported, tmp_path):
    copy = earmark.select_items(imported, tmp_path / "copy")
    earmark.fix_item(copy, "a", {"answer": "Down"})
    with pytest.raises(earmark.InputError, match=r"\ba\b"):
        earmark.merge_benchmarks([imported, copy.root], tmp_path / "merged")


def test_a_manifest_uses_one_task_type_twice(tmp_path):
    task = yaml.safe_load(label_manifest(tmp_path).read_text())["tasks"]["asc"] | {"type": "asc"}
    benchmark = build(write_manifest(tmp_path, {"long": task, "short": task | {"max_s": 1}}))
    assert {item.task for item in benchmark.items} == {"long", "short"}
    assert len(digests(benchmark)) == len(benchmark.items)


def test_a_task_reads_several_sheets(tmp_path):
    manifest = mmar.write_project(tmp_path, [mmar.sheet_row("a")])
    write_sheet(tmp_path / "more.xlsx", [mmar.sheet_row("b", timestamp="0:04,0:06")])
    write_sheet(tmp_path / "clash.csv", [mmar.sheet_row("a", question="Another?")])

    def with_sheets(*sheets):
        return write_manifest(manifest.parent, {"clips": {"sheet": list(sheets)}}, "mmar")

    assert list(answers(build(with_sheets("sheet.csv", "more.xlsx")))) == ["a", "b"]
    with pytest.raises(earmark.InputError, match=r"sheet.csv and .*clash.csv"):
        build(with_sheets("sheet.csv", "clash.csv"))
