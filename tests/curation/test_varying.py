import numpy as np
import pytest
import soundfile
from pyroomacoustics.experimental import measure_rt60
from scipy.signal import correlate, welch

import earmark
from earmark.benchmark.item import Clip
from tests.support.corpora import build, digests, write_manifest, write_noise
from tests.support.releases import released
from tests.support.review import question, write_benchmark

RATE_HZ = 16000


@pytest.fixture
def vary(tmp_path):
    """The samples of one clip as they were stored, and then under each level."""

    def samples_under(samples, by, rate_hz=RATE_HZ, **options):
        (tmp_path / "parent/audio").mkdir(parents=True)
        soundfile.write(tmp_path / "parent/audio/q1.wav", samples, rate_hz)
        parent = write_benchmark(tmp_path / "parent", [question()])
        varied = earmark.vary_benchmark(parent, tmp_path / "varied", by, jobs=1, **options)
        return [soundfile.read(varied.audio_path(item.audio[0]))[0] for item in varied.items]

    return samples_under


def chirp(amplitude=0.3, rate_hz=RATE_HZ):
    time_s = np.arange(2 * rate_hz) / rate_hz
    return amplitude * np.sin(2 * np.pi * (200 + 400 * time_s) * time_s)


def snr_db(clean, noisy):
    scale = np.dot(noisy, clean) / np.dot(clean, clean)
    return 10 * np.log10(np.mean((scale * clean) ** 2) / np.mean((noisy - scale * clean) ** 2))


@pytest.mark.parametrize("amplitude", [0.003, 0.95])
@pytest.mark.parametrize("noise", ["white", "pink", "recordings"])
def test_the_measured_snr_is_the_one_asked_for(vary, tmp_path, noise, amplitude):
    if noise == "recordings":
        write_noise(tmp_path / "noises/short.wav", 0.7, 44100, channels=2)
        noise = tmp_path / "noises"
    clean, *noisy = vary(chirp(amplitude), {"snr_db": [30, 5, -5]}, noise=noise)
    assert [snr_db(clean, each) for each in noisy] == pytest.approx([30, 5, -5], abs=0.5)


def test_pink_noise_has_equal_power_in_each_octave(vary):
    _, noisy = vary(chirp(), {"snr_db": -40}, noise="pink")
    hz, power = welch(noisy, RATE_HZ, nperseg=2048)
    low, high = (power[(hz >= start) & (hz < 2 * start)].sum() for start in (250, 2000))
    assert low / high == pytest.approx(1, abs=0.2)


def test_the_measured_reverberation_time_is_the_one_asked_for(vary):
    click = np.r_[0.9, np.zeros(RATE_HZ)]
    _, *rooms = vary(click, {"rt60_s": [0.2, 0.6, 2]})
    measured_s = [measure_rt60(each, RATE_HZ, decay_db=30) for each in rooms]
    assert measured_s == pytest.approx([0.2, 0.6, 2], rel=0.15)


@pytest.mark.parametrize("rate_hz", [8000, 44100])
@pytest.mark.parametrize("by", [{"mp3_kbps": [192, 8]}, {"opus_kbps": [128, 8]}])
def test_a_codec_keeps_the_timing_and_loses_more_at_a_lower_bit_rate(vary, by, rate_hz):
    clean, good, bad = vary(chirp(rate_hz=rate_hz), by, rate_hz)
    assert len(good) == len(bad) == len(clean)
    assert np.argmax(correlate(good, clean)) == len(clean) - 1
    assert snr_db(clean, good) > max(20, snr_db(clean, bad) + 3)


def test_a_low_pass_removes_only_what_is_above_it(vary):
    hiss = np.random.default_rng(0).normal(0, 0.1, 2 * RATE_HZ)
    (hz, before), (_, after) = (welch(each, RATE_HZ) for each in vary(hiss, {"lowpass_hz": 2000}))
    change_db = 10 * np.log10(after / before)
    assert np.abs(change_db[(hz > 100) & (hz < 1800)]).max() < 0.1
    assert change_db[hz > 2400].max() < -50


def test_gain_and_position(vary):
    by = {"gain_db": -20, "position": "start,0.5"}
    clean, quiet, first, middle = vary(chirp(), by, background_s=10)
    assert quiet == pytest.approx(clean / 10, abs=1e-6)
    assert len(first) == len(middle) == 12 * RATE_HZ
    assert snr_db(clean, middle[5 * RATE_HZ :][: len(clean)]) == pytest.approx(20, abs=0.5)
    assert snr_db(clean, first[: len(clean)]) == pytest.approx(20, abs=0.5)


@pytest.mark.slow
def test_variants_are_ordinary_items(built, tmp_path, cli):
    command = (
        "vary",
        built.root,
        "-o",
        tmp_path / "varied",
        "--by",
        "snr_db=10,-5",
        "--by",
        "gain_db=-6",
        "--jobs",
        1,
    )
    assert cli(*command).status == 0
    varied = earmark.open_benchmark(tmp_path / "varied")
    assert digests(built).items() < digests(varied).items()
    first = built.items[0]
    variants = [item for item in varied.items if item.tags.get("original") == first.id]
    assert [(v.tags.get("snr_db"), v.tags.get("gain_db")) for v in variants] == [
        (10, None),
        (-5, None),
        (None, -6),
    ]
    assert {(v.group, v.split, v.answer) for v in variants} == {
        (first.group, first.split, first.answer)
    }
    assert cli("qa", varied.root, "--json").out.count('"check"') == cli(
        "qa", built.root, "--json"
    ).out.count('"check"')
    assert cli("verify", varied.root).status == 0
    assert cli("verify", released(varied.root, tmp_path / "v1", force=False)).status == 0
    cli(*command)
    assert digests(earmark.open_benchmark(varied.root)) == digests(varied)

    recipes = released(varied.root, tmp_path / "recipes", recipes_only=True)
    sources = [tmp_path / "scenes", built.root]
    assert not earmark.rebuild_release(
        recipes, tmp_path / "again", sources=sources, jobs=1
    ).differences


@pytest.mark.slow
def test_a_condition_that_can_change_the_answer_is_refused_for_those_tasks(tmp_path, cli):
    star = build(write_manifest(tmp_path, {"perception": {}}, "starbench"), limit=10)
    by = {"gain_db": -10, "rt60_s": 0.3, "position": 1}
    varied = earmark.vary_benchmark(star, tmp_path / "varied", by, background_s=1, jobs=1)
    made = {(item.task, name) for item in varied.items for name in by if name in item.tags}
    assert ("sensitivity_pitch", "gain_db") in made
    assert not made & {
        ("sensitivity_loudness", "gain_db"),
        ("range_audiogram", "gain_db"),
        ("range_distance", "rt60_s"),
        ("sensitivity_duration", "position"),
        ("range_audiogram", "position"),
    }
    assert any("sensitivity_loudness" in n and "about loudness" in n for n in varied.header.notes)


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("snr=10", "Did you mean 'snr_db'"),
        ("snr_db=10dB", "leave out the unit"),
        ("snr_db=nan", "not a number"),
        ("snr_db=", "has no levels"),
        ("mp3_kbps=33", "MP3 offers only"),
        ("lowpass_hz=9000", "no frequencies above 8000 Hz"),
        ("gain_db=-6", "about loudness"),
    ],
)
def test_a_faulty_condition_is_named_and_nothing_is_written(tmp_path, cli, by, message):
    parent = write_benchmark(tmp_path / "parent", [question(question="Which is louder?")])
    finished = cli("vary", parent, "-o", tmp_path / "varied", "--by", by, "--jobs", 1)
    assert (finished.status, (tmp_path / "varied").exists()) == (2, False)
    assert message in finished.err


def test_missing_audio_is_named(tmp_path):
    parent = write_benchmark(tmp_path / "parent", [question(audio=(Clip(path="audio/x.wav"),))])
    (parent / "audio/x.wav").unlink()
    with pytest.raises(earmark.InputError, match=r"(?s)needs all the audio.*x\.wav"):
        earmark.vary_benchmark(parent, tmp_path / "varied", {"snr_db": 0})


@pytest.mark.parametrize("seed", range(3))
def test_a_silent_stretch_of_the_noise_is_never_taken(vary, tmp_path, seed):
    noise = np.concatenate([np.zeros(60 * RATE_HZ), chirp()[::-1], np.zeros(60 * RATE_HZ)])
    soundfile.write(tmp_path / "noise.wav", noise, RATE_HZ)
    clean, noisy = vary(chirp(), {"snr_db": 10}, noise=tmp_path / "noise.wav", seed=seed)
    assert 10 * np.log10(np.mean(clean**2) / np.mean((noisy - clean) ** 2)) == pytest.approx(
        10, abs=0.1
    )


def test_a_silent_clip_has_no_signal_to_noise_ratio(vary):
    with pytest.raises(earmark.InputError, match="a clip is silent"):
        vary(np.zeros(RATE_HZ), {"snr_db": 10})
