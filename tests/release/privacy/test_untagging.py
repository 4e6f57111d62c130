import hashlib
import shutil
import struct
import subprocess

import numpy as np
import pytest
import soundfile

import earmark
from earmark.api.releasing import diff_benchmarks, verify_benchmark
from earmark.audio.decode import read_samples
from earmark.audio.tags.copying import has_tags
from earmark.benchmark.decisions.approvals import InheritedReview, inherited_log
from tests.support.cli import read_jsonl
from tests.support.corpora import write_noise
from tests.support.releases import all_bytes, released

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg command")

SECRET = b"ANSWER_dog"
TAGS = "-metadata title=ANSWER_dog -metadata:s:a title=ANSWER_dog"
COVER = "-f lavfi -i color=s=32x32:d=0.04 -map 0 -map 1 -c:v png -disposition:v attached_pic"
VIDEO = "-f lavfi -i testsrc=s=32x32:d=3"
APE_ITEM = struct.pack("<II", len(SECRET), 0) + b"Title\0" + SECRET
APE_TAG = APE_ITEM + b"APETAGEX" + struct.pack("<4I8x", 2000, len(APE_ITEM) + 32, 1, 0)


def converted(folder, name, arguments):
    write_noise(folder / "plain.wav", 3)
    command = ["ffmpeg", "-v", "error", "-i", folder / "plain.wav", *arguments.split()]
    subprocess.run([*command, folder / name], check=True)
    return folder / name


def table_of(clip):
    table = clip.with_name("quiz.csv")
    table.write_text(f"id,audio,question,choices,answer\na,{clip.name},What is it?,dog|cat,dog\n")
    return table


def packed(clip):
    out = released(table_of(clip), clip.with_name("out"))
    release = earmark.open_benchmark(out)
    return out, release.audio_path(release[0].audio[0])


def assert_only_the_audio_is_packed(clip):
    out, copy = packed(clip)
    assert SECRET not in all_bytes(out)
    assert b"PNG" not in copy.read_bytes()
    assert not has_tags(copy)
    assert copy.stat().st_size < clip.stat().st_size
    (before, old_rate), (after, new_rate) = read_samples(clip), read_samples(copy)
    assert old_rate == new_rate
    np.testing.assert_array_equal(before, after)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("a.wav", ""),
        ("a.wav", "-c:a pcm_s24le -write_bext 1 -metadata description=ANSWER_dog"),
        ("a.wav", "-rf64 always"),
        ("a.aiff", "-write_id3v2 1"),
        ("a.flac", COVER),
        ("a.mp3", f"{COVER} -write_id3v1 1"),
        ("a.mp3", "-ar 44100 -q:a 4"),
        ("a.aac", "-write_id3v2 1 -write_apetag 1"),
        ("a.ogg", ""),
        ("a.opus", ""),
        ("a.m4a", COVER),
        ("a.m4a", "-ar 44100"),
        ("a.m4a", "-c:a alac"),
        ("a.mp4", VIDEO),
        ("a.webm", VIDEO),
        ("a.mkv", VIDEO),
        ("a.caf", ""),
    ],
)
def test_tags_go_and_the_samples_stay(tmp_path, name, arguments):
    clip = converted(tmp_path, name, f"{arguments} {TAGS}")
    assert SECRET in clip.read_bytes()
    assert_only_the_audio_is_packed(clip)


@pytest.mark.parametrize(
    ("name", "ending"),
    [
        *(
            ("a.wav", chunk + struct.pack("<I", 10) + SECRET)
            for chunk in (b"iXML", b"id3 ", b"JUNK")
        ),
        *((name, APE_TAG) for name in ("a.mp3", "a.flac")),
        ("a.flac", (b"TAG" + SECRET).ljust(128, b"\0")),
    ],
)
def test_tags_that_follow_the_audio_go_too(tmp_path, name, ending):
    clip = converted(tmp_path, name, "-bitexact")
    clip.write_bytes(clip.read_bytes() + ending)
    assert_only_the_audio_is_packed(clip)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_joined_files_lose_the_tags_of_every_part(tmp_path, name):
    clip = converted(tmp_path, name, "-bitexact")
    clip.write_bytes(clip.read_bytes() + converted(tmp_path, f"b{name}", TAGS).read_bytes())
    out, copy = packed(clip)
    assert SECRET not in all_bytes(out)
    np.testing.assert_array_equal(read_samples(clip)[0], read_samples(copy)[0])


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.ogg", "a.mp3"])
def test_a_file_without_tags_stays_byte_for_byte(tmp_path, name):
    soundfile.write(clip := tmp_path / name, np.sin(np.arange(16_000) / 9) / 4, 16_000)
    assert packed(clip)[1].read_bytes() == clip.read_bytes()


@pytest.fixture
def tagged(tmp_path, cli):
    cli("import", table_of(converted(tmp_path, "a.flac", TAGS)), "-o", tmp_path / "bench")
    return tmp_path / "bench"


@pytest.mark.parametrize("withhold", [[], ["test"]])
def test_the_release_equals_its_folder(tagged, tmp_path, withhold):
    out = released(tagged, tmp_path / "out", withhold=withhold)
    assert verify_benchmark(out).is_equal
    assert verify_benchmark(tagged, against=out).is_equal
    metadata = released(tagged, tmp_path / "metadata", "0.1", metadata_only=True)
    for other in (tagged, metadata):
        assert diff_benchmarks(other, out).unchanged == diff_benchmarks(out, other).unchanged == 1
    for number, previous in enumerate((out, metadata, tagged)):
        later = released(tagged, tmp_path / f"{number}", "2", withhold=withhold, previous=previous)
        assert "0 added, 0 removed, 0 changed" in (later / "README.md").read_text()
    release = earmark.open_benchmark(out)
    digest = hashlib.sha256(release.audio_path(release[0].audio[0]).read_bytes()).hexdigest()
    assert read_jsonl(out / "items.jsonl")[0]["audio"][0]["sha256"] == digest


def test_approvals_and_corrections_hold_in_an_import_of_the_release(tagged, tmp_path, cli):
    earmark.fix_item(tagged, "a", {"answer": "cat"})
    digest = earmark.open_benchmark(tagged)[0].digest
    approval = InheritedReview(item="a", digest=digest, outcome="approved", origin="quiz")
    inherited_log(tagged).append(approval)
    imported = cli("import", released(tagged, tmp_path / "out"), "-o", tmp_path / "copy")
    assert (imported.status, "no longer" in imported.out) == (0, False)
    assert earmark.review_status(tmp_path / "copy").states == {"a": "approved"}
    assert earmark.open_benchmark(tmp_path / "copy")[0].answer == "cat"
    assert diff_benchmarks(tagged, tmp_path / "copy").unchanged == 1


def test_the_folder_scores_a_run_on_its_withheld_release(tagged, tmp_path):
    out = released(tagged, tmp_path / "out", withhold=["test"])
    assert earmark.open_benchmark(tagged)[0].audio[0].sha256.encode() not in all_bytes(out)
    run = earmark.evaluate_model(out, lambda prompt: "dog", tmp_path / "run")
    scored = earmark.score_predictions(tagged, run.path, tmp_path / "scored")
    assert scored.scores.outcomes["correct"] == 1


@pytest.mark.parametrize("asked", ["folder", "release"])
def test_a_run_on_either_is_scored_by_the_other(tagged, tmp_path, asked):
    both = {"folder": tagged, "release": released(tagged, tmp_path / "out")}
    run = earmark.evaluate_model(both.pop(asked), lambda prompt: "dog", tmp_path / "run")
    scored = earmark.score_predictions(*both.values(), run.path, tmp_path / "scored")
    assert scored.scores.outcomes["correct"] == 1
