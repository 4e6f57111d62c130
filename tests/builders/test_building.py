"""What every build promises: repeatability, reuse, stable items, and no harm done."""

import errno
import itertools
import json
import shutil
from collections import Counter

import pytest

import earmark
from earmark.audio.render import render
from earmark.core.digests import file_digest
from tests.support.cli import kill_when
from tests.support.corpora import build, digests, label_manifest, write_manifest, write_noise


@pytest.fixture
def manifest(tmp_path):
    return label_manifest(tmp_path, files=20)


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes()
        for path in folder.rglob("[!.]*")
        if path.is_file()
    }


def sources_of(benchmark):
    return [source for item in benchmark.items for source in item.audio[0].sources]


@pytest.mark.slow
def test_one_worker_and_two_build_the_same_bytes(manifest, cache_folder):
    alone = build(manifest, "alone", jobs=1)
    shutil.rmtree(cache_folder)
    assert contents(build(manifest, "together", jobs=2).root) == contents(alone.root)


def test_another_seed_gives_other_items_and_clears_the_old_audio(manifest):
    before = digests(build(manifest))
    after = build(manifest, seed=2)
    assert not set(before.values()) & set(digests(after).values())
    assert len(list((after.root / "audio").iterdir())) == len(after.items)


def test_a_second_build_renders_nothing(manifest, tmp_path, cache_folder):
    first = earmark.build_benchmark(manifest, tmp_path / "a", jobs=1)
    before = contents(tmp_path / "a")
    assert first.rendered_clips == first.clips > 0
    assert earmark.build_benchmark(manifest, tmp_path / "a").rendered_clips == 0
    assert earmark.build_benchmark(manifest, tmp_path / "b").rendered_clips == 0
    shutil.rmtree(cache_folder)
    assert earmark.build_benchmark(manifest, tmp_path / "a", jobs=1).rendered_clips == 0
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == before


def test_a_damaged_plan_is_named_briefly_and_can_be_made_again(manifest):
    built = build(manifest)
    before, plan = contents(built.root), built.root / "plan.jsonl"
    plan.write_text(plan.read_text().replace('"frames"', '"farmes"'))
    with pytest.raises(earmark.InputError, match=r"(?s)plan.jsonl .*line 1: .*--replan") as caught:
        build(manifest)
    assert max(line.count("; ") for line in str(caught.value).splitlines()) < 10
    assert contents(build(manifest, replan=True).root) == before


@pytest.mark.parametrize("added", [["park/00.wav"], [f"zoo/{n}.wav" for n in range(4)]])
def test_added_sources_leave_the_other_items_as_they_were(manifest, tmp_path, cache_folder, added):
    before = digests(build(manifest))
    shutil.rmtree(cache_folder)
    for name in added:
        write_noise(tmp_path / "scenes" / name, 1)
    after = build(manifest)
    assert before.items() < digests(after).items()
    assert set(added) <= set(sources_of(after))
    assert not before.items() <= digests(build(manifest, replan=True)).items()


@pytest.mark.parametrize(
    "change", [lambda path: path.unlink(), lambda path: write_noise(path, 0.29)]
)
def test_a_lost_or_changed_source_touches_only_its_own_item(manifest, tmp_path, change):
    before = build(manifest)
    victim = max(before.items, key=lambda item: len(item.audio[0].sources))
    change(tmp_path / "scenes" / victim.audio[0].sources[-1])
    summary = earmark.build_benchmark(manifest, before.root, jobs=1)
    after = digests(earmark.open_benchmark(before.root))
    assert [item.id for item in before.items if after[item.id] != item.digest] == [victim.id]
    assert (summary.rendered_clips, summary.changes.changed) == (1, 1)


def test_a_moved_folder_is_whole_without_the_cache_or_the_corpus(manifest, tmp_path, cache_folder):
    build(manifest).root.rename(tmp_path / "moved")
    shutil.rmtree(cache_folder)
    shutil.rmtree(tmp_path / "scenes")
    moved = earmark.open_benchmark(tmp_path / "moved")
    clips = [item.audio[0] for item in moved.items]
    assert [file_digest(moved.audio_path(clip)) for clip in clips] == [c.sha256 for c in clips]


def test_damaged_clips_are_replaced_and_never_spread(manifest):
    first = build(manifest, "first")
    intact = contents(build(manifest, "second").root)
    for path in first.root.glob("audio/*"):
        with path.open("r+b") as file:
            file.write(b"oops")
    assert contents(first.root.with_name("second")) == intact
    shutil.rmtree(first.root.with_name("second"))
    assert contents(build(manifest, "third").root) == intact
    assert contents(build(manifest, "first").root) == intact


@pytest.mark.slow
def test_a_failed_write_leaves_the_earlier_version_whole(manifest, monkeypatch):
    calls = itertools.count()

    def fail(*given):
        if next(calls) > 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        return render(*given)

    root = build(manifest).root
    before = earmark.open_benchmark(root).items
    with monkeypatch.context() as patch:
        patch.setattr("earmark.audio.store.render", fail)
        with pytest.raises(OSError, match="No space"):
            earmark.build_benchmark(manifest, root, seed=99, jobs=1)
    assert earmark.open_benchmark(root).items == before
    assert all((root / clip.path).is_file() for item in before for clip in item.clips)
    earmark.build_benchmark(manifest, root, seed=99)
    assert contents(root) == contents(build(manifest, "clean", seed=99).root)


def test_dry_run_tells_the_true_size_and_writes_nothing(manifest, tmp_path, cli):
    estimate = earmark.build_benchmark(manifest, tmp_path / "bench", dry_run=True, jobs=1)
    said = cli("build", manifest, "-o", tmp_path / "bench", "--dry-run").out
    assert not (tmp_path / "bench").exists()
    built = build(manifest)
    assert estimate.size_bytes == sum(map(len, contents(built.root / "audio").values()))
    assert f"{len(built.items)} items, 0.01 hours of audio" in said


def test_limit_spreads_over_tasks_and_labels_and_changes_no_item(manifest, tmp_path):
    task = {"corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 1.5}
    manifest = write_manifest(tmp_path, {"asc": task, "mc": task})
    limited = build(manifest, limit=8)
    assert set(Counter((item.task, item.answer) for item in limited.items).values()) == {1}
    assert len(limited.items) == 8
    assert digests(limited).items() < digests(build(manifest, "whole")).items()


def test_splits_divide_by_group_and_stay_put(tmp_path):
    def add_group(number):
        for label in ("bus", "park"):
            write_noise(tmp_path / "scenes" / label / f"place{number}" / f"{number}.wav", 1)

    for number in range(20):
        add_group(number)
    task = {"corpus": "folder", "path": "scenes", "min_s": 1}
    manifest = write_manifest(tmp_path, {"asc": task}, splits={"dev": 0.1, "test": 0.9})
    before = {(item.group, item.split) for item in build(manifest).items}
    assert Counter(split for _, split in before) == {"dev": 2, "test": 18}
    for number in range(20, 30):
        add_group(number)
    assert before < {(item.group, item.split) for item in build(manifest).items}


def test_broken_recordings_are_named_and_left_out_or_with_strict_stop(manifest, tmp_path, cli):
    park = tmp_path / "scenes" / "park"
    (park / "empty.wav").write_bytes(b"")
    (park / "text.mp3").write_text("not audio")
    (park / "cut.wav").write_bytes((park / "0.wav").read_bytes()[:5000])
    broken = {"park/cut.wav", "park/empty.wav", "park/text.mp3"}

    stopped = cli("build", manifest, "-o", tmp_path / "bench", "--strict", "--jobs", 1)
    assert stopped.status == 2
    assert all(name in stopped.err for name in broken)
    assert not (tmp_path / "bench").exists()

    finished = cli("build", manifest, "-o", tmp_path / "bench", "--jobs", 1)
    assert finished.status == 0
    assert "Left out as unusable (3)" in finished.out
    record = json.loads((tmp_path / "bench" / "benchmark.json").read_text())["left_out"]
    assert {entry["name"] for entry in record if entry["kind"] == "unusable"} == broken


def test_damage_that_only_rendering_finds_is_handled_alike(manifest, tmp_path):
    path = tmp_path / "scenes" / "park" / "holed.flac"
    write_noise(path, 2.9)
    content = path.read_bytes()
    path.write_bytes(content[:20_000] + bytes(500) + content[20_500:])
    benchmark = build(manifest)
    assert "park/holed.flac" not in sources_of(benchmark)
    assert [o.name for o in benchmark.header.left_out if o.kind == "unusable"] == [
        "park/holed.flac"
    ]
    assert digests(build(manifest, "again")) == digests(benchmark)


def test_a_folder_that_holds_something_else_is_untouched(manifest, tmp_path, cli):
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis" / "benchmark.json").write_text("{}")
    other = build(manifest, "other").root
    manifest.write_text(manifest.read_text().replace("trial", "renamed"))
    for folder in (tmp_path / "thesis", other):
        before = contents(folder)
        finished = cli("build", manifest, "-o", folder)
        assert (finished.status, contents(folder)) == (2, before)
        assert "nothing was written" in finished.err


def test_a_missing_corpus_spares_other_tasks_and_earlier_items(manifest, tmp_path, cli):
    task = {"corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 3}
    write_manifest(tmp_path, {"asc": task, "asr": {"corpus": "librispeech", "path": "absent"}})
    finished = cli("build", manifest, "-o", tmp_path / "bench", "--jobs", 1)
    assert finished.status == 1
    assert "openslr.org" in finished.out
    before = contents(tmp_path / "bench")
    shutil.rmtree(tmp_path / "scenes")
    assert cli("build", manifest, "-o", tmp_path / "bench").status == 2
    assert contents(tmp_path / "bench") == before


def test_a_folder_from_a_later_release_is_refused(manifest):
    header = build(manifest).root / "benchmark.json"
    header.write_text(header.read_text().replace('"format_version": 4', '"format_version": 9'))
    with pytest.raises(earmark.InputError, match="Upgrade Earmark"):
        earmark.open_benchmark(header.parent)


@pytest.mark.slow
def test_a_killed_build_resumes(tmp_path, monkeypatch):
    manifest = write_manifest(tmp_path, {"perception": {}}, builder="starbench")
    arguments = ("build", manifest, "-o", tmp_path / "bench", "--limit", 150, "--jobs", 2)
    kill_when(lambda: len(list(tmp_path.glob("bench/audio/*.wav"))) >= 20, *arguments)
    with pytest.raises(earmark.InputError, match="not a finished benchmark"):
        earmark.open_benchmark(tmp_path / "bench")
    summary = earmark.build_benchmark(manifest, tmp_path / "bench", limit=150)
    assert 0 < summary.rendered_clips < summary.clips
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "fresh"))
    assert contents(tmp_path / "bench") == contents(build(manifest, "clean", limit=150).root)
