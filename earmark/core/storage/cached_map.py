"""Run jobs on the workers, except for those whose results are already in the cache."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache

Job = TypeVar("Job")

# A commit costs more than the result that it stores, so quick results are stored together.
_RESULTS_PER_WRITE = 200
_BATCHES_PER_WORKER = 16
_MIN_BATCH_SIZE, _MAX_BATCH_SIZE = 4, 64


def cached_map(
    work: Callable[[Job], Any],
    jobs: Iterable[Job],
    *,
    key_of: Callable[[Job], str | None],
    kind: str,
    cache: Cache,
    workers: Workers,
    activity: str,
    catch: type[Exception],
    batch_size: int | None = None,
    is_valid: Callable[[Job, Any], bool] | None = None,
) -> Iterator[tuple[Job, Any]]:
    """Yield each job with its result: first the cached ones, then the others as they finish.

    `work` returns a JSON-like value other than None, which is stored under `kind` and the job's
    cache key. A job whose cache key is None is always run. If `work` raises `catch`, that
    exception is the job's result. It is not stored, so the next call tries the job again.

    `batch_size` jobs go to a worker together; by default this depends on the number of jobs.
    A size of 1 is for slow jobs, and each of their results is stored as soon as it arrives.
    `is_valid` can reject a cached result, for example when the file that the job wrote is gone.
    """
    missing = []
    for job in jobs:
        key = key_of(job)
        cached = None if key is None else cache.get(kind, key)
        if cached is not None and (is_valid is None or is_valid(job, cached)):
            yield job, cached
        else:
            missing.append((key, job))

    batch_size = batch_size or _default_batch_size(len(missing), workers)
    attempt = partial(_attempt, work, catch)
    unsaved: dict[str, object] = {}
    try:
        for (key, job), result in workers.run(attempt, missing, activity, batch_size):
            if key is not None and not isinstance(result, catch):
                unsaved[key] = result
            if batch_size == 1 or len(unsaved) >= _RESULTS_PER_WRITE:
                cache.put_all(kind, unsaved)
                unsaved = {}
            yield job, result
    finally:  # Finished work is kept after an error or Ctrl-C too.
        cache.put_all(kind, unsaved)


def _default_batch_size(job_count: int, workers: Workers) -> int:
    size = job_count // (workers.count * _BATCHES_PER_WORKER)
    return min(max(size, _MIN_BATCH_SIZE), _MAX_BATCH_SIZE)


def _attempt(
    work: Callable[[Job], Any], catch: type[Exception], keyed_job: tuple[str | None, Job]
) -> Any:
    _, job = keyed_job
    try:
        return work(job)
    except catch as error:
        return error
