"""Noticing cheaply that another push is due."""

import time
from pathlib import Path

from earmark.annotation.label_studio.client import LabelStudio
from earmark.annotation.label_studio.pulling import project_mark
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.settings.files import REVIEW_SETTINGS
from earmark.benchmark.stored.folder import BenchmarkFolder

#: A task that was kept for one person is released by time alone, so push at least this often.
_LONGEST_PAUSE_S = 600


def fingerprint(benchmark_root: Path, client: LabelStudio) -> object:
    """A value that changes with the server's tasks and accounts, the items and the policy."""
    review, folder = ReviewFolder(benchmark_root), BenchmarkFolder(benchmark_root)
    mark = project_mark(review) if review.is_started else None
    projects = [project for project in client.projects() if mark and mark in project.description]
    files = (folder.header_path, review.corrections.path, benchmark_root / REVIEW_SETTINGS)
    return (
        [client.last_change(project) for project in projects],
        client.accounts(),
        [path.exists() and path.stat().st_mtime_ns for path in files],
        time.monotonic() // _LONGEST_PAUSE_S,
    )
