import io

import matplotlib.image
import numpy as np
import pytest
import soundfile

from earmark.audio.decode import decode, measure, read_samples
from earmark.audio.errors import UnreadableAudio
from earmark.audio.flac import measure_flac16, read_flac16
from earmark.audio.transcode import file_recipe, mp3_bytes
from tests.support.corpora import write_noise
from tests.support.media import sine, strongest_frequency_hz, write_media

WAV_SUBTYPES = [
    subtype
    for subtype in soundfile.available_subtypes("WAV")
    if not subtype.startswith("MPEG")  # libsndfile cannot write it; FFmpeg does below
]
FFMPEG_FORMATS = [
    ("a.mp3", "libmp3lame", None),
    ("mp3-inside.wav", "libmp3lame", None),
    ("a.m4a", "aac", None),
    ("lossless.m4a", "alac", None),
    ("a.opus", "libopus", None),
    ("a.mp4", "aac", "mpeg4"),
    ("a.webm", "libopus", "libvpx"),
    ("a.mkv", "flac", "mpeg4"),
]


def assert_holds_tone(path, duration_s, slack_s):
    samples, rate_hz = read_samples(path)
    assert measure(path).frames == len(samples) == sum(map(len, decode(path)))
    assert len(samples) / rate_hz == pytest.approx(duration_s, abs=slack_s)
    assert strongest_frequency_hz(samples[:, 0], rate_hz) == pytest.approx(440, abs=2)
    assert samples.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.1)
    np.testing.assert_array_equal(
        np.concatenate(list(decode(path, 5001, 6000))),
        np.concatenate(list(decode(path)))[5001:6000],
    )


@pytest.mark.parametrize(
    ("name", "subtype"),
    [("a.wav", subtype) for subtype in WAV_SUBTYPES]
    + [("a.flac", "PCM_24"), ("a.au", "ULAW"), ("a.ogg", "VORBIS"), ("a.aiff", "PCM_16")],
)
def test_reads_what_libsndfile_writes(tmp_path, name, subtype):
    soundfile.write(tmp_path / name, sine(440, 2, 8000), 8000, subtype)
    assert_holds_tone(tmp_path / name, 2, slack_s=0.07)


@pytest.mark.parametrize(("name", "codec", "video_codec"), FFMPEG_FORMATS)
def test_reads_what_ffmpeg_writes(tmp_path, name, codec, video_codec):
    write_media(tmp_path / name, sine(440, 2, 48000), 48000, codec, video_codec)
    assert_holds_tone(tmp_path / name, 2, slack_s=0.05)


def test_reads_six_channel_extensible_wav(tmp_path):
    samples = write_noise(tmp_path / "six.wav", channels=6, format="WAVEX", subtype="PCM_24")
    np.testing.assert_array_equal(read_samples(tmp_path / "six.wav")[0] * 2**15, samples)


def test_length_of_an_mp3_without_a_length_tag_comes_from_decoding(tmp_path):
    loud_then_silent = np.r_[np.random.default_rng(0).normal(0, 0.2, 32000), np.zeros(128000)]
    path = tmp_path / "vbr.mp3"
    soundfile.write(path, loud_then_silent, 16000, bitrate_mode="VARIABLE", compression_level=0.2)
    path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4), 1))
    assert abs(soundfile.info(path).duration - 10) > 1, "the header should mislead"
    assert measure(path).duration_s == pytest.approx(10, abs=0.2)


@pytest.mark.parametrize("size", [b"\xff\xff\xff\xff", b"\x00\xf0\xff\x7f", bytes(4)])
def test_wav_written_to_a_pipe_is_whole(tmp_path, size):
    path = tmp_path / "piped.wav"
    samples = write_noise(path)
    content = path.read_bytes()
    path.write_bytes(content[:4] + size + content[8:40] + size + content[44:])
    np.testing.assert_array_equal(
        np.concatenate(list(decode(path, 0, measure(path).frames))), samples
    )


def test_format_is_told_by_content_not_by_name(tmp_path):
    write_media(tmp_path / "a.m4a", sine(440, 2, 48000), 48000, "aac").rename(tmp_path / "a:1.wav")
    assert_holds_tone(tmp_path / "a:1.wav", 2, slack_s=0.05)


@pytest.mark.parametrize("suffix", ["wav", "flac", "au", "aiff", "ogg", "mp3", "m4a", "webm"])
def test_truncated_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    if codec := {"m4a": "aac", "webm": "libopus"}.get(suffix):
        write_media(path, sine(440, 10, 48000), 48000, codec, movflags="faststart")
    else:
        write_noise(path, 10)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(UnreadableAudio, match=rf"cut\.{suffix}.*truncated"):
        measure(path)


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "is empty"), (b"<html>404</html>" * 9, "no known format")]
)
def test_file_that_is_not_audio_is_refused(tmp_path, content, reason):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(UnreadableAudio, match=reason):
        measure(tmp_path / "a.wav")


def test_header_without_samples_is_refused(tmp_path):
    write_noise(tmp_path / "a.wav", 0)
    with pytest.raises(UnreadableAudio, match="no samples"):
        measure(tmp_path / "a.wav")


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", [0.1, np.nan], 8000, "FLOAT")
    with pytest.raises(UnreadableAudio, match="not numbers"):
        read_samples(tmp_path / "a.wav")


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64", "AIFF"])
@pytest.mark.parametrize("channels", [1, 2, 5])
def test_24_bit_spans_equal_libsndfiles(tmp_path, container, channels):
    samples = np.random.default_rng(0).uniform(-1, 1, (140_001, channels))
    with soundfile.SoundFile(
        tmp_path / "a", "w", 48000, channels, "PCM_24", format=container
    ) as file:
        file.title = "odd"  # a chunk before the samples
        file.write(samples)
    expected = soundfile.read(tmp_path / "a", dtype="int32", always_2d=True)[0]
    for start, end in [(0, None), (7, 9), (5, 140_001)]:
        decoded = np.concatenate(list(decode(tmp_path / "a", start, end)))
        np.testing.assert_array_equal(decoded, expected[start:end])


@pytest.mark.parametrize("channels", [1, 2, 8])
@pytest.mark.parametrize("level", [0, 1])
def test_whole_flac_files_equal_libsndfiles(tmp_path, channels, level):
    tone = sine(440, 9.5, 16000)[:, np.newaxis]
    samples = tone + np.random.default_rng(0).uniform(-0.5, 0.5, (len(tone), channels))
    soundfile.write(tmp_path / "a.flac", samples, 16000, compression_level=level)
    expected = soundfile.read(tmp_path / "a.flac", dtype="int16", always_2d=True)[0]
    assert measure_flac16(tmp_path / "a.flac") == (16000, channels, len(tone))
    np.testing.assert_array_equal(read_flac16(tmp_path / "a.flac", len(tone)), expected)
    for start, end in [(0, len(tone)), (0, 5000), (7, len(tone))]:
        decoded = np.concatenate(list(decode(tmp_path / "a.flac", start, end)))
        np.testing.assert_array_equal(decoded, expected[start:end])


@pytest.mark.parametrize("frames", [1, 4095, 4096, 4097, 8192, 9000])
@pytest.mark.parametrize("trailer", [b"", b"TAG" + bytes(125)], ids=["plain", "tagged"])
def test_a_flac_is_measured_however_it_ends(tmp_path, frames, trailer):
    soundfile.write(path := tmp_path / "a.flac", sine(440, 1, 16000)[:frames], 16000)
    path.write_bytes(path.read_bytes() + trailer)
    assert measure(path) == (16000, 1, frames)


@pytest.mark.parametrize("frames", [3 * 4096, 3 * 4096 + 100])
def test_a_flac_cut_at_any_byte_is_not_taken_at_its_word(tmp_path, frames):
    samples = np.zeros(frames, np.int16)  # silent packets are so small that several end the file
    samples[:4096] = np.random.default_rng(0).integers(-2, 2, 4096)
    soundfile.write(path := tmp_path / "a.flac", samples, 16000)
    intact = path.read_bytes()
    for size in range(len(intact)):
        path.write_bytes(intact[:size])
        assert measure_flac16(path) is None, size


def test_a_flipped_bit_anywhere_in_a_flacs_sound_is_refused(tmp_path):
    frames = len(write_noise(path := tmp_path / "a.flac"))
    intact, generator = path.read_bytes(), np.random.default_rng(0)
    for position in generator.integers(intact.index(b"\xff\xf8", 42), len(intact), 200):
        damaged = bytearray(intact)
        damaged[position] ^= 1 << generator.integers(8)
        path.write_bytes(damaged)
        with pytest.raises(UnreadableAudio, match=r"a\.flac.*(damaged|truncated)"):
            list(decode(path, 0, frames))


def test_an_mp3_with_cover_art_has_the_length_of_its_sound(tmp_path):
    plain = write_media(tmp_path / "plain.mp3", sine(440, 10, 16000), 16000, "libmp3lame")
    picture = io.BytesIO()
    matplotlib.image.imsave(picture, np.random.default_rng(0).random((200, 200)), format="png")
    frame = b"\0image/png\0\3\0" + picture.getvalue()
    frame = b"APIC" + len(frame).to_bytes(4) + bytes(2) + frame
    size = bytes(len(frame) >> shift & 0x7F for shift in (21, 14, 7, 0))
    sound = plain.read_bytes()
    (tmp_path / "art.mp3").write_bytes(
        b"ID3\3\0\0" + size + frame + sound[sound.index(b"\xff\xf3") :]
    )
    assert measure(tmp_path / "art.mp3") == measure(plain)
    assert_holds_tone(tmp_path / "art.mp3", 10, slack_s=0.05)


@pytest.mark.slow
def test_two_minutes_of_silent_stereo_vorbis_are_read_and_previewed(tmp_path):
    """Writing so much in one call kills some builds of libsndfile, so we write in blocks."""
    with soundfile.SoundFile(tmp_path / "a.ogg", "w", 44100, 2) as file:
        for _ in range(120):
            file.write(np.zeros((44100, 2)))
    recipe, locations = file_recipe(tmp_path / "a.ogg")
    (tmp_path / "a.mp3").write_bytes(mp3_bytes(recipe.shape, recipe.blocks(locations), 0.7))
    assert measure(tmp_path / "a.mp3") == recipe.shape == (44100, 2, 120 * 44100)
