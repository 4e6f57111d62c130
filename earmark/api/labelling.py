"""The review commands for the queue `label`, whose tasks are recordings."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from filelock import FileLock

from earmark.annotation.label_studio.client import LabelStudio
from earmark.annotation.label_studio.pulling import PullSummary
from earmark.annotation.label_studio.pushing import PushSummary
from earmark.annotation.label_studio.task_selection import PushSelection
from earmark.annotation.labelling.folder import LabellingFolder, QueueSettings
from earmark.annotation.labelling.pulling import pull_labels
from earmark.annotation.labelling.pushing import Progress, check_filters, progress_of, push_labels
from earmark.benchmark.decisions.withdrawals import WatchedSources, withdrawals_in
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.cache import Cache
from earmark.upgrades.benchmarks import benchmark_folder

Connect = Callable[[], AbstractContextManager[LabelStudio]]


def labelling_folders(path: Path) -> list[tuple[LabellingFolder, QueueSettings]]:
    """A benchmark's `timed` corpora, or else the folder itself, each with its settings."""
    if not BenchmarkFolder(path).is_finished:
        return [(folder := LabellingFolder(path), folder.settings())] if path.is_dir() else []
    manifest: Any = benchmark_folder(path).read_header().manifest or {}
    found: dict[Path, tuple[LabellingFolder, QueueSettings]] = {}
    for task in (t for t in manifest.get("tasks", {}).values() if t.get("corpus") == "timed"):
        root, labels = Path(task["path"]), task.get("labels")
        root, labels = (root.parent, root) if root.is_file() else (root, labels)
        folder = LabellingFolder(root)
        settings = folder.settings().replace(labels=labels, speakers=task.get("speakers"))
        found.setdefault(root, (folder, settings))
    return list(found.values())


def started_folders(path: Path) -> list[LabellingFolder]:
    return [folder for folder, _ in labelling_folders(path) if folder.is_started]


def push_recordings(path: Path, selection: PushSelection, connect: Connect) -> PushSummary:
    check_filters(selection.filters)
    if not (folders := labelling_folders(path)):
        raise InputError(
            f"{path} is neither a folder of recordings nor a benchmark that was built from a "
            "`timed` corpus. Give the folder that holds the recordings."
        )
    summaries = []
    for folder, settings in folders:
        given = (" ".join(label.split()) for label in selection.labels)
        settings = settings.replace(
            offered=[*dict.fromkeys([*settings.offered, *filter(None, given)])]
        )
        with _claimed(folder, path) as sources:
            recordings = folder.recordings(settings).values()
            if not (settings.offered or any(recording.marks for recording in recordings)):
                raise InputError(
                    f"the recordings in {folder.root} have no labels yet. Name those that "
                    "annotators may use, as in: --label dog --label 'Speaker 1'"
                )
            with connect() as client:
                folder.start(settings)
                summaries.append(
                    push_labels(folder, client, sources, selection.filters, selection.count)
                )
    return reduce(_both_pushes, summaries)


def pull_recordings(folders: Sequence[LabellingFolder], client: LabelStudio) -> PullSummary:
    summary = PullSummary((), 0, (), ())
    for folder in folders:
        with _claimed(folder, folder.root) as sources:
            summary = with_label_files(summary, pull_labels(folder, client, sources).summary)
    return summary


def labelling_progress(folder: LabellingFolder, path: Path) -> Progress:
    with _opened(path) as sources:
        return progress_of(folder, sources)


def with_label_files(summary: PullSummary, labels: PullSummary) -> PullSummary:
    return replace(
        summary,
        label_files=(*summary.label_files, *labels.label_files),
        notes=(*summary.notes, *labels.notes),
    )


def _both_pushes(first: PushSummary, second: PushSummary) -> PushSummary:
    return replace(
        first,
        pulled=with_label_files(first.pulled, second.pulled),
        queues=(*first.queues, *second.queues),
        withdrawn=first.withdrawn + second.withdrawn,
        unplayable=(*first.unplayable, *second.unplayable),
        mislabelled=(*first.mislabelled, *second.mislabelled),
        notes=(*first.notes, *second.notes),
    )


@contextmanager
def _claimed(folder: LabellingFolder, path: Path) -> Iterator[WatchedSources]:
    """Commands on one folder wait for each other."""
    name = digest_of([str(Path.home()), str(folder.root.resolve())])[:16]
    lock = FileLock(Path(tempfile.gettempdir(), f"earmark-labelling-{name}.lock"))
    with lock, _opened(path) as sources:
        yield sources


@contextmanager
def _opened(path: Path) -> Iterator[WatchedSources]:
    """`path` may be a benchmark, which knows its withdrawn recordings. The build makes remarks."""
    log = benchmark_folder(path).items.log() if BenchmarkFolder(path).is_finished else ()
    with Cache() as cache, Workers() as workers, collecting_remarks():
        yield WatchedSources(withdrawals_in(log), cache, workers)
