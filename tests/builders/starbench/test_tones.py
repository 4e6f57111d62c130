from collections import Counter

import numpy as np
import pytest
import soundfile

import earmark
from earmark.builders.starbench.levels import peak_dbfs
from tests.support.corpora import build, digests, write_manifest
from tests.support.media import strongest_frequency_hz

FEW_PAIRS = {
    f"sensitivity_{attribute}": {"pairs_per_difference": 2}
    for attribute in ("pitch", "loudness", "duration")
}
CORNERS = {"range_audiogram": {"frequencies_hz": [125, 1000], "levels_db_hl": [-10, 0, 100, 110]}}


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tones")
    return build(write_manifest(folder, {"perception": FEW_PAIRS | CORNERS}, builder="starbench"))


def tones_in(benchmark, item):
    """Each stretch of sound, measured from the file alone."""
    samples, rate_hz = soundfile.read(benchmark.audio_path(item.audio[0]))
    sounding = np.flatnonzero(samples)
    for run in np.split(sounding, np.flatnonzero(np.diff(sounding) > rate_hz / 2) + 1):
        tone = samples[run[0] : run[-1] + 1]
        yield {
            "start": run[0] / rate_hz,
            "duration": round(len(tone) / rate_hz, 2),
            "pitch": round(strongest_frequency_hz(tone, rate_hz)),
            "loudness": round(20 * np.log10(abs(tone).max()), 1),
        }


@pytest.mark.parametrize("attribute", ["pitch", "loudness", "duration"])
def test_pair_keys_agree_with_the_samples(benchmark, attribute):
    items = [item for item in benchmark.items if item.task == f"sensitivity_{attribute}"]
    for item in items:
        first, second = (tone[attribute] for tone in tones_in(benchmark, item))
        assert item.answer == item.choices[2 if first == second else int(second > first)]
    assert Counter(item.choices.index(item.answer) for item in items) == {0: 5, 1: 5, 2: 2}


def test_audiogram_keeps_its_whole_range_without_clipping(benchmark):
    items = [item for item in benchmark.items if item.task == "range_audiogram"]
    assert len(items) == 8
    for item in items:
        (tone,) = tones_in(benchmark, item)
        level = peak_dbfs(item.tags["frequency_hz"], item.tags["level_db_hl"]) - 61
        assert tone["loudness"] == pytest.approx(level, abs=0.06)
        assert tone["loudness"] <= 0
        assert tone["start"] == pytest.approx([0.1, 2.9][item.choices.index(item.answer)], abs=1e-3)
        assert (tone["pitch"], tone["duration"]) == (item.tags["frequency_hz"], 2)


@pytest.mark.parametrize(
    ("frequency_hz", "level_db_hl", "measured_dbfs"),
    [(750, 60, -28.47), (1000, 49, -40.48), (1000, 73, -16.48), (988, 65, -24.43)],
)
def test_level_law_matches_the_published_samples(frequency_hz, level_db_hl, measured_dbfs):
    assert peak_dbfs(frequency_hz, level_db_hl) == pytest.approx(measured_dbfs, abs=0.03)


def test_default_grids_have_the_published_sizes(tmp_path):
    manifest = write_manifest(tmp_path, {"perception": None}, builder="starbench")
    summary = earmark.build_benchmark(manifest, tmp_path / "bench", dry_run=True)
    sizes = {task.task: task.items for task in summary.tasks}
    assert sizes.items() >= {"range_audiogram": 143, **dict.fromkeys(FEW_PAIRS, 120)}.items()


def test_a_larger_grid_changes_no_item_and_another_seed_does(benchmark, tmp_path):
    larger = FEW_PAIRS | CORNERS | {"sensitivity_pitch": {"pairs_per_difference": 3}}
    manifest = write_manifest(tmp_path, {"perception": larger}, builder="starbench")
    assert digests(benchmark).items() < digests(build(manifest)).items()
    assert not digests(benchmark).items() <= digests(build(manifest, seed=2)).items()
