"""The tutorial's package, installed and run as its page says."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import earmark
from tests.support import needs
from tests.support.releases import rewritten

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/earmark-repeats"
CONTRACT = "from earmark.testing import *; assert_builder_contract('repeats.yaml', 'scratch')"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    target = tmp_path_factory.mktemp("site-packages")
    uv = shutil.which(ROOT / ".tools/uv/bin/uv") or needs.program("uv", "make install-dev")
    options = ["--quiet", "--no-deps", "--link-mode=copy", "--target", target]
    subprocess.run(
        [uv, "pip", "install", "--python", sys.executable, *options, EXAMPLE], check=True
    )
    return target


@pytest.fixture
def python(installed, tmp_path):
    """Runs Python in a folder that has the takes, the manifest and its own copy of the package."""
    shutil.copytree(installed, tmp_path / "packages")
    shutil.copy(EXAMPLE / "try_it.py", tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "packages")}

    def run(*arguments, status=0):
        ended = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True
        )
        assert ended.returncode == status, ended.stderr.decode()
        return (ended.stdout or ended.stderr).decode()

    run("try_it.py")
    run("-m", "earmark", "init", "repeats")
    return run


def test_the_page_shows_the_package_as_it_is():
    assert (EXAMPLE / "earmark_repeats.py").read_text() in (ROOT / "docs/extending.md").read_text()


@pytest.mark.slow
def test_the_tutorial(python, follow, tmp_path, find_plugins_in):
    (tmp_path / "repeats.yaml").unlink()
    find_plugins_in(tmp_path / "packages")
    follow("docs/extending.md")
    accuracy = earmark.open_run(tmp_path / "run").scores.metric("accuracy")
    assert (accuracy.value, accuracy.n, accuracy.chance) == (1, 12, 0.25)
    rewritten(tmp_path / "bench", lambda items: [items[0].replace(question="Count."), *items[1:]])
    report = python("-m", "earmark", "qa", "bench", "--only", "question_mark", "--json")
    assert [finding["check"] for finding in json.loads(report)["findings"]] == ["question_mark"]
    python("-c", CONTRACT)
    assert "| Synthetic takes | CC0 |" in (tmp_path / "scratch/release/README.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sound", "faulty", "breach"),
    [
        ("context.random(piece.key)", "context.random(hash(piece.key))", "deterministic: "),
        ("item_id(context.task, piece.key)", "item_id(context.task, label)", "repeats ids"),
    ],
)
def test_the_contract_catches_a_faulty_builder(python, tmp_path, sound, faulty, breach):
    module = tmp_path / "packages/earmark_repeats.py"
    module.write_text(module.read_text().replace(sound, faulty))
    assert breach in python("-c", CONTRACT, status=1)
