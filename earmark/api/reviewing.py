"""Reviewing a benchmark in Label Studio."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from earmark.annotation.label_studio.client import LabelStudio, connected, connected_to
from earmark.annotation.label_studio.pulling import PullSummary, pull
from earmark.annotation.label_studio.pushing import PushSummary, push
from earmark.annotation.label_studio.server import NEXT_WORK_PATH, ServerFolder
from earmark.annotation.label_studio.server_address import DEFAULT_HOST, DEFAULT_PORT, ServerAddress
from earmark.annotation.label_studio.task_selection import PushSelection, TaskSelector
from earmark.annotation.label_studio.watching import fingerprint
from earmark.annotation.labelling.folder import LabellingFolder
from earmark.annotation.queues import LABEL_QUEUE, form_names
from earmark.annotation.verdicts.baseline import write_baseline
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.annotation.workflow.status import ReviewStatus, status_of
from earmark.api.labelling import (
    pull_recordings,
    push_recordings,
    started_folders,
    with_label_files,
)
from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from earmark.core.digests import digest_of
from earmark.core.errors import EarmarkError, InputError, import_extra
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.runs.folder import Run
from earmark.upgrades.benchmarks import benchmark_folder


@dataclass(frozen=True)
class ReviewServer:
    url: str
    #: The link with which annotators make their accounts.
    invitation: str
    #: The file that holds the maintainer's login and token.
    account_path: Path
    #: Blocks while the server runs, and raises EarmarkError if it fails.
    wait: Callable[[], None]
    #: The one link that leads each annotator to their next task.
    link: str
    #: Whether the server's process has not ended.
    is_running: Callable[[], bool]


@contextmanager
def serve_review(
    port: int = DEFAULT_PORT, *, host: str = DEFAULT_HOST, public_url: str | None = None
) -> Iterator[ReviewServer]:
    """Run Earmark's own Label Studio for the block, installing it on first use.

    Args:
        host: The address to listen on. By default, only this machine can connect.
        public_url: The address at which annotators reach it, such as that of a reverse proxy.
    """
    address = ServerAddress(host, port, public_url)
    import_extra("label_studio_sdk", "review")  # fail now, not after a long installation
    home = ServerFolder()
    with home.running(address) as (account, process):

        def wait() -> None:
            if process.wait():
                raise home.failure("stopped")

        with connected_to(account.url, account.token) as client:
            client.public_url = address.url
            invitation = f"{client.invitation()}&next={NEXT_WORK_PATH}"
        yield ReviewServer(
            address.url,
            invitation,
            home.account_path,
            wait,
            link=address.url + NEXT_WORK_PATH,
            is_running=lambda: process.poll() is None,
        )


def push_review(
    benchmark: StrPath,
    *,
    queue: str | None = None,
    filters: Mapping[str, str | Sequence[str]] | None = None,
    flagged: StrPath | None = None,
    sample: float = 1,
    people: int | None = None,
    run: StrPath | None = None,
    count: int | None = None,
    labels: Sequence[str] = (),
) -> PushSummary:
    """Pull, then send each item to the queue that the benchmark's policy asks for next.

    Args:
        queue: Send the items to this queue instead.
        filters: Only items whose task, split, group, id or tag has such a value.
        flagged: Only the items that this output of `earmark qa --json` warns about.
        sample: Only this share of each task's items.
        people: How many people review each item in `queue`.
        run: For the queue "errors", the run whose wrong answers are to be labelled.
        count: For a collecting queue, how many forms there should be in all. For "label", the most
            tasks that should be open.
        labels: For the queue "label", the labels to offer besides those that exist. `benchmark` may
            then be a folder of recordings.
    """
    selection = PushSelection(
        queue=queue,
        filters={k: [v] if isinstance(v, str) else v for k, v in (filters or {}).items()},
        flagged=Path(flagged) if flagged else None,
        sample=sample,
        people=people,
        run=Path(run) if run else None,
        count=count,
        labels=[labels] if isinstance(labels, str) else labels,
    )
    return _push(Path(benchmark), selection, connected)


def watch_review(
    benchmark: StrPath, selection: PushSelection | None = None, interval_s: float = 2
) -> Iterator[PushSummary | EarmarkError | None]:
    """Push whenever something has changed, without end.

    After each look it yields the push, or None if nothing had changed. An error is yielded too and
    does not end the watch, because a build or a restart of the server causes one for a while.
    """
    path, selection = Path(benchmark), selection or PushSelection()
    while True:
        try:
            with connected() as client:
                pushed = None
                while True:
                    # Look before pushing, so that work which arrives meanwhile is noticed next.
                    roots = [path, *(folder.state for folder in started_folders(path))]
                    if (current := [fingerprint(root, client) for root in roots]) == pushed:
                        yield None
                    else:
                        yield _push(path, selection, lambda: nullcontext(client))
                    pushed = current
                    time.sleep(interval_s)
        except EarmarkError as error:
            yield error
            time.sleep(interval_s)


def _is_labelling(path: Path, selection: PushSelection) -> bool:
    """A folder of recordings has no other queue, so it need not be named again."""
    return selection.queue == LABEL_QUEUE or (not selection.queue and is_being_labelled(path))


def is_being_labelled(path: Path) -> bool:
    return LabellingFolder(path).is_started


def _push(
    path: Path, selection: PushSelection, connect: Callable[[], AbstractContextManager[LabelStudio]]
) -> PushSummary:
    if _is_labelling(path, selection):
        return push_recordings(path, selection, connect)
    with _claimed(path, may_be_new=selection.queue in form_names()) as opened:
        selector = TaskSelector(opened, selection)
        with connect() as client:
            ReviewFolder(opened.root).start()
            labelled = pull_recordings(started_folders(path), client)
            summary = push(opened, client, selector)
            return replace(summary, pulled=with_label_files(summary.pulled, labelled))


def pull_review(benchmark: StrPath) -> PullSummary:
    """Append the server's new verdicts to the benchmark's log, and apply their corrections.

    The work of the queue "label" goes into label files beside the recordings.
    """
    path = Path(benchmark)
    if (folders := started_folders(path)) and not ReviewFolder(path).is_started:
        with connected() as client:
            return pull_recordings(folders, client)
    with _claimed(path) as opened, connected() as client:
        if not ReviewFolder(opened.root).is_started:
            raise InputError(f"nothing has been pushed yet. Run: earmark review push {benchmark}")
        return with_label_files(pull(opened, client).summary, pull_recordings(folders, client))


def review_status(benchmark: StrPath | Benchmark) -> ReviewStatus:
    """Each item's state, whether the policy is met, and statistics. It needs no server."""
    return status_of(_read(benchmark))


def review_baseline(benchmark: StrPath | Benchmark, output: StrPath) -> Run:
    """Score the blind answers into the run folder `output`, over the items that have one."""
    with Cache() as cache, Workers() as workers:
        return write_baseline(_read(benchmark), Path(output), cache, workers)


def _read(source: StrPath | Benchmark) -> Benchmark:
    if not isinstance(source, Benchmark):
        path = Path(source)
        if ReviewFolder(path).is_started and not BenchmarkFolder(path).is_finished:
            return _unbuilt(path)
    return open_benchmark(source)


def _unbuilt(path: Path) -> Benchmark:
    """An empty benchmark, because annotators can collect rows before the first build."""
    return Benchmark(path, Header(name=path.resolve().name), ())


def prepare_review(path: Path) -> bool:
    """Check the folder, or start one for collected rows. Returns whether it has items."""
    if is_being_labelled(path):
        return True
    is_new = not path.exists() or (path.is_dir() and not any(path.iterdir()))
    _check_reviewable(path, may_be_new=is_new)
    if is_new:
        with _claimed(path, may_be_new=True):
            ReviewFolder(path).start()
    return BenchmarkFolder(path).is_finished


def _check_reviewable(path: Path, may_be_new: bool = False) -> None:
    """Refuse a path in which verdicts cannot be stored."""
    if not (BenchmarkFolder(path).is_finished or may_be_new or ReviewFolder(path).is_started):
        open_benchmark(path)  # raises a clearer error if the path is no benchmark at all
        raise InputError(
            f"{path} is not a benchmark folder, so verdicts cannot be stored in it. Make one "
            f"with: earmark import {path} -o BENCH"
        )


@contextmanager
def _claimed(path: Path, may_be_new: bool = False) -> Iterator[Benchmark]:
    """Open the benchmark, and lock its folder against builds and other review commands."""
    _check_reviewable(path, may_be_new)
    folder = benchmark_folder(path)
    # Review commands wait for each other, so that a push by hand works beside a watch.
    turn = f"earmark-review-{digest_of([str(Path.home()), str(path.resolve())])[:16]}.lock"
    with FileLock(Path(tempfile.gettempdir(), turn)), folder.locked():
        yield folder.read() if folder.is_finished else _unbuilt(path)
