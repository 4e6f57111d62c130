import json
import shutil

import pytest
import soundfile
from blake3 import blake3

import earmark
from earmark.api.releasing import rebuild_release, verify_benchmark
from earmark.core.errors import EarmarkError
from tests.support.corpora import build, label_manifest, write_noise
from tests.support.mmar import sheet_row, write_project
from tests.support.releases import all_bytes, flip_byte, released
from tests.support.starbench import spatial_row, write_release

#: Of one sample. A change in the low byte could be rounded away when the clip is levelled.
HIGH_BYTE = 1001


@pytest.fixture(scope="module")
def recipes(project):
    return released(project / "bench", project / "recipes", recipes_only=True)


@pytest.fixture
def corpus(project, tmp_path):
    return shutil.copytree(project / "scenes", tmp_path / "my copy")


def named(verification, kind):
    return [difference.name for difference in verification.differences if difference.kind == kind]


def test_one_flipped_byte_in_a_packed_clip_is_named(bench, release, cli):
    assert cli("verify", release).status == 0
    item = bench.items[1]
    samples = bench.audio_path(item.audio[0]).read_bytes()
    (shard,) = (path for path in release.glob("data/*") if samples in path.read_bytes())
    flip_byte(shard, shard.read_bytes().index(samples) + 5000)
    finished = cli("verify", release, "--json")
    file, clip = json.loads(finished.out)["differences"]
    assert (finished.status, file["name"]) == (1, f"data/{shard.name}")
    assert (clip["name"], clip["items"]) == (item.audio[0].path, [item.id])
    with pytest.raises(EarmarkError, match="has changed since it was released"):
        earmark.open_benchmark(release).audio_path(item.audio[0])


def test_one_flipped_byte_in_a_benchmarks_clip_is_named(bench, cli):
    assert cli("verify", bench.root).status == 0
    item = bench.items[2]
    flip_byte(bench.audio_path(item.audio[0]), 999)
    finished = cli("verify", bench.root)
    assert (finished.status, "1 difference." in finished.out) == (1, True)
    assert f"clip {item.audio[0].path}: its bytes differ (in {item.id})" in finished.out


def test_every_other_damage_to_a_release_is_named(release):
    first, second, *_ = sorted(release.glob("data/*"))
    first.write_bytes(first.read_bytes()[:-100])
    second.rename(release / "data/test-copy.parquet")
    flip_byte(release / "README.md", 10)
    assert len(named(verify_benchmark(release), "clip")) >= 2
    header = release / "release.json"
    header.write_text(header.read_text().replace('"1.0.0"', '"1.0.1"'))
    verification = verify_benchmark(release)
    shards = {f"data/{name}" for name in (first.name, second.name, "test-copy.parquet")}
    assert set(named(verification, "file")) == {"README.md", "release.json", *shards}


def test_a_recipe_only_release_is_rebuilt_bit_for_bit(project, recipes, corpus, tmp_path, cli):
    bench = earmark.open_benchmark(project / "bench")
    assert b"RIFF" not in all_bytes(recipes)
    assert "earmark rebuild" in cli("eval", recipes, "--model", "signal", "-o", tmp_path / "r").err
    (corpus / bench.items[0].audio[0].sources[0]).rename(corpus / "renamed.wav")
    finished = cli("rebuild", recipes, "--from", corpus, "-o", tmp_path / "mine", "--jobs", 1)
    assert (finished.status, "all equal" in finished.out) == (0, True)
    mine = earmark.open_benchmark(tmp_path / "mine")
    assert mine.items == bench.items
    for clip in (item.audio[0] for item in bench.items):
        assert mine.audio_path(clip).read_bytes() == bench.audio_path(clip).read_bytes()


def test_each_source_and_clip_that_differs_is_named(project, recipes, corpus, tmp_path):
    clips = [item.audio[0] for item in earmark.open_benchmark(recipes).items[:3]]
    altered, lost, retagged = (clip.sources[1] for clip in clips)
    flip_byte(corpus / altered, HIGH_BYTE)
    (corpus / lost).unlink()
    with soundfile.SoundFile(corpus / retagged, "r+") as file:
        file.title = "Other bytes, the same samples"
    rebuild_release(recipes, tmp_path / "mine", sources=[corpus], jobs=1)
    verification = verify_benchmark(tmp_path / "mine")
    assert set(named(verification, "source")) == {altered, lost, retagged}
    assert named(verification, "clip") == [clips[0].path, clips[1].path]
    assert rebuild_release(recipes, tmp_path / "mine", sources=[project], jobs=1).is_equal


def test_an_independent_build_is_compared_with_the_lock(project, recipes, corpus, tmp_path):
    corpus.rename(tmp_path / "scenes")
    manifest = tmp_path / "manifest.yaml"
    shutil.copy(project / "manifest.yaml", manifest)
    item = (same := build(manifest)).items[0]
    assert verify_benchmark(same, against=recipes).is_equal
    flip_byte(tmp_path / "scenes" / item.audio[0].sources[0], HIGH_BYTE)
    verification = verify_benchmark(build(manifest, "other"), against=recipes)
    assert named(verification, "source") == [item.audio[0].sources[0]]
    assert named(verification, "item") == [item.id]


def test_published_files_are_at_least_opened(tmp_path):
    rows = [spatial_row("a"), spatial_row("b")]
    write_release(tmp_path, rows)
    write_noise(tmp_path / rows[0]["audio_paths"][0])
    verification = verify_benchmark(tmp_path)
    assert named(verification, "clip") == rows[1]["audio_paths"]
    assert verification.notes == (
        "For 2 clips without a digest, the only check was that the audio opens.",
    )


@pytest.mark.slow
def test_linked_videos_are_fetched_only_when_asked(tmp_path, site, monkeypatch):
    monkeypatch.setattr("earmark.release.privacy.scrubbing._is_private", lambda host: False)
    manifest = write_project(tmp_path, [sheet_row(url=f"{site.url}/v.wav")])
    link = site.publish("v.wav", (tmp_path / "ladder.wav").read_bytes())
    out = released(build(manifest), tmp_path / "out", recipes_only=True)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "another cache"))
    site.requests.clear()
    assert named(rebuild_release(out, tmp_path / "mine", jobs=1), "source") == [link]
    assert not site.requests
    assert rebuild_release(out, tmp_path / "mine", fetch_videos=True, jobs=1).is_equal


@pytest.mark.parametrize("is_corpus_gone", [False, True])
def test_the_lock_gives_each_source_its_own_name(tmp_path, is_corpus_gone):
    bench = build(label_manifest(tmp_path))
    scenes = tmp_path / "scenes"
    files = scenes.glob("*/*")
    names = {blake3(p.read_bytes()).hexdigest(): [p.relative_to(scenes).as_posix()] for p in files}
    if is_corpus_gone:
        shutil.rmtree(scenes)
    lock = json.loads((released(bench, tmp_path / "out") / "lock.json").read_text())
    assert len(lock["sources"]) > 20
    assert lock["sources"].items() <= names.items()
