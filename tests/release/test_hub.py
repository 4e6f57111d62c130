"""The real huggingface_hub client against a stand-in on loopback. The live Hub is never asked."""

import io
import itertools
import json
import shutil
import tarfile
import zipfile

import pytest
from huggingface_hub import constants

import earmark
from earmark.api.releasing import diff_benchmarks
from earmark.release.folder import KEEP_LINE_ENDS
from tests.support import mmae, needs
from tests.support.corpora import write_noise
from tests.support.mmar import published_row
from tests.support.releases import flip_byte, released
from tests.support.sabotage import run_in
from tests.support.starbench import spatial_row, temporal_row, write_release

pytestmark = pytest.mark.slow

BOTH_RULES = b"*.parquet filter=lfs\n" + KEEP_LINE_ENDS.encode()


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_a_release_goes_up_private_and_tagged_and_comes_down_as_needed(hub, bench, release, cli):
    released_files = files_of(release)
    (release / "notes.txt").write_text("not for upload")
    assert "Would upload" in cli("publish", release, "lab/sounds", "--dry-run").out
    assert not hub.requests
    assert "Published hf://lab/sounds@1.0.0 (private)" in cli("publish", release, "lab/sounds").out
    repo = hub.repos["lab/sounds"]
    assert repo.private
    assert repo.files("1.0.0") == released_files | {".gitattributes": BOTH_RULES}
    address = "hf://lab/sounds@1.0.0"
    assert cli("eval", address, "--model", "first", "-o", release.parent / "run").status == 0
    assert diff_benchmarks(address, bench).unchanged == len(bench.items)
    assert sorted(hub.downloads) == [".gitattributes", "items.jsonl", "release.json"]
    clip = bench.items[0].audio[0]
    fetched = earmark.open_benchmark(address).audio_path(clip)
    assert fetched.read_bytes() == bench.audio_path(clip).read_bytes()
    assert sum(name.endswith(".parquet") for name in hub.downloads) == 1
    assert cli("verify", address).status == 0


def test_an_upload_that_fails_resumes_and_shows_nothing_half_done(hub, release, cli):
    shards = len(list(release.glob("data/*")))
    refused = json.loads((release / "release.json").read_text())["files"].popitem()[1]["sha256"]
    hub.fault = lambda method, path: 400 if path.endswith(refused) else None
    failed = cli("publish", release, "lab/sounds")
    assert (failed.status, "continue where it stopped" in failed.err) == (1, True)
    repo = hub.repos["lab/sounds"]
    assert (list(repo.refs), list(repo.files())) == (["main"], [".gitattributes"])
    assert 0 < len(hub.uploads) < shards
    hub.fault = lambda method, path: 400 if "/tag/" in path else None
    assert cli("publish", release, "lab/sounds").status == 1
    hub.fault = lambda method, path: None
    assert cli("publish", release, "lab/sounds").status == 0
    assert (len(hub.uploads), len(repo.commits)) == (shards, 2)
    assert repo.refs["1.0.0"] == repo.refs["main"]
    assert "already is this release" in cli("publish", release, "lab/sounds").out


def test_an_upload_that_is_killed_after_any_request_resumes(hub, release):
    whole = files_of(release) | {".gitattributes": BOTH_RULES}
    for at in itertools.count(1):
        hub.large_files.clear()
        command = ["publish", release, name := f"lab/sounds-{at}"]
        if (status := run_in(release.parent, command, "kill", at)[0].status) != -9:
            break
        if repo := hub.repos.get(name):
            assert repo.files() == whole or list(repo.files()) == [".gitattributes"], at
        assert run_in(release.parent, command)[0].status == 0
        assert (hub.repos[name].files("1.0.0"), len(hub.repos[name].commits)) == (whole, 2), at
    assert status == 0
    assert at > len(list(release.glob("data/*")))


def test_a_tag_is_never_moved_and_a_new_version_replaces_the_old_shards(hub, bench, release, cli):
    cli("publish", release, "lab/sounds")
    same_version = released(bench, release.parent / "same")
    assert "a version is never changed" in cli("publish", same_version, "lab/sounds").err
    later = released(bench, release.parent / "later", "1.1.0")
    assert cli("publish", later, "lab/sounds").status == 0
    repo = hub.repos["lab/sounds"]
    assert repo.files() == files_of(later) | {".gitattributes": BOTH_RULES}
    assert cli("verify", "hf://lab/sounds@1.0.0").status == 0


def test_what_is_not_published(hub, bench, release, cli, monkeypatch):
    hub.host("lab/other", bench.root)
    assert "is public. Add --public" in cli("publish", release, "lab/other").err
    assert "holds another data set" in cli("publish", release, "lab/other", "--public").err
    assert "is not a release" in cli("publish", bench.root, "lab/new").err
    monkeypatch.setenv("HF_TOKEN", "another-made-up-token")
    assert "hf auth login" in cli("publish", release, "lab/new").err
    hub.requests.clear()
    card = release / "README.md"
    flip_byte(card, 5)
    assert "README.md: its bytes differ" in cli("publish", release, "lab/new").err
    flip_byte(card, 5)
    card.symlink_to(card.rename(release.parent / "elsewhere.md"))
    assert "leads by a link" in cli("publish", release, "lab/new").err
    assert not hub.requests


def test_bad_addresses_are_explained(hub, release, tmp_path, cli):
    hub.host("lab/sounds", release)
    hub.host("lab/bare", release / "data")
    for address, message in [
        ("hf://lab", "Write hf://OWNER/NAME@REVISION"),
        ("hf://lab/none", "was not found"),
        ("hf://lab/sounds@9", "no revision '9'"),
        ("hf://lab/bare", "holds no release"),
    ]:
        finished = cli("verify", address)
        assert (finished.status, message in finished.err) == (2, True), finished.err


def test_a_release_that_was_read_once_opens_offline(hub, release, monkeypatch):
    items = earmark.open_benchmark(address := hub.host("lab/sounds", release)).items
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert earmark.open_benchmark(address).items == items


def test_mmar_with_its_audio_in_an_archive(hub, tmp_path, cli):
    (source := tmp_path / "source").mkdir()
    (source / "MMAR-meta.json").write_text(json.dumps([published_row(id_) for id_ in "abc"]))
    write_noise(tmp_path / "a.wav")
    with tarfile.open(source / "mmar-audio.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "a.wav", "./audio/a.wav")
        archive.add(tmp_path / "a.wav", "../../escaped.wav")
        link = tarfile.TarInfo("audio/b.wav")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "a.wav")
        archive.addfile(link, io.BytesIO())
    address = hub.host("BoJack/MMAR", source)
    assert cli("eval", address, "--model", "random", "-o", tmp_path / "run").status == 0
    assert hub.downloads == ["MMAR-meta.json"]
    imported = earmark.import_benchmark(address, tmp_path / "bench")
    clip = imported.items[0].audio[0]
    assert imported.audio_path(clip).read_bytes() == (tmp_path / "a.wav").read_bytes()
    assert [each.name for each in imported.header.left_out] == ["./audio/b.wav", "./audio/c.wav"]
    assert not list(tmp_path.parent.rglob("escaped.wav"))


@pytest.mark.parametrize("is_zipped", [False, True])
def test_starbench_whole_or_one_file(hub, tmp_path, is_zipped):
    rows = [temporal_row("temporal_ISSE_1"), spatial_row("a"), spatial_row("b")]
    source = write_release(tmp_path / "source", rows, with_audio=True)
    hosted = shutil.copytree(source, tmp_path / "hosted")
    if is_zipped:
        with zipfile.ZipFile(hosted / "starbench_audios.zip", "w") as archive:
            for path in hosted.rglob("*.wav"):
                archive.write(path, path.relative_to(hosted))
                path.unlink()
    address = hub.host("internlm/STAR-Bench", hosted)
    spatial = earmark.open_benchmark(f"{address}@main/meta_info/holistic_reasoning_spatial.json")
    (wanted,) = rows[1]["audio_paths"]
    assert spatial.audio_path(spatial.items[0].audio[0]).read_bytes() == files_of(source)[wanted]
    assert hub.downloads[1:] == ["starbench_audios.zip" if is_zipped else wanted]
    found = diff_benchmarks(source, earmark.import_benchmark(address, tmp_path / "bench"))
    assert (found.unchanged, found.notes) == (3, ())


def test_audiomarathon_whose_reader_looks_for_the_audio(hub, bench, tmp_path):
    earmark.export_benchmark(bench, "audiomarathon", source := tmp_path / "source")
    for split in ("test-clean", "dev-clean"):
        write_noise(clip := source / f"librispeech-long/{split}/1/2/2_0000.flac")
        clip.with_suffix(".txt").write_text("THE FERRY LEFT")
    opened = earmark.open_benchmark(hub.host("Hezep/AudioMarathon", source))
    assert opened.items == earmark.open_benchmark(source).items
    assert len(hub.downloads) == 2
    assert all(opened.audio_path(item.audio[0]).is_file() for item in opened.items)
    assert len(hub.downloads) == 2 + len(opened.items)


@pytest.mark.parametrize(("is_real", "item_count"), [(False, 2), (True, 7)])
def test_mmae_with_its_metadata_there_or_elsewhere(hub, tmp_path, cli, is_real, item_count):
    if is_real:
        metadata = needs.shared_data("mmae/MMAE-meta.sample.json")
    else:
        metadata = tmp_path / "generated.json"
        metadata.write_text(json.dumps([mmae.published_row(id_) for id_ in "ab"]))
    clips = {c.path for item in earmark.open_benchmark(metadata).items for c in item.audio}
    for path in clips:
        write_noise(tmp_path / "source" / path, 0.1)
    address = hub.host("BoJack/MMAE", tmp_path / "source")
    command = ("import", address, "-o", tmp_path / "bench")
    assert "--option metadata=FILE" in cli(*command).err
    assert cli(*command, "--option", f"metadata={metadata}").status == 0
    assert set(hub.downloads) == clips
    shutil.copy(metadata, tmp_path / "source/MMAE-meta.json")
    whole = hub.host("BoJack/MMAE", tmp_path / "source")
    assert diff_benchmarks(whole, tmp_path / "bench").unchanged == item_count
