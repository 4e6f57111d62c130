"""Reviewing a benchmark in Label Studio."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from earmark.annotation.baseline import write_baseline
from earmark.annotation.label_studio import connected, connected_to
from earmark.annotation.pulling import PullSummary, pull
from earmark.annotation.pushing import Push, PushSummary
from earmark.annotation.queues import form_names
from earmark.annotation.server import DEFAULT_PORT, ServerFolder
from earmark.annotation.status import ReviewStatus, status_of
from earmark.annotation.task_selection import PushSelection, TaskSelector
from earmark.annotation.verdict_log import ReviewFolder
from earmark.api.opening import StrPath, open_benchmark
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.folder import BenchmarkFolder
from earmark.benchmark.header import Header
from earmark.core.cache import Cache
from earmark.core.errors import InputError, import_extra
from earmark.core.parallel import Workers
from earmark.evaluate.run_folder import Run


@dataclass(frozen=True)
class ReviewServer:
    url: str
    #: The link with which annotators make their accounts.
    invitation: str
    #: The file that holds the maintainer's login and token.
    account_path: Path
    #: Blocks while the server runs, and raises EarmarkError if it fails.
    wait: Callable[[], None]


@contextmanager
def serve_review(port: int = DEFAULT_PORT) -> Iterator[ReviewServer]:
    """Run Earmark's own Label Studio on loopback for the block, installing it on first use."""
    import_extra("label_studio_sdk", "review")  # fail now, not after a long installation
    home = ServerFolder()
    with home.running(port) as (account, process):

        def wait() -> None:
            if process.wait():
                raise home.failure("stopped")

        with connected_to(account.url, account.token) as client:
            invitation = client.invitation()
        yield ReviewServer(account.url, invitation, home.account_path, wait)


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
) -> PushSummary:
    """Pull, then send each item to the queue that the benchmark's policy asks for next.

    Args:
        queue: Send the items to this queue instead.
        filters: Only items whose task, split, group, id or tag has such a value.
        flagged: Only the items that this output of `earmark qa --json` warns about.
        sample: Only this share of each task's items.
        people: How many people review each item in `queue`.
        run: For the queue "errors", the run whose wrong answers are to be labelled.
        count: For a collecting queue, how many forms there should be in all.
    """
    selection = PushSelection(
        queue=queue,
        filters={k: [v] if isinstance(v, str) else v for k, v in (filters or {}).items()},
        flagged=Path(flagged) if flagged else None,
        sample=sample,
        people=people,
        run=Path(run) if run else None,
        count=count,
    )
    with _claimed(Path(benchmark), may_be_new=queue in form_names()) as opened:
        selector = TaskSelector(opened, selection)
        with connected() as client:
            ReviewFolder(opened.root).start()
            return Push(pull(opened, client), client).run(selector)


def pull_review(benchmark: StrPath) -> PullSummary:
    """Append the server's new verdicts to the benchmark's log, and apply their corrections."""
    with _claimed(Path(benchmark)) as opened, connected() as client:
        if not ReviewFolder(opened.root).is_started:
            raise InputError(f"nothing has been pushed yet. Run: earmark review push {benchmark}")
        return pull(opened, client).summary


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


@contextmanager
def _claimed(path: Path, may_be_new: bool = False) -> Iterator[Benchmark]:
    """Open the benchmark, and lock its folder against builds and other review commands."""
    folder = BenchmarkFolder(path)
    if not (folder.is_finished or may_be_new or ReviewFolder(path).is_started):
        open_benchmark(path)  # raises a clearer error if the path is no benchmark at all
        raise InputError(
            f"{path} is not a benchmark folder, so verdicts cannot be stored in it. Make one "
            f"with: earmark import {path} -o BENCH"
        )
    with folder.locked():
        yield folder.read() if folder.is_finished else _unbuilt(path)
