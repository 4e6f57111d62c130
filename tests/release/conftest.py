import shutil

import pytest

import earmark
from tests.support.corpora import build, label_manifest
from tests.support.releases import released


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A corpus, its benchmark with two splits, and a release of that. None may be changed."""
    folder = tmp_path_factory.mktemp("private folder")
    build(label_manifest(folder, splits={"dev": 0.5, "test": 0.5}))
    released(folder / "bench", folder / "release", shard_mb=0.1)
    return folder


@pytest.fixture
def bench(project, tmp_path):
    return earmark.open_benchmark(shutil.copytree(project / "bench", tmp_path / "bench"))


@pytest.fixture
def release(project, tmp_path):
    return shutil.copytree(project / "release", tmp_path / "release")
