"""An unchanged rebuild skips planning, and any change to what the build read ends that."""

import json
import shutil
import time
from dataclasses import replace

import pytest
import yaml

import earmark
from earmark.benchmark.decisions.corrections import corrections_log
from earmark.builders import building
from earmark.builders.planning import plan as planning
from earmark.core.storage.files import write_text
from tests.support.corpora import label_manifest, write_manifest, write_noise


@pytest.fixture
def plans(monkeypatch):
    """How often a plan has been made."""
    made, make_plan = [], building.make_plan
    monkeypatch.setattr(building, "make_plan", lambda *given: made.append(1) or make_plan(*given))
    return made


@pytest.fixture
def manifest(tmp_path):
    """Its table lies beside the output, and names audio elsewhere."""
    label_manifest(tmp_path, labels=("bus", "park"), files=3)
    rows = [f"../scenes/{label}/{n}.wav,{label}\n" for label in ("bus", "park") for n in range(4)]
    (folder := tmp_path / "project").mkdir()
    (folder / "clips.csv").write_text("path,label\n" + "".join(rows))
    lengths = {"min_s": 0.9, "max_s": 3}
    tasks = {
        "asc": {"corpus": "table", "path": "clips.csv", **lengths},
        "mc": {"corpus": "folder", "path": "music", **lengths},
    }
    for label in ("folk", "jazz"):
        write_noise(folder / "music" / label / "1.wav")
    return write_manifest(folder, tasks)


def rebuild(manifest, **options):
    time.sleep(0.03)  # an input written within a tick of the start counts as changed meanwhile
    return earmark.build_benchmark(manifest, manifest.parent / "bench", jobs=1, **options)


def test_an_unchanged_rebuild_tells_the_same_without_planning(manifest, plans):
    rebuild(manifest)
    quick, slow = rebuild(manifest), rebuild(manifest, replan=True)
    assert (quick, len(plans)) == (slow, 2)
    assert quick.left_out


CHANGES = {
    "listed audio": lambda folder: write_noise(folder.parent / "scenes/bus/0.wav", 0.4),
    "listed audio appears": lambda folder: write_noise(folder.parent / "scenes/bus/3.wav"),
    "table": lambda folder: (folder / "clips.csv").touch(),
    "new label": lambda folder: write_noise(folder / "music/rock/1.wav"),
    "source removed": lambda folder: (folder.parent / "scenes/bus/0.wav").unlink(),
    "clip removed": lambda folder: next((folder / "bench/audio").iterdir()).unlink(),
    "correction": lambda folder: write_text(corrections_log(folder / "bench").path, ""),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_plans_again(change, manifest, plans):
    rebuild(manifest)
    CHANGES[change](manifest.parent)
    rebuild(manifest)
    assert len(plans) == 2


@pytest.mark.parametrize("options", [{"seed": 2}, {"limit": 1}, {"dry_run": True}])
def test_other_options_plan_again(options, manifest, plans):
    rebuild(manifest)
    rebuild(manifest, **options)
    assert len(plans) == 2


def test_a_source_that_changes_during_a_build_is_picked_up_by_the_next(manifest, monkeypatch):
    def change_then_write(clip_files, folder, write_to=building.ClipFiles.write_to):
        write_noise(manifest.parent / "music/folk/1.wav", 2)
        return write_to(clip_files, folder)

    with monkeypatch.context() as patch:
        patch.setattr(building.ClipFiles, "write_to", change_then_write)
        rebuild(manifest)
    assert rebuild(manifest).changes.changed == 1


def test_a_build_that_was_overtaken_while_planning_writes_nothing(manifest, monkeypatch):
    def overtaken(*given, make_plan=building.make_plan):
        monkeypatch.setattr(building, "make_plan", make_plan)
        rebuild(manifest, seed=9)
        return make_plan(*given)

    monkeypatch.setattr(building, "make_plan", overtaken)
    with pytest.raises(earmark.EarmarkError, match="another command changed"):
        rebuild(manifest)
    assert earmark.open_benchmark(manifest.parent / "bench").header.manifest["seed"] == 9


@pytest.fixture
def planned_tasks(monkeypatch):
    names, plan_task = [], planning.plan_task

    def noting(task, settings, context, *others):
        names.append(context.task)
        return plan_task(task, settings, context, *others)

    monkeypatch.setattr(planning, "plan_task", noting)
    return names


def change_settings(manifest, change):
    settings = yaml.safe_load(manifest.read_text())
    change(settings)
    manifest.write_text(json.dumps(settings))


def files_of(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda manifest: CHANGES["listed audio"](manifest.parent), ["asc"]),
        (lambda manifest: CHANGES["new label"](manifest.parent), ["mc"]),
        (lambda m: change_settings(m, lambda s: s["tasks"]["mc"].update(question="?")), ["mc"]),
        (lambda manifest: change_settings(manifest, lambda s: s["tasks"].pop("asc")), []),
        (lambda manifest: change_settings(manifest, lambda s: s.update(seed=7)), ["asc", "mc"]),
    ],
)
def test_only_a_changed_task_is_planned_again_and_the_result_is_the_same(
    change, expected, manifest, planned_tasks, cache_folder
):
    bench, twin = manifest.with_name("bench"), manifest.with_name("twin")
    rebuild(manifest)
    shutil.copytree(bench, twin)
    change(manifest)
    planned_tasks.clear()
    quick = rebuild(manifest)
    assert planned_tasks == expected
    assert rebuild(manifest).changes.unchanged == quick.items
    assert planned_tasks == expected
    shutil.rmtree(cache_folder)
    slow = earmark.build_benchmark(manifest, twin, jobs=1)
    assert (replace(slow, path=bench), files_of(twin)) == (quick, files_of(bench))


def test_a_kept_part_serves_again_after_it_has_moved_in_the_plan(manifest, planned_tasks):
    rebuild(manifest)
    for count in (1, 2):
        change_settings(manifest, lambda s, count=count: s["tasks"]["asc"].update(count=count))
        rebuild(manifest)
    assert planned_tasks == ["asc", "mc", "asc", "asc"]


def test_with_several_splits_every_task_is_planned_again(manifest, planned_tasks):
    change_settings(manifest, lambda s: s.update(splits={"dev": 0.5, "test": 0.5}))
    rebuild(manifest)
    CHANGES["new label"](manifest.parent)
    rebuild(manifest)
    assert planned_tasks == ["asc", "mc"] * 2


def test_a_plan_that_waits_on_disk_gives_the_same_benchmark(manifest, monkeypatch, cache_folder):
    rebuild(manifest)
    shutil.rmtree(cache_folder)
    monkeypatch.setattr("earmark.builders.planning.item_spool._MOST_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr("earmark.audio.source_locations._MOST_IN_MEMORY", 1)
    earmark.build_benchmark(manifest, manifest.with_name("twin"), jobs=1)
    assert files_of(manifest.with_name("twin")) == files_of(manifest.with_name("bench"))
