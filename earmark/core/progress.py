"""Show progress on standard error: a bar in a terminal, or a line now and then in a log file."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def progress(activity: str, total: int) -> Iterator[Callable[[], None]]:
    """Yields the function to call after each of `total` steps."""
    if not total or not sys.stderr.isatty():
        yield _log_lines(activity, total)
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as display:
        task = display.add_task(activity, total=total)
        yield lambda: display.advance(task)


def _log_lines(activity: str, total: int) -> Callable[[], None]:
    done, last_line_time = 0, time.monotonic()

    def advance() -> None:
        nonlocal done, last_line_time
        done += 1
        if time.monotonic() - last_line_time >= _SECONDS_BETWEEN_LOG_LINES:
            last_line_time = time.monotonic()
            print(f"{activity}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    return advance
