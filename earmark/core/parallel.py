"""Work spread over the machine's cores, or over a cluster."""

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

from earmark.core.cache import Cache
from earmark.core.cluster import Cluster
from earmark.core.errors import EarmarkError, InputError
from earmark.core.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")

_BATCHES_QUEUED_PER_WORKER = 3
_SECONDS_BETWEEN_ROLL_CALLS = 5
_WORKER_ENVIRONMENT = {
    # A worker has one core, and a thread pool for all of them takes time to start.
    "OPENBLAS_NUM_THREADS": "1",
    # Or glibc hands each block's memory back to the kernel, and faults it in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(64 << 20),
}


class Workers:
    """A pool of processes that starts only when there is work to share.

    loky's workers need no `if __name__ == "__main__"` in the caller's script, and do not fork.
    With a `scheduler`, Dask's workers do the same jobs instead.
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
        """Each job with its result, as they finish. Batch jobs that take only milliseconds."""
        batches = [jobs[start : start + batch_size] for start in range(0, len(jobs), batch_size)]
        if not self._cluster and (self.count == 1 or len(batches) <= 1):
            finished = ((job, work(job)) for job in jobs)
        else:
            finished = (pair for batch in self._in_pool(work, batches) for pair in batch)
        with progress(activity, len(jobs)) as advance:
            for pair in finished:
                advance()
                yield pair

    def _in_pool(
        self, work: Callable[[Job], Result], batches: list[Sequence[Job]]
    ) -> Iterator[Iterator[tuple[Job, Result]]]:
        waiting = iter(batches)
        running: dict[Future[list[Result]], Sequence[Job]] = {}
        lost: tuple[type[Exception], ...] = (BrokenExecutor, CancelledError)
        lost += self._cluster.errors if self._cluster else ()
        slots, next_roll_call = self.count, 0.0
        try:
            while True:
                if self._cluster and time.monotonic() >= next_roll_call:  # workers come and go
                    slots = self._cluster.wait_for_threads()
                    next_roll_call = time.monotonic() + _SECONDS_BETWEEN_ROLL_CALLS
                room = max(0, slots * _BATCHES_QUEUED_PER_WORKER - len(running))
                for batch in itertools.islice(waiting, room):
                    running[self._executor().submit(_run_batch, work, batch)] = batch
                if not running:
                    return
                for future in wait(running, _SECONDS_BETWEEN_ROLL_CALLS, FIRST_COMPLETED).done:
                    yield zip(running.pop(future), future.result(), strict=True)
        except lost as error:
            cause = (
                "the cluster lost its scheduler, or every worker that tried one job"
                if self._cluster
                else "a worker process died, perhaps for lack of memory (lower --jobs if it recurs)"
            )
            raise EarmarkError(f"{cause}. Finished work is kept: run the command again.") from error

    def _executor(self) -> Executor:
        if self._cluster:
            return self._cluster.executor
        self._pool = self._pool or loky.ProcessPoolExecutor(
            self.count, initializer=_follow_parent, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
        )
        return cast(Executor, self._pool)


def _run_batch(work: Callable[[Job], Result], batch: Sequence[Job]) -> list[Result]:
    return [work(job) for job in batch]


def _follow_parent(parent_id: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent_id:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows a launcher may stand between us and the parent
        threading.Thread(target=watch, daemon=True).start()
