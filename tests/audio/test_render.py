import hashlib
import tracemalloc

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, converted
from earmark.audio.render import recipe_digest, render
from earmark.audio.samples import Shape
from earmark.audio.sources import whole_file
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.audio.wav import wav_header, wav_size_bytes
from earmark.release.lock import decoded_digest
from tests.support.corpora import write_noise

RATES_HZ = st.sampled_from([8000, 16000, 22050, 44100, 48000])


def tone(frequency_hz=440, rate_hz=16000, frames=16000, peak_dbfs=-6):
    return Tone(frequency_hz=frequency_hz, rate_hz=rate_hz, frames=frames, peak_dbfs=peak_dbfs)


def level_db(samples):
    return 20 * np.log10(samples.std())


@pytest.mark.parametrize(
    ("subtype", "encoding"),
    [
        ("PCM_16", "pcm16"),
        ("PCM_24", "pcm24"),
        ("PCM_32", "pcm32"),
        ("FLOAT", "float32"),
        ("DOUBLE", "float64"),
    ],
)
def test_cutting_and_joining_keeps_every_sample_and_the_subtype(tmp_path, subtype, encoding):
    source = tmp_path / "in.wav"
    soundfile.write(source, np.random.default_rng(0).uniform(-1, 1, (200_001, 1)), 16000, subtype)
    span = whole_file(source)
    recipe = Join(parts=(span.cut(150_000, 50_001), span.cut(0, 150_000)))
    render(recipe, tmp_path / "out.wav", encoding, {span.digest: source})
    assert soundfile.info(tmp_path / "out.wav").subtype == subtype
    assert (tmp_path / "out.wav").stat().st_size == wav_size_bytes(recipe.shape, encoding)
    expected = np.roll(soundfile.read(source)[0], 50_001)
    np.testing.assert_array_equal(soundfile.read(tmp_path / "out.wav")[0], expected)


def test_digests_are_those_that_the_format_describes(tmp_path):
    rendered = render(tone(), tmp_path / "a.wav")
    soundfile.write(tmp_path / "a.flac", *soundfile.read(tmp_path / "a.wav", dtype="int16"))
    assert rendered.sha256 == hashlib.sha256((tmp_path / "a.wav").read_bytes()).hexdigest()
    assert decoded_digest(tmp_path / "a.flac") == rendered.sha256


def test_resampling_keeps_the_band_and_lets_nothing_fold_back():
    def resampled(frequency_hz):
        return converted(tone(frequency_hz, 44100, 441_000), 16000, 1).samples()[1000:-1000]

    assert level_db(resampled(7000)) == pytest.approx(-9.01, abs=0.05)
    assert level_db(resampled(9000)) < -100


@settings(derandomize=True, deadline=None)
@given(RATES_HZ, RATES_HZ, st.integers(1, 3000), st.integers(1, 3), st.integers(1, 2))
def test_conversion_yields_the_promised_shape(from_hz, to_hz, frames, channels, to_channels):
    noise = Noise(rate_hz=from_hz, frames=frames, channels=channels, rms_dbfs=-20, seed=1)
    recipe = converted(noise, to_hz, to_channels)
    assert recipe.samples().shape == (recipe.shape.frames, to_channels)
    assert abs(recipe.shape.duration_s - noise.shape.duration_s) <= 1 / to_hz


def test_mixing_down_averages_the_channels(tmp_path):
    samples = write_noise(tmp_path / "a.wav", channels=3)
    span = whole_file(tmp_path / "a.wav")
    mono = converted(span, 16000, 1).samples({span.digest: tmp_path / "a.wav"})
    np.testing.assert_allclose(mono[:, 0], samples.mean(axis=1) / 2**15, atol=1e-7)


def test_mix_sums_layers_across_block_edges():
    low, high = tone(frames=140_000), Gain(of=tone(880, frames=9000), gain_db=-20)
    expected = np.zeros((144_000, 1))
    expected[:140_000] += low.samples()
    expected[135_000:] += tone(880, frames=9000).samples() / 10
    mix = Mix(layers=(Layer(of=low), Layer(of=high, start_frame=135_000)))
    np.testing.assert_allclose(mix.samples(), expected, atol=1e-12)


def test_opposite_fades_keep_the_power():
    steady = tone(frames=100, peak_dbfs=0)
    rising, falling = Fade(of=steady, in_frames=100), Fade(of=steady, out_frames=100)
    np.testing.assert_allclose(
        rising.samples() ** 2 + falling.samples() ** 2, steady.samples() ** 2
    )


def test_clipping_is_counted_and_never_wraps(tmp_path):
    rendered = render(tone(peak_dbfs=6), tmp_path / "a.wav")
    expected = tone(peak_dbfs=6).samples()[:, 0]
    assert rendered.clipped_samples == np.count_nonzero(abs(expected) > 1)
    np.testing.assert_allclose(
        soundfile.read(tmp_path / "a.wav")[0], expected.clip(-1, 1), atol=4e-5
    )


def test_parts_of_different_rates_cannot_be_joined():
    with pytest.raises(ValueError, match="one rate"):
        Join(parts=(tone(), tone(rate_hz=8000)))


def test_stored_recipe_comes_back_equal():
    mix = Mix(layers=(Layer(of=Fade(of=tone(), in_frames=5), start_frame=3),))
    clip = ClipPlan(recipe=Join(parts=(mix, converted(tone(rate_hz=8000), 16000, 1))))
    restored = ClipPlan.model_validate_json(clip.model_dump_json())
    assert restored.recipe == clip.recipe
    assert restored.recipe_sha256 == clip.recipe_sha256


def test_address_follows_settings_encoding_and_step_version(monkeypatch):
    addresses = {recipe_digest(tone(), "pcm16"), recipe_digest(tone(441), "pcm16")}
    addresses.add(recipe_digest(tone(), "pcm24"))
    monkeypatch.setattr(Tone, "STEP", "tone/next")
    assert len(addresses | {recipe_digest(tone(), "pcm16")}) == 4


def test_a_long_join_streams(tmp_path):
    recipe = Join(parts=(Silence(rate_hz=16000, frames=160_000),) * 200)
    tracemalloc.start()
    render(recipe, tmp_path / "long.wav")
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < (tmp_path / "long.wav").stat().st_size / 20


def test_a_clip_over_four_gibibytes_gets_an_rf64_header(tmp_path):
    shape = Shape(48000, 2, round(6.3 * 3600 * 48000))
    with (tmp_path / "huge.wav").open("wb") as file:
        file.write(wav_header(shape, "pcm16"))
        file.truncate(wav_size_bytes(shape, "pcm16"))  # sparse, so it takes no disk
    info = soundfile.info(tmp_path / "huge.wav")
    assert (info.format, info.frames) == ("RF64", shape.frames)
