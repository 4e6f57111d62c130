"""A folder keeps its items when a newer version of a task would plan other ones."""

import pytest

import earmark
from earmark.suites.starbench.builder.spatial import simulated_scenes
from earmark.suites.starbench.builder.spatial.task import Spatial
from tests.support.corpora import digests, write_manifest, write_noise
from tests.support.starbench import build_star

pytestmark = pytest.mark.slow

ROOMS = {"booth": {"size_m": [5, 5, 3], "max_order": 0, "listeners_m": [[2.5, 2.5, 1.5]]}}
BINAURAL = {"sources": "dry", "source_s": 0.5, "rooms": ROOMS}
SPATIAL = {"simulated": 2, "binaural": BINAURAL}


@pytest.fixture
def older(tmp_path, monkeypatch):
    """A folder that a first design, with longer clips, has built."""
    for name in ("a", "b"):
        write_noise(tmp_path / "dry" / f"{name}.wav", 0.2)
    with monkeypatch.context() as patch:
        patch.setattr(Spatial, "DESIGN", 1)
        patch.setattr(simulated_scenes, "_SPARE_S", 2.5)
        return digests(build_star(tmp_path, spatial=SPATIAL))


def rebuilt(folder, name="bench", tasks=SPATIAL, **options):
    manifest = write_manifest(folder, {"spatial": tasks}, "starbench", qa={"thresholds": {}})
    summary = earmark.build_benchmark(manifest, folder / name, jobs=1, limit=99, **options)
    return digests(earmark.open_benchmark(folder / name)), " ".join(summary.notes)


def test_they_stay_with_a_note_until_replan(tmp_path, older):
    found, notes = rebuilt(tmp_path)
    assert found == older
    assert "kept 2 items that an earlier Earmark planned. `--replan` brings better ones" in notes
    found, notes = rebuilt(tmp_path, replan=True)
    assert not found.items() & older.items()
    assert "earlier Earmark" not in notes


def test_more_items_are_added_beside_them_and_fewer_remove_only_the_surplus(tmp_path, older):
    more, _ = rebuilt(tmp_path, tasks=SPATIAL | {"simulated": 3})
    assert (len(more), older.items() < more.items()) == (3, True)
    fewer, _ = rebuilt(tmp_path, tasks=SPATIAL | {"simulated": 1})
    assert (len(fewer), fewer.items() < older.items()) == (1, True)


@pytest.mark.parametrize("change", ["setting", "recording"])
def test_a_change_that_affects_them_is_obeyed_and_reported(tmp_path, older, change):
    tasks = SPATIAL | {"binaural": BINAURAL | {"gain_db": -9}} if change == "setting" else SPATIAL
    if change == "recording":
        write_noise(tmp_path / "dry" / "a.wav", 0.3)
    found, notes = rebuilt(tmp_path, tasks=tasks)
    assert (len(found), found.items() & older.items()) == (2, set())
    assert "did not keep 2 items" in notes


def test_a_row_of_a_sheet_in_the_same_task_still_follows_the_sheet(tmp_path, older):
    write_noise(tmp_path / "street.wav", channels=2)
    header = "url,category,question,choice_a,choice_b,answer\n"
    seen = []
    for answer in "AB":
        (tmp_path / "q.csv").write_text(f"{header}street.wav,relation,Which?,Bus,Car,{answer}\n")
        found, _ = rebuilt(tmp_path, tasks=SPATIAL | {"sheet": "q.csv"})
        (added,) = found.items() - older.items()
        assert len(found) == 3
        seen.append(added)
    assert seen[0] != seen[1]


def test_they_stay_in_a_folder_that_continues_a_release(tmp_path, older):
    earmark.release_benchmark(tmp_path / "bench", "1.0.0", tmp_path / "v1", force=True)
    found, notes = rebuilt(tmp_path, "continued", from_release=tmp_path / "v1")
    assert found == older
    assert "kept 2 items" in notes
