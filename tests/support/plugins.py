"""Making this process see plug-ins that a test has installed."""

import subprocess
import sys
from pathlib import Path

import pytest

from earmark.core import plugins
from tests.support import needs

_ROOT = Path(__file__).parents[2]


def install_example(name, target):
    """Installs a package of `examples/` into a folder of its own."""
    uv = needs.program("uv")
    options = ["--quiet", "--no-deps", "--link-mode=copy", "--target", target]
    package = _ROOT / "examples" / name
    subprocess.run(
        [uv, "pip", "install", "--python", sys.executable, *options, package], check=True
    )
    return target


@pytest.fixture
def find_plugins_in(monkeypatch):
    """`find_plugins_in(folder)` treats the folder as site-packages until the test ends."""

    def forget():
        plugins._plugins.cache_clear()
        plugins._working_suites.cache_clear()

    def add(folder):
        monkeypatch.syspath_prepend(folder)
        forget()

    yield add
    forget()


@pytest.fixture
def register(find_plugins_in, tmp_path_factory):
    """`register(checks={"name": "module:Class"})` adds entry points, as installing would."""

    def add(**groups):
        record = tmp_path_factory.mktemp("site-packages") / "outside-1.dist-info"
        record.mkdir()
        (record / "METADATA").write_text("Name: outside\nVersion: 1")
        lines = []
        for group, entries in groups.items():
            lines += [f"[earmark.{group}]", *(f"{name} = {at}" for name, at in entries.items())]
        (record / "entry_points.txt").write_text("\n".join(lines))
        find_plugins_in(record.parent)

    return add


@pytest.fixture(scope="session")
def _installed_tempo(tmp_path_factory):
    return install_example("earmark-tempo", tmp_path_factory.mktemp("site-packages"))


@pytest.fixture
def tempo_suite(_installed_tempo, find_plugins_in, monkeypatch):
    """The example suite, installed for this process and for those that it starts."""
    find_plugins_in(_installed_tempo)
    monkeypatch.setenv("PYTHONPATH", str(_installed_tempo))
