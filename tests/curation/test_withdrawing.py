"""A withdrawn recording leaves every item, now and later."""

import json
import shutil

import pytest
import soundfile

import earmark
from tests.support.corpora import build, label_manifest, write_manifest
from tests.support.curation import answers, item_of
from tests.support.releases import released


def sources(benchmark):
    items = earmark.open_benchmark(benchmark)
    return {name for item in items for clip in item.clips for name in clip.sources}


def test_a_drop_says_how_to_withdraw(built, cli):
    finished = cli("fix", built.root, "--id", built.items[0].id, "--drop")
    assert f"--withdraw {built.items[0].audio[0].sources[0]}" in finished.out


@pytest.mark.parametrize("given", ["name", "path", "name of a deleted file"])
def test_it_leaves_every_task_and_every_later_plan(tmp_path, cli, given):
    label_manifest(tmp_path)
    task = {"type": "asc", "corpus": "folder", "path": "scenes", "min_s": 0.9, "max_s": 3}
    manifest = write_manifest(tmp_path, {"long": task, "short": task | {"max_s": 1}})
    bench, path = build(manifest), tmp_path / "scenes/bus/4.wav"
    using = [item for item in bench if "bus/4.wav" in item.audio[0].sources]
    assert {item.task for item in using} == {"long", "short"}
    content = path.read_bytes()
    if given == "name of a deleted file":
        path.unlink()
    name = path if given == "path" else "bus/4.wav"
    assert cli("fix", bench.root, "--withdraw", name, "--reason", "No consent.").status == 0
    assert "already withdrawn" in cli("fix", bench.root, "--withdraw", name).out
    assert set(answers(bench.root)) == set(answers(bench)) - {item.id for item in using}
    assert not any(bench.audio_path(item.audio[0]).exists() for item in using)
    assert earmark.verify_benchmark(bench.root).is_equal

    path.unlink(missing_ok=True)
    (tmp_path / "scenes/tram/renamed.wav").write_bytes(content)
    for replan in (False, True):
        assert "tram/renamed.wav" not in sources(build(manifest, replan=replan))
    theirs = build(manifest, "theirs", from_release=released(bench.root, tmp_path / "v1"))
    assert "tram/renamed.wav" not in sources(theirs)


def test_a_copy_in_another_format_is_banned_too(manifest, built):
    scenes = manifest.parent / "scenes"
    samples, rate_hz = soundfile.read(scenes / "bus/4.wav", dtype="int16")
    soundfile.write(scenes / "park/before.flac", samples, rate_hz)
    assert "park/before.flac" in sources(build(manifest, replan=True))
    earmark.withdraw_recording(built, "bus/4.wav")
    assert "park/before.flac" not in sources(built.root)
    soundfile.write(scenes / "tram/after.aiff", samples, rate_hz)
    used = sources(build(manifest, replan=True))
    assert used.isdisjoint({"bus/4.wav", "park/before.flac", "tram/after.aiff"})


def test_variants_go_too_even_without_their_original(built, tmp_path):
    item = built.items[0]
    noisy = earmark.vary_benchmark(built, tmp_path / "noisy", {"snr_db": [0]}).root
    only = earmark.select_items(noisy, tmp_path / "only", filters={"snr_db": "0"}).root
    for folder in (noisy, only):
        earmark.withdraw_recording(folder, tmp_path / "scenes" / item.audio[0].sources[0])
        assert not [id_ for id_ in answers(folder) if id_.startswith(item.id)]
        assert len(list((folder / "audio").iterdir())) == len(answers(folder))


def test_an_import_and_a_merge_do_not_bring_it_back(published, imported, tmp_path):
    older = earmark.select_items(imported, tmp_path / "older").root
    name = item_of(imported, "a").audio[0].published_path
    (withdrawal,) = earmark.withdraw_recording(imported, name).corrections
    both = earmark.merge_benchmarks([older, imported], tmp_path / "both")
    for folder in (earmark.import_benchmark(published, imported), both):
        assert list(answers(folder)) == [*"bcd"]
        assert len(list((folder.root / "audio").iterdir())) == 3
    shutil.move(published.parent / "audio/a.wav", tmp_path / "a.wav")
    assert list(answers(earmark.import_benchmark(published, imported))) == [*"bcd"]
    earmark.undo_correction(imported, withdrawal.id)
    assert list(answers(earmark.import_benchmark(published, imported))) == [*"abcd"]


def test_a_slip_withdraws_nothing(built, cli):
    misspelt = cli("fix", built.root, "--withdraw", "bus/4.wv")
    assert (misspelt.status, "Did you mean 'bus/4.wav'" in misspelt.err) == (2, True)
    rendered = cli("fix", built.root, "--withdraw", built.audio_path(built.items[0].audio[0]))
    assert (rendered.status, built.items[0].audio[0].sources[0] in rendered.err) == (2, True)
    assert json.loads(cli("fix", built.root, "--list", "--json").out) == {"corrections": []}
