"""Run jobs in parallel on this machine's cores or on a cluster."""

import itertools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    wait,
)
from typing import Self, TypeVar, cast

import loky

from earmark.core.cluster import Cluster
from earmark.core.errors import EarmarkError, InputError
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache

Job = TypeVar("Job")
Result = TypeVar("Result")

_BATCHES_QUEUED_PER_WORKER = 3
_RECOUNT_INTERVAL_S = 5
_WORKER_ENVIRONMENT = {
    # Each worker uses one core, and starting a thread for every core would waste time.
    "OPENBLAS_NUM_THREADS": "1",
    # Without these settings, glibc returns the memory of each audio block to the kernel and has to
    # request it again for the next block.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


class Workers:
    """A pool of processes that starts only when there is enough work.

    We use loky because its workers do not fork, and do not need `if __name__ == "__main__"` in the
    caller's script. With a `scheduler`, Dask workers run the jobs instead.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}.")
        self.count: int = jobs or loky.cpu_count()
        self._pool: loky.ProcessPoolExecutor | None = None
        self._cluster = Cluster(scheduler, Cache().root) if scheduler else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if self._cluster:
            self._cluster.close()
        if self._pool:
            self._pool.shutdown(kill_workers=error_type is not None)

    def run(
        self,
        work: Callable[[Job], Result],
        jobs: Sequence[Job],
        activity: str,
        batch_size: int = 1,
    ) -> Iterator[tuple[Job, Result]]:
        """Yield each job with its result as it finishes. Use batches for very short jobs."""
        batches = (jobs[start : start + batch_size] for start in range(0, len(jobs), batch_size))
        if not self._cluster and (self.count == 1 or len(jobs) <= batch_size):
            finished = ((job, work(job)) for job in jobs)
        else:
            finished = (pair for batch in self._in_pool(work, batches) for pair in batch)
        with progress(activity, len(jobs)) as advance:
            for pair in finished:
                advance()
                yield pair

    def _in_pool(
        self, work: Callable[[Job], Result], batches: Iterator[Sequence[Job]]
    ) -> Iterator[Iterator[tuple[Job, Result]]]:
        running: dict[Future[list[Result]], Sequence[Job]] = {}
        lost: tuple[type[Exception], ...] = (BrokenExecutor, CancelledError)
        lost += self._cluster.errors if self._cluster else ()
        slots, next_recount = self.count, 0.0
        try:
            while True:
                # Workers can join or leave a cluster at any time.
                if self._cluster and time.monotonic() >= next_recount:
                    slots = self._cluster.wait_for_threads()
                    next_recount = time.monotonic() + _RECOUNT_INTERVAL_S
                free_slots = max(0, slots * _BATCHES_QUEUED_PER_WORKER - len(running))
                for batch in itertools.islice(batches, free_slots):
                    running[self._executor().submit(_run_batch, work, batch)] = batch
                if not running:
                    return
                for future in wait(running, _RECOUNT_INTERVAL_S, FIRST_COMPLETED).done:
                    yield zip(running.pop(future), future.result(), strict=True)
        except lost as error:
            cause = (
                "the cluster lost its scheduler, or one job killed every worker that ran it"
                if self._cluster
                else "a worker process died, perhaps because memory ran out (if it happens again, "
                "lower --jobs)"
            )
            raise EarmarkError(f"{cause}. Finished work is kept: run the command again.") from error

    def _executor(self) -> Executor:
        if self._cluster:
            return self._cluster.executor
        self._pool = self._pool or loky.ProcessPoolExecutor(
            self.count,
            initializer=_exit_with_parent,
            initargs=(os.getpid(),),
            env=_WORKER_ENVIRONMENT,
        )
        return cast(Executor, self._pool)


def _run_batch(work: Callable[[Job], Result], batch: Sequence[Job]) -> list[Result]:
    return [work(job) for job in batch]


def _exit_with_parent(parent_id: int) -> None:
    """Let the parent process handle Ctrl-C, and exit if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # On Windows, the direct parent may be a launcher.
        threading.Thread(target=watch, daemon=True).start()
