from collections import Counter, defaultdict

import pytest
import soundfile
import yaml

import earmark
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.suites.starbench.builder import BUILDER
from earmark.suites.starbench.builder.perception.task import Perception
from tests.support.corpora import write_manifest, write_noise
from tests.support.media import sine
from tests.support.starbench import build_star, level_db, right_minus_left_db, write_sofa

pytestmark = pytest.mark.slow

SHORT = {"source_s": 0.5}


def one_task(folder, task, grid, **binaural):
    perception = {"only": [task], task: {"grid": grid}, "binaural": SHORT | binaural}
    return build_star(folder, perception=perception)


def heard(benchmark, item):
    return [soundfile.read(benchmark.audio_path(clip))[0] for clip in item.audio]


def test_default_grids_have_the_published_sizes(tmp_path):
    manifest = write_manifest(tmp_path, {"perception": None}, builder="starbench")
    summary = earmark.build_benchmark(manifest, tmp_path / "bench", dry_run=True)
    assert [task.items for task in summary.tasks] == [143, 96, 72, 51, 120, 120, 120, 120, 64, 45]


def test_balanced_keys_are_equally_common(tmp_path):
    manifest = write_manifest(tmp_path, {"perception": {"balance_keys": True}}, builder="starbench")
    earmark.build_benchmark(manifest, tmp_path / "bench", limit=1, jobs=1)
    keys = defaultdict(Counter)
    for item in BenchmarkFolder(tmp_path / "bench").read_plan():
        keys[item.task][item.answer] += 1
    assert list(keys["sensitivity_azimuth"].values()) == [60, 60]
    halves = keys.pop("range_audiogram").values()
    assert max(halves) - min(halves) <= 11  # each of the frequencies has an odd number of levels
    assert all(len(each) > 1 == len(set(each.values())) for each in keys.values())


def test_a_very_near_source_neither_clips_nor_loses_its_lead(tmp_path):
    (tmp_path / "dry").mkdir()
    soundfile.write(tmp_path / "dry" / "whistle.wav", sine(2500, 0.5, 44100, 0.9), 44100)
    benchmark = one_task(tmp_path, "range_distance", {0.1: 2, 2: 2}, sources="dry")
    assert not any(item.audio[0].clipped_samples for item in benchmark.items)
    levels = [level_db(heard(benchmark, item)[0]) for item in benchmark.items]
    assert min(levels[:2]) > max(levels[2:]) + 10
    assert benchmark.items[0].audio[0].sources == ("whistle.wav",)


def test_an_unmeasured_direction_is_recorded_or_refused(tmp_path):
    (item,) = one_task(tmp_path, "range_elevation", {-75: 1}).items
    assert item.details["heard_as"][0]["elevation_deg"] == -40
    with pytest.raises(earmark.InputError, match=r"no measurement at azimuth \d+°, elevation -75°"):
        one_task(tmp_path, "range_elevation", {-75: 1}, unmeasured="error")


def test_a_distance_that_fits_no_room_is_refused(tmp_path):
    with pytest.raises(earmark.InputError, match="would keep the source inside a room"):
        one_task(tmp_path, "range_distance", {40: 1})


def test_own_head_room_and_sources(tmp_path):
    write_sofa(tmp_path / "head.sofa")
    write_noise(tmp_path / "dry" / "hiss.flac", channels=2)
    rooms = {"booth": {"size_m": [5, 5, 3], "absorption": 0.9, "listeners_m": [[2.5, 2.5, 1.5]]}}
    settings = {"sofa": "head.sofa", "sources": "dry", "rooms": rooms}
    benchmark = one_task(tmp_path, "range_azimuth", {60: 1, 240: 1}, **settings)
    right, left = (right_minus_left_db(heard(benchmark, item)[0]) for item in benchmark.items)
    assert left < -10 < 10 < right


def test_a_mistyped_subtask_is_answered_with_the_nearest(tmp_path):
    with pytest.raises(earmark.InputError, match="Did you mean 'range_azimuth'"):
        build_star(tmp_path, perception={"only": ["range_azimut"]})


def test_the_shipped_manifest_states_the_defaults():
    tasks = yaml.safe_load(BUILDER.template)["tasks"]
    assert Perception.model_validate(tasks["perception"]) == Perception()


@pytest.mark.parametrize("seed", range(5))
def test_rooms_and_lengths_are_independent_of_the_answer(tmp_path, seed):
    manifest = write_manifest(tmp_path, {"perception": None}, builder="starbench", seed=seed)
    summary = earmark.build_benchmark(manifest, tmp_path / "bench", limit=1, jobs=1)
    assert not [note for note in summary.notes if "border" in note or "too small" in note]
    lengths = defaultdict(lambda: defaultdict(set))
    for item in BenchmarkFolder(tmp_path / "bench").read_plan():
        lengths[item.task][item.answer].add(item.audio[0].recipe.shape.frames)
    for task, by_answer in lengths.items():
        assert len(set(map(frozenset, by_answer.values()))) == 1, task


def test_a_distance_on_a_border_is_pointed_out(tmp_path):
    notes = one_task(tmp_path, "range_distance", {2: 1, 3: 1}).header.notes
    assert ["distance_m 3 lies on the border" in note for note in notes] == [True]
