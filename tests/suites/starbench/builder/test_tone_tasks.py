import csv
from collections import Counter, defaultdict

import numpy as np
import pytest
import soundfile

from earmark.audio.render import render
from earmark.suites.starbench.builder.perception.hearing_levels import peak_dbfs
from earmark.suites.starbench.builder.perception.tone_tasks import (
    DurationPairs,
    LoudnessPairs,
    PitchPairs,
)
from tests.support.corpora import build, digests, write_manifest
from tests.support.media import strongest_frequency_hz
from tests.support.needs import shared_data

FEW_PAIRS = {
    f"sensitivity_{attribute}": {"pairs_per_difference": 2}
    for attribute in ("pitch", "loudness", "duration")
}
CORNERS = {"range_audiogram": {"frequencies_hz": [125, 1000], "levels_db_hl": [-10, 0, 100, 110]}}
SECOND_HALF_SEED = 1  # puts the published cell where the published sample has it
TONES = {"only": [*FEW_PAIRS, *CORNERS]} | FEW_PAIRS | CORNERS


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tones")
    return build(write_manifest(folder, {"perception": TONES}, builder="starbench"))


def tones_in(path):
    """Each stretch of sound, measured from the file alone."""
    samples, rate_hz = soundfile.read(path)
    sounding = np.flatnonzero(samples)
    for run in np.split(sounding, np.flatnonzero(np.diff(sounding) > rate_hz / 2) + 1):
        tone = samples[run[0] : run[-1] + 1]
        yield {
            "start": run[0] / rate_hz,
            "duration": round(len(tone) / rate_hz, 2),
            "pitch": round(strongest_frequency_hz(tone, rate_hz)),
            "loudness": round(20 * np.log10(abs(tone).max()), 1),
            "peak": 20 * np.log10(abs(tone).max()),
        }


@pytest.mark.parametrize("attribute", ["pitch", "loudness", "duration"])
def test_pair_keys_agree_with_the_samples(benchmark, attribute):
    items = [item for item in benchmark.items if item.task == f"sensitivity_{attribute}"]
    for item in items:
        first, second = (tone[attribute] for tone in tones_in(benchmark.audio_path(item.audio[0])))
        assert item.answer == item.choices[2 if first == second else int(second > first)]
    assert Counter(item.choices.index(item.answer) for item in items) == {0: 5, 1: 5, 2: 2}


def test_audiogram_keeps_its_whole_range_without_clipping(benchmark):
    items = [item for item in benchmark.items if item.task == "range_audiogram"]
    assert len(items) == 8
    for item in items:
        (tone,) = tones_in(benchmark.audio_path(item.audio[0]))
        level = peak_dbfs(item.tags["frequency_hz"], item.tags["level_db_hl"]) - 61
        assert tone["loudness"] == pytest.approx(level, abs=0.06)
        assert tone["loudness"] <= 0
        assert tone["start"] == pytest.approx([0.1, 2.9][item.choices.index(item.answer)], abs=1e-3)
        assert (tone["pitch"], tone["duration"]) == (item.tags["frequency_hz"], 2)


def test_tones_match_the_published_samples(tmp_path):
    published = defaultdict(list)
    with shared_data("starbench/homepage_tone_measurements.csv").open() as file:
        for row in csv.DictReader(file):
            published[row["file"]].append(row)
    grid = {"frequencies_hz": [125, 750], "levels_db_hl": [60, 110]}
    tasks = {"perception": {"only": ["range_audiogram"], "range_audiogram": grid}}
    manifest = write_manifest(tmp_path, tasks, builder="starbench", seed=SECOND_HALF_SEED)
    built = build(manifest)
    cell = next(item for item in built.items if item.id == "range_audiogram_750Hz_60dBHL")
    clips = {
        "750Hz_60dBHL_2.wav": (built.audio_path(cell.audio[0]), cell.tags["offset_db"]),
        "level5_988Hz_1245Hz_1.wav": (rendered(PitchPairs().clip(988, 400, 0), tmp_path), 0),
        "level5_49dBHL_73dBHL_2.wav": (rendered(LoudnessPairs().clip(49, 24, 1), tmp_path), 0),
    }
    del published["level5_1700ms_4250ms_1.wav"]  # its layout reveals the answer, so ours differs
    assert clips.keys() == published.keys()
    for name, (path, offset_db) in clips.items():
        info = soundfile.info(path)
        for tone, row in zip(tones_in(path), published[name], strict=True):
            assert (info.samplerate, info.duration) == (
                int(row["sample_rate"]),
                float(row["file_s"]),
            )
            assert tone["start"] == pytest.approx(float(row["start_s"]), abs=1e-3)
            assert tone["start"] + tone["duration"] == pytest.approx(float(row["end_s"]), abs=1e-3)
            assert tone["pitch"] == int(row["hz"])
            assert tone["peak"] - offset_db == pytest.approx(float(row["peak_dbfs"]), abs=0.03)


def rendered(clip, folder):
    render(clip.recipe, folder / f"{clip.recipe_sha256}.wav", clip.encoding)
    return folder / f"{clip.recipe_sha256}.wav"


def test_catch_trials_are_silent(tmp_path):
    grid = {"frequencies_hz": [1000], "levels_db_hl": [50], "catch_trials": 2}
    tasks = {"perception": {"only": ["range_audiogram"], "range_audiogram": grid}}
    built = build(write_manifest(tmp_path, tasks, builder="starbench"))
    silent = [item for item in built.items if item.answer == "There is no sound"]
    assert len(silent) == 2
    assert not soundfile.read(built.audio_path(silent[0].audio[0]))[0].any()


@pytest.mark.slow
def test_a_larger_grid_changes_no_item_and_another_seed_does(benchmark, tmp_path):
    larger = TONES | {"sensitivity_pitch": {"pairs_per_difference": 3}}
    manifest = write_manifest(tmp_path, {"perception": larger}, builder="starbench")
    assert digests(benchmark).items() < digests(build(manifest)).items()
    assert not digests(benchmark).items() <= digests(build(manifest, seed=2)).items()


def test_a_pair_is_centred_in_two_slots_at_the_level_of_its_hearing_level(tmp_path):
    path = rendered(LoudnessPairs().clip(40, 20, 1), tmp_path)
    first, second = tones_in(path)
    assert soundfile.info(path).duration == 9
    assert (first["start"], second["start"]) == pytest.approx((0.2, 5.2), abs=1e-3)
    # dB HL + 7.5 dB at 1 kHz - 100 dB, and a sine peaks 3 dB above its RMS.
    assert (first["peak"], second["peak"]) == pytest.approx((-49.5, -29.5), abs=0.1)


def test_duration_pairs_have_one_length_and_the_same_onsets(tmp_path):
    for base, difference, place in [(500, 0, 0), (1700, 150, 0), (2000, 200, 1)]:
        path = rendered(DurationPairs().clip(base, difference, place), tmp_path)
        tones = list(tones_in(path))
        assert soundfile.info(path).duration == 13.5
        assert [tone["start"] for tone in tones] == pytest.approx([0.5, 7], abs=1e-3)
        assert tones[place]["duration"] == base * (100 + difference) / 100_000
