"""Every built-in builder keeps the contract, and the real readers take its release."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile

import earmark
from earmark.core.plugins import plugin_names
from earmark.testing import assert_builder_contract
from tests.support.corpora import build, write_manifest, write_noise
from tests.support.mmar import RUBRIC, sheet_row, write_project
from tests.support.releases import released
from tests.support.timed_labels import random_labels, write_corpus

pytestmark = pytest.mark.slow


def audiomarathon(folder):
    for label in ("bus", "metro", "park", "tram"):
        for number in range(6):
            write_noise(folder / f"scenes/{label}/{number}.wav", 0.3, 48000, 2, subtype="PCM_24")
    form = {"rate_hz": 48000, "channels": 2, "encoding": "pcm24", "min_s": 0.9, "max_s": 3}
    tasks = {"asc": {"corpus": "folder", "path": "scenes", **form}}
    return write_manifest(folder, tasks, splits={"dev": 0.5, "test": 0.5})


def mmar(folder):
    reasoning = {"thinking": "Each step is higher.", "cue": ["steps"], "rubric": RUBRIC}
    rows = [sheet_row(f"q{n}", timestamp=f"0:0{n},0:0{n + 2}", **reasoning) for n in range(3)]
    return write_project(folder, rows)


def starbench(folder):
    perception = {
        "only": ["range_audiogram", "range_azimuth"],
        "range_audiogram": {"frequencies_hz": [1000], "levels_db_hl": [-10, 50]},
        "range_azimuth": {"grid": {60: 1, 240: 1}},
        "binaural": {"source_s": 1.2},
    }
    tasks = {"perception": perception, "temporal": {"simulated": 1}}
    return write_manifest(folder, tasks, "starbench")


def mmae(folder):
    return write_manifest(folder, {"procedural": {"items": 3, "duration_s": 6}}, "mmae")


def timeline(folder):
    write_corpus(folder / "corpus", {f"r{n}": random_labels(n, 200) for n in range(3)}, 200)
    task = {"path": "corpus", "max_s": 60}
    return write_manifest(folder, {"count": task, "when": task | {"answers": "open"}}, "timeline")


MANIFESTS = {make.__name__: make for make in (audiomarathon, mmar, starbench, mmae, timeline)}

# In a process of its own, where the libraries are offline from their import on.
READ_WITH_THE_REAL_LIBRARIES = """
import json, pathlib, sys
from importlib.machinery import PathFinder

class WithoutTorch(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name.startswith("torch") else super().find_spec(name, *rest)

sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutTorch
import datasets, mlcroissant

assert not datasets.config.TORCH_AVAILABLE
for folder in map(pathlib.Path, sys.argv[1:]):
    croissant = mlcroissant.Dataset(folder / "croissant.json")
    found = {"warnings": sorted(croissant.metadata.ctx.issues.warnings), "rows": {}}
    for split, rows in datasets.load_dataset(str(folder)).items():
        assert rows.features["audio"] == datasets.List(datasets.Audio())
        columns = [name for name in ("audio", "reference_audio") if name in rows.features]
        for name in columns:
            rows = rows.cast_column(name, datasets.List(datasets.Audio(decode=False)))
        for row in rows:
            clips = [clip["bytes"].hex() for name in columns for clip in row.pop(name)]
            found["rows"][row["id"]] = {**row, "split": split, "clips": clips}
    (folder.parent / "found.json").write_text(json.dumps(found))
"""


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in MANIFESTS}
    # All are called `release`, so one must not get another's rows from the cache of `datasets`.
    releases = [
        released(build(MANIFESTS[name](folder)), folder / "release", shard_mb=1)
        for name, folder in folders.items()
    ]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path_factory.mktemp("hf-home"))}
    command = [sys.executable, "-c", READ_WITH_THE_REAL_LIBRARIES, *releases]
    subprocess.run(command, env=os.environ | offline, check=True)
    return folders


@pytest.mark.parametrize("name", plugin_names("builders"))
def test_the_builder_keeps_the_contract(name, tmp_path):
    layout = None if name == "timeline" else name  # it has no published files to resemble
    assert_builder_contract(MANIFESTS[name](tmp_path), tmp_path, layout=layout)


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_dry_run_finds_nothing_to_change_after_a_build(name, tmp_path):
    built = build(manifest := MANIFESTS[name](tmp_path))
    summary = earmark.build_benchmark(manifest, built.root, dry_run=True, jobs=1)
    assert (summary.items, summary.rendered_clips) == (len(built), 0)


@pytest.mark.parametrize("name", MANIFESTS)
def test_datasets_gets_our_samples_and_mlcroissant_finds_no_fault(name, loaded):
    benchmark = earmark.open_benchmark(loaded[name] / "bench")
    found = json.loads((loaded[name] / "found.json").read_text())
    assert found["warnings"] == []
    assert len(found["rows"]) == len(benchmark.items)
    forms = set()
    for item in benchmark.items:
        row = found["rows"][item.id]
        for field in ("task", "question", "answer", "split", "group"):
            assert row[field] == getattr(item, field)
        assert (tuple(row["choices"]), json.loads(row["tags"])) == (item.choices, item.tags)
        for clip, content in zip(item.clips, row["clips"], strict=True):
            with soundfile.SoundFile(io.BytesIO(bytes.fromhex(content))) as theirs:
                samples = theirs.read(always_2d=True)
                forms.add((theirs.channels, theirs.subtype))
            ours, rate_hz = soundfile.read(benchmark.audio_path(clip), always_2d=True)
            assert (theirs.samplerate, samples.shape) == (rate_hz, ours.shape)
            for channel in range(clip.channels):
                assert np.array_equal(samples[:, channel], ours[:, channel])
    expected = {"audiomarathon": {(2, "PCM_24")}, "starbench": {(2, "PCM_16"), (1, "FLOAT")}}
    assert expected.get(name, {(1, "PCM_16")}) <= forms
