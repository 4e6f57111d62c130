"""Recordings are read as a player plays them: on their own clock, in all parts and channels."""

import av
import numpy as np
import pytest
import soundfile

from earmark.audio.decode import measure, read_samples
from earmark.audio.edits import Convert, Span, converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import whole_file
from tests.support.media import sine, strongest_frequency_hz, write_media
from tests.support.timed_media import pitch_hz, write_video

RATE_HZ = 48_000


def rendered(path, change=lambda span: span):
    span = whole_file(path)
    return change(span).samples({span.digest: path})


def second(path, start_s):
    return rendered(path, lambda span: span.cut(start_s * RATE_HZ, RATE_HZ))[:, 0]


@pytest.mark.parametrize(
    ("name", "codec", "seconds"),
    [
        ("late.mp4", "aac", [3, 4, 5, 6]),
        ("late.mkv", "flac", [3, 4, 5, 6]),
        ("late.ts", "mp2", [3, 4, 5, 6]),
        ("gap.mkv", "libopus", [0, 3, 4, 5, 6]),
        ("gaps.mkv", "pcm_s16le", [0, 2, 5, 6]),
    ],
)
def test_a_cut_holds_what_a_player_plays_at_that_time(tmp_path, name, codec, seconds):
    path = write_video(tmp_path / name, seconds, codec)
    assert strongest_frequency_hz(second(path, 5), RATE_HZ) == pytest.approx(pitch_hz(5), abs=3)
    assert not second(path, 1)[RATE_HZ // 10 : -RATE_HZ // 10].any()
    assert measure(path).duration_s == pytest.approx(7, abs=0.1)


def test_only_a_cut_that_reaches_the_gap_gets_a_new_recipe(tmp_path):
    span = whole_file(write_video(tmp_path / "gap.mkv", [0, 1, 4], "pcm_s16le"))
    intact = whole_file(write_video(tmp_path / "intact.mp4", [0, 1], "aac"))
    released_fields = {"step", "digest", "rate_hz", "channels", "start_frame", "frames"}
    for unchanged in (span.cut(0, 2 * RATE_HZ), intact):
        assert unchanged.model_dump().keys() == released_fields
        assert unchanged.step == "span/1"
    assert span.cut(RATE_HZ, 2 * RATE_HZ).model_dump().keys() > released_fields


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def tone_file(path, frequency_hz, rate_hz, channels=1):
    samples = np.repeat(sine(frequency_hz, 2, rate_hz)[:, np.newaxis], channels, axis=1)
    subtype = "OPUS" if path.suffix == ".opus" else None
    soundfile.write(path, samples, rate_hz, subtype, format="OGG" if subtype else None)
    return path


@pytest.mark.parametrize(
    ("suffix", "second_rate_hz", "second_channels"),
    [
        ("ogg", 48_000, 1),
        ("opus", 48_000, 1),
        ("mp3", 48_000, 1),
        ("mp3", 32_000, 1),
        ("mp3", 44_100, 2),
    ],
)
def test_files_that_were_joined_are_read_to_the_end(
    tmp_path, suffix, second_rate_hz, second_channels
):
    first = tone_file(tmp_path / f"a.{suffix}", 500, RATE_HZ)
    last = tone_file(tmp_path / f"b.{suffix}", 900, second_rate_hz, second_channels)
    samples, rate_hz = read_samples(joined(tmp_path / f"both.{suffix}", first, last))
    assert (len(samples) / rate_hz, rate_hz) == (pytest.approx(4, abs=0.2), RATE_HZ)
    assert strongest_frequency_hz(samples[-RATE_HZ:, 0], rate_hz) == pytest.approx(900, abs=3)


def test_joined_ogg_files_that_ffmpeg_cannot_read_are_refused(tmp_path):
    parts = tone_file(tmp_path / "a.ogg", 500, RATE_HZ), tone_file(tmp_path / "b.ogg", 500, 8000, 2)
    with pytest.raises(UnreadableAudio, match="different formats"):
        measure(joined(tmp_path / "both.ogg", *parts))


def test_an_ogg_file_joined_to_itself_is_twice_as_long(tmp_path):
    once = tone_file(tmp_path / "a.ogg", 500, RATE_HZ)
    assert measure(joined(tmp_path / "b.ogg", once, once)).duration_s == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(
    "trailer", [bytes(333), bytes(40_000), b"APETAGEX" + bytes(200), b"x" * 900]
)
def test_bytes_after_an_mp3_change_no_sound(tmp_path, trailer):
    path = write_media(tmp_path / "a.mp3", sine(440, 3, RATE_HZ), RATE_HZ, "libmp3lame")
    clean = read_samples(path)[0]
    path.write_bytes(path.read_bytes() + trailer)
    padded = read_samples(path)[0]
    np.testing.assert_array_equal(padded[: len(clean)], clean)
    assert len(padded) - len(clean) < RATE_HZ / 10


def test_an_mp3_that_lost_its_middle_is_refused(tmp_path):
    path = write_media(tmp_path / "a.mp3", sine(440, 10, RATE_HZ), RATE_HZ, "libmp3lame")
    content = path.read_bytes()
    path.write_bytes(content[:20_000] + bytes(20_000) + content[40_000:])
    with pytest.raises(UnreadableAudio, match=r"truncated|damaged"):
        measure(path)


def write_surround(path, codec, speaker):
    speakers = [channel.name for channel in av.AudioLayout("5.1").channels]
    samples = np.zeros((6, RATE_HZ), np.float32)
    samples[speakers.index(speaker)] = sine(80, 1, RATE_HZ)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=RATE_HZ, layout="5.1")
        frame = av.AudioFrame.from_ndarray(samples, "fltp", "5.1")
        frame.sample_rate, frame.pts = RATE_HZ, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.flac", "flac"), ("a.opus", "libopus"), ("a.m4a", "aac")],
)
@pytest.mark.parametrize(
    ("speaker", "heard"),
    [("FL", [1, 0]), ("FR", [0, 1]), ("FC", [1, 1]), ("BR", [0, 1]), ("LFE", [0, 0])],
)
def test_surround_is_mixed_down_by_its_layout(tmp_path, name, codec, speaker, heard):
    path = write_surround(tmp_path / name, codec, speaker)
    stereo = rendered(path, lambda span: converted(span, 16_000, 2))
    mono = rendered(path, lambda span: converted(span, 16_000, 1))
    assert list(stereo.std(axis=0) > 0.02) == heard
    assert (mono.std() > 0.02) == any(heard)


def test_a_full_surround_mix_does_not_clip(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full((100, 6), 0.999), RATE_HZ)
    assert 0.99 < rendered(tmp_path / "a.wav", lambda span: converted(span, RATE_HZ, 2)).max() <= 1


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3"])
def test_only_the_stretch_whose_channels_cancel_uses_one_channel(tmp_path, name):
    left = sine(300, 8, 16_000)
    right = left * np.repeat([1, -0.95], len(left) // 2)
    soundfile.write(path := tmp_path / name, np.c_[left, right], 16_000)
    span = Span(**whole_file(path).as_fields())
    assert isinstance(converted(span.cut(0, 48_000), 16_000, 1), Convert)
    cancelling = converted(span.cut(80_000, 32_000), 16_000, 1).samples({span.digest: path})
    assert cancelling.std() == pytest.approx(left.std(), rel=0.1)
