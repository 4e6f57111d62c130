"""What a build makes of awkward recordings and sheets, and what it says about them."""

import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio import ffmpeg
from tests.support.corpora import build, digests, write_manifest
from tests.support.media import sine, strongest_frequency_hz
from tests.support.mmar import sheet_row, write_project
from tests.support.timed_media import pitch_hz, write_video


def sound_of(benchmark, item):
    return soundfile.read(benchmark.audio_path(item.audio[0]))


def test_only_the_item_after_a_gap_is_corrected_and_the_build_says_why(tmp_path, monkeypatch):
    write_video(tmp_path / "talk.mkv", [0, 1, 4, 5, 6, 7], "pcm_s16le")
    rows = [
        sheet_row(id_, url="talk.mkv", timestamp="", start_time=start, end_time=start + 1)
        for id_, start in (("early", 0), ("late", 4))
    ]
    manifest = write_project(tmp_path, rows)
    with monkeypatch.context() as released:  # The released decoder ignored timestamps.
        released.setattr(ffmpeg, "_TIMESTAMP_SLACK_S", 1000)
        released.setattr("earmark.audio.sources.DECODER_VERSION", 1)
        released.setattr("earmark.builders.planning.plan_store._CACHE_KIND", "released")
        before = digests(build(manifest))
    after = build(manifest)
    assert [id_ for id_, digest in digests(after).items() if digest != before[id_]] == ["late"]
    late = next(item for item in after.items if item.id == "late")
    assert strongest_frequency_hz(*sound_of(after, late)) == pytest.approx(pitch_hz(4), abs=2)
    notes = "\n".join(after.header.notes)
    assert "has gaps or has several parts in 1 recording (talk.mkv)" in notes
    assert "Review again 1 item that changed (late)" in notes
    assert "'start_time' as 'start'" in notes


def test_a_piece_whose_channels_cancel_is_heard_and_named(tmp_path):
    (tmp_path / "speech").mkdir()
    for number, sign in enumerate([1, -1, 1]):
        tone = sine(300 + 100 * number, 1, 16_000)
        soundfile.write(tmp_path / f"speech/{number}.wav", np.c_[tone, sign * tone], 16_000)
        (tmp_path / f"speech/{number}.txt").write_text(f"word {number}")
    task = {"corpus": "folder", "path": "speech", "min_s": 2.9, "max_s": 4, "loudness_lufs": -20}
    benchmark = build(write_manifest(tmp_path, {"asr": task}))
    samples, _ = sound_of(benchmark, benchmark.items[0])
    assert min(part.std() for part in np.array_split(samples, 3)) > 0.05
    assert "cancel each other in 1 recording (1.wav)" in "\n".join(benchmark.header.notes)


def test_a_sheets_encoding_is_named_and_can_be_set(tmp_path, cli):
    manifest = write_project(tmp_path, [sheet_row(question="Czy słychać dzwon?")])
    sheet, bench = tmp_path / "sheet.csv", tmp_path / "bench"
    sheet.write_bytes(sheet.read_text("utf-8-sig").encode("cp1250"))

    def built(*options):
        finished = cli("build", manifest, "-o", bench, "--jobs", 1, *options)
        return earmark.open_benchmark(bench).items[0].question, finished.out + finished.err

    question, output = built()
    assert f"was assumed, which gives '{question.split()[1]}'" in output
    assert built("--encoding", "cp1252")[0] == "Czy s³ychaæ dzwon?"
    assert built()[0] == question
    (tmp_path / "sheet.csv.encoding").write_text("cp1251")
    assert built()[0] == "Czy sіychaж dzwon?"
    (tmp_path / "sheet.csv.encoding").write_text("cp1250")
    assert built()[0] == "Czy słychać dzwon?"
    refused = cli("--encoding=polish", "build", manifest, "-o", bench)
    assert (refused.status, "'polish' is not an encoding" in refused.err) == (2, True)
