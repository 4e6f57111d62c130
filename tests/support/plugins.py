"""Making this process see plug-ins that a test has installed."""

import pytest

from earmark.core import plugins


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
