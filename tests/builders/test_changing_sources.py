"""Files that change, swap places or cannot be read never give wrong audio, now or later."""

import errno
import os
import shutil
import time

import pytest

import earmark
from earmark.audio import decode, edits
from earmark.audio.errors import UnreachableAudio, UnreadableAudio
from earmark.builders.clip_files import ClipFiles
from earmark.core.storage import stamps
from tests.builders.test_building import contents, sources_of
from tests.support.corpora import build, digests, label_manifest, write_manifest, write_noise

LENGTHS = {"min_s": 0.9, "max_s": 1.2}


@pytest.fixture
def manifest(tmp_path):
    path = label_manifest(tmp_path, labels=("bus", "park"), files=6)
    time.sleep(0.03)  # A plan is not stored if an input is only a tick old.
    return path


def clean_build(manifest, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(manifest.with_name(".clean-cache")))
    return build(manifest, "clean")


@pytest.fixture
def coarse_stamps(monkeypatch):
    """As if all files had been written in one tick of the clock."""

    def timeless(name, status, stamp_of=stamps.stamp_of):
        return stamp_of(name, os.stat_result((*status[:7], 0, 0, 0)))

    monkeypatch.setattr(stamps, "stamp_of", timeless)
    monkeypatch.setattr("earmark.core.storage.file_changes.stamp_of", timeless)


def before_rendering(patch, change):
    def change_then_write(clip_files, folder, write_to=ClipFiles.write_to):
        change()
        return write_to(clip_files, folder)

    patch.setattr(ClipFiles, "write_to", change_then_write)


@pytest.mark.parametrize(("jobs", "duration_s"), [(1, 0.3), (1, 0.1), (2, 0.3)])
def test_a_source_that_changes_during_a_build_stops_it_and_poisons_nothing(
    manifest, tmp_path, monkeypatch, jobs, duration_s
):
    source, kept = tmp_path / "scenes/bus/1.wav", (tmp_path / "scenes/bus/1.wav").read_bytes()
    write_noise(other := tmp_path / "other.wav", duration_s)
    with monkeypatch.context() as patch:
        before_rendering(patch, lambda: shutil.copy(other, source))
        with pytest.raises(earmark.EarmarkError, match=r"bus/1\.wav changed while"):
            build(manifest, jobs=jobs)
    source.write_bytes(kept)
    assert contents(build(manifest).root) == contents(clean_build(manifest, monkeypatch).root)


def test_a_source_that_is_only_touched_does_not_stop_the_build(manifest, tmp_path, monkeypatch):
    before_rendering(monkeypatch, (tmp_path / "scenes/bus/1.wav").touch)
    assert "bus/1.wav" in sources_of(build(manifest))


def test_folders_that_swap_names_are_noticed(manifest, tmp_path, monkeypatch, coarse_stamps):
    before = digests(build(manifest))
    for old, new in (("bus", "x"), ("park", "bus"), ("x", "park")):
        (tmp_path / "scenes" / old).rename(tmp_path / "scenes" / new)
    assert not set(before.values()) & set(digests(build(manifest)).values())
    assert digests(build(manifest, "new")) == digests(clean_build(manifest, monkeypatch))


def test_a_clip_that_a_power_cut_left_empty_is_rendered_again(manifest, coarse_stamps):
    intact = contents(root := build(manifest).root)
    with (clip := min(root.glob("audio/*"))).open("r+b") as file:
        file.write(bytes(clip.stat().st_size))
    assert contents(build(manifest).root) == intact


def test_a_digest_is_remembered_only_once_its_file_is_on_the_disk(manifest, monkeypatch):
    synced = []
    monkeypatch.setattr(stamps, "_sync", synced.append)
    clips = set(build(manifest).root.glob("audio/*"))
    assert clips.isdisjoint(synced)
    build(manifest)
    assert clips <= set(synced)


def test_a_file_that_could_not_be_opened_is_tried_again(manifest, monkeypatch):
    def denied(path, really_open=decode._open_in_libsndfile):
        if path.match("bus/1.wav"):
            raise UnreachableAudio(path, "it cannot be opened (Permission denied)")
        return really_open(path)

    with monkeypatch.context() as patch:
        patch.setattr(decode, "_open_in_libsndfile", denied)
        assert "bus/1.wav" in [each.name for each in build(manifest).header.left_out]
    assert all(each.kind != "unusable" for each in build(manifest).header.left_out)


def test_a_read_error_during_rendering_is_not_remembered(manifest, monkeypatch):
    def failing(path, *frames):
        if path.match("bus/1.wav"):
            raise UnreadableAudio(path, f"it is damaged ({os.strerror(errno.EIO)})")
        yield from decode.decode(path, *frames)

    with monkeypatch.context() as patch:
        patch.setattr(edits, "decode", failing)
        assert "bus/1.wav" not in sources_of(build(manifest))
    assert all(each.kind != "unusable" for each in build(manifest).header.left_out)


def test_earmarks_own_folders_are_no_part_of_a_corpus(tmp_path, monkeypatch):
    for name in ("bus/0", "bus/1", "park/0", "park/1"):
        write_noise(tmp_path / f"{name}.wav")
    manifest = write_manifest(tmp_path, {"asc": {"corpus": "folder", "path": ".", **LENGTHS}})
    first = build(manifest)
    shutil.copytree(first.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".*"))
    write_noise(tmp_path / "bus/2.wav")
    assert {choice for item in build(manifest) for choice in item.choices} == {"bus", "park"}


@pytest.mark.parametrize("options", [{}, {"replan": True}, {"seed": 9}, {"dry_run": True}])
def test_a_link_to_a_disk_that_is_not_mounted_stops_the_build(tmp_path, options):
    for number in range(5):
        for folder in ("scenes/bus", "scenes/tram", "disk/park"):
            write_noise(tmp_path / folder / f"{number}.wav")
    (tmp_path / "scenes/park").symlink_to(tmp_path / "disk/park")
    manifest = write_manifest(tmp_path, {"asc": {"corpus": "folder", "path": "scenes", **LENGTHS}})
    before = contents((built := build(manifest)).root)
    (tmp_path / "disk").rename(tmp_path / "away")
    time.sleep(0.03)
    for _ in ("planned", "with the stored plan"):
        with pytest.raises(earmark.InputError, match=r"(?s)5 items would lose.*scenes/park"):
            build(manifest, **options)
    assert contents(built.root) == before
    for item in (item for item in built if item.answer == "park"):
        earmark.fix_item(built.root, item.id, drop=True)
    assert {item.answer for item in build(manifest)} == {"bus", "tram"}
