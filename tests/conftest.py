import os
from collections import Counter

import pytest

from tests.support import needs
from tests.support.cli import run_earmark

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["DO_NOT_TRACK"] = "1"

pytest_plugins = [
    "tests.support.browser",
    "tests.support.cluster",
    "tests.support.endpoint",
    "tests.support.hub",
    "tests.support.llama",
    "tests.support.videos",
    "tests.support.manual",
    "tests.support.plugins",
]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Every test has its own cache, and none can spend a developer's API key."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("EARMARK_CACHE", str(folder))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return folder


@pytest.fixture(autouse=True, scope="session")
def _cache_for_wider_fixtures(tmp_path_factory):
    os.environ["EARMARK_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cli(capsys):
    """`cli("build", manifest, "-o", folder)` runs the command in this process."""
    return lambda *arguments: run_earmark(arguments, capsys)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests go to one worker, and so do all that need Label Studio, so it starts once."""
    for item in items:
        group = "label-studio" if "server" in item.fixturenames else item.nodeid.split("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so there a skip means that an install step is missing."""
    report = yield
    if report.skipped and os.environ.get("EARMARK_FAIL_ON_SKIP"):
        reason = str(report.longrepr)
        if "cannot be installed" not in reason:
            report.outcome, report.longrepr = "failed", f"Skipped, but CI should provide: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_terminal_summary(terminalreporter):
    """One line for each cause of skips, and last the command that installs the missing programs."""
    yield
    skipped = terminalreporter.stats.get("skipped", ())
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    missing = sorted(reason for reason in reasons if reason.startswith(needs.NOT_INSTALLED))
    for reason in sorted(reasons.keys() - missing):
        terminalreporter.line(f"Skipped {reasons[reason]}: {reason}", yellow=True)
    if missing:
        count = sum(reasons[reason] for reason in missing)
        names = ", ".join(reason.removeprefix(needs.NOT_INSTALLED) for reason in missing)
        terminalreporter.line(f"Skipped {count} for lack of {names}.", yellow=True)
        terminalreporter.line("To install what is missing, run: make test-programs", bold=True)
