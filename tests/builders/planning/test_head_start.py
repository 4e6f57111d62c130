"""Clips that are rendered during planning change no result, and a failed plan leaves nothing."""

import shutil

import pytest

import earmark
from earmark.builders.builder import Services
from earmark.builders.planning import head_start
from earmark.builders.planning.item_spool import ItemSpool
from tests.builders.test_building import contents
from tests.support.corpora import build, label_manifest, write_noise

pytestmark = pytest.mark.slow


@pytest.fixture
def manifest(tmp_path):
    return label_manifest(tmp_path, files=40)


@pytest.fixture
def started(monkeypatch):
    """The temporary path of each clip that was started during planning."""
    paths, start_rendering = [], head_start.start_rendering

    def noting(clip, path, *others):
        paths.append(path)
        return start_rendering(clip, path, *others)

    monkeypatch.setattr(head_start, "start_rendering", noting)
    return paths


def test_the_folder_is_the_same_as_without_a_head_start(manifest, started, cache_folder):
    alone = build(manifest, "alone", jobs=1)
    assert not started
    shutil.rmtree(cache_folder)
    summary = earmark.build_benchmark(manifest, manifest.parent / "early", jobs=2)
    assert started
    assert summary.rendered_clips == len(alone)
    assert contents(summary.path) == contents(alone.root)
    assert not list(summary.path.glob("audio/.*"))


def test_a_plan_that_fails_afterwards_leaves_no_folder(manifest, started, tmp_path):
    (tmp_path / "scenes/bus/empty.wav").touch()
    with pytest.raises(earmark.InputError, match="--strict"):
        build(manifest, jobs=2, strict=True)
    assert started
    assert not (tmp_path / "bench").exists()


def test_a_source_that_turns_out_to_be_damaged_is_left_out(manifest, started, tmp_path):
    write_noise(path := tmp_path / "scenes/bus/damaged.flac", 0.9)
    content = bytearray(path.read_bytes())
    content[3000:3400] = bytes(400)
    path.write_bytes(content)
    benchmark = build(manifest, jobs=2)
    assert started
    assert any("damaged.flac" in each.name for each in benchmark.header.left_out)
    assert len(list(benchmark.root.glob("audio/*"))) == len(benchmark)


def test_a_later_task_can_keep_its_replies_in_the_folder(manifest, started, monkeypatch):
    all_services, add_all, created = [], ItemSpool.add_all, Services.__init__

    def noting(services, *arguments, **keywords):
        created(services, *arguments, **keywords)
        all_services.append(services)

    def then_drafting(spool, items):
        added = add_all(spool, items)
        assert all_services.pop().replies
        return added

    monkeypatch.setattr(Services, "__init__", noting)
    monkeypatch.setattr(ItemSpool, "add_all", then_drafting)
    assert len(build(manifest, jobs=2)) > len(started) > 0
