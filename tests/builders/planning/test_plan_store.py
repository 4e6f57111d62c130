"""A stored plan serves until anything changes that it depends on."""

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


@pytest.fixture
def planned_tasks(monkeypatch):
    names, plan_task = [], planning.plan_task

    def noting(task, last_build, context, file):
        names.append(context.task)
        return plan_task(task, last_build, context, file)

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


def test_a_stored_plan_serves_again_after_it_has_moved_in_the_plan(manifest, planned_tasks):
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


def test_a_correction_or_a_lost_clip_plans_no_task_again(manifest, planned_tasks):
    rebuild(manifest)
    bench = earmark.open_benchmark(manifest.with_name("bench"))
    earmark.fix_item(bench.root, bench[0].id, {"question": "Where?"})
    before = files_of(bench.root / "audio")
    shutil.rmtree(bench.root / "audio")
    assert rebuild(manifest).rendered_clips == len(before)
    assert (files_of(bench.root / "audio"), planned_tasks) == (before, ["asc", "mc"])
    assert earmark.open_benchmark(bench.root)[0].question == "Where?"


def test_a_plan_from_git_counts_and_not_the_stored_one(manifest, planned_tasks):
    rebuild(manifest)
    plan = manifest.with_name("bench") / "plan.jsonl"
    plan.write_text("".join(plan.read_text().splitlines(keepends=True)[1:]))
    rebuild(manifest)
    assert planned_tasks == ["asc", "mc", "asc"]


def test_a_damaged_stored_plan_is_made_again(manifest, cache_folder):
    rebuild(manifest)
    before = files_of(bench := manifest.with_name("bench"))
    for path in (stored := list(cache_folder.glob("*/plans/*/*"))):
        path.write_text(path.read_text().replace("bus", "cow"))
    (bench / "items.jsonl").touch()
    rebuild(manifest)
    assert (len(stored), files_of(bench)) == (2, before)
