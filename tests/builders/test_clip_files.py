"""Each clip is written once, into its benchmark, and is copied from there when it is needed."""

import shutil

import pytest

import earmark
from earmark.builders.clip_files import ClipFiles
from tests.support.corpora import build, label_manifest


@pytest.fixture
def manifest(tmp_path):
    return label_manifest(tmp_path)


def audio(folder):
    return {path.name: path.read_bytes() for path in (folder / "audio").iterdir()}


def rendered_clips(manifest, name):
    return earmark.build_benchmark(manifest, manifest.with_name(name), jobs=1).rendered_clips


def test_the_cache_holds_no_clip_and_any_remaining_benchmark_serves(manifest, cache_folder):
    first = build(manifest, "first").root
    assert not list(cache_folder.rglob("*.wav"))
    assert rendered_clips(manifest, "second") == 0
    shutil.rmtree(manifest.with_name("second"))
    assert rendered_clips(manifest, "third") == 0
    assert audio(manifest.with_name("third")) == audio(first)


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_a_clip_that_is_harmed_just_before_its_copy_is_rendered(manifest, monkeypatch, harm):
    first = build(manifest, "first").root
    intact = audio(first)

    def harm_then_write(clip_files, folder, write_to=ClipFiles.write_to):
        harm(first / "audio" / min(intact))
        return write_to(clip_files, folder)

    monkeypatch.setattr(ClipFiles, "write_to", harm_then_write)
    assert rendered_clips(manifest, "second") == 1
    assert audio(manifest.with_name("second")) == intact
