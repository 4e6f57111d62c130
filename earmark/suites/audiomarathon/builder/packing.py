"""Dividing a list of pieces into runs. Each run becomes a clip whose length is within limits."""

from collections import deque
from collections.abc import Callable, Sequence


def pack(
    lengths: Sequence[int], shortest: int, longest: int, draw: Callable[[int], float]
) -> tuple[list[list[int]], list[int]]:
    """Return the runs of indices, in order, and the indices that are left over.

    No length may exceed `longest`. Given a run's first index, `draw` returns a number from 0 to 1
    that sets the run's target length. A run may miss its target so that the remaining pieces can
    still form a run.
    """
    queue = deque(range(len(lengths)))
    remaining = sum(lengths)
    runs, left_over = [], []
    while remaining >= shortest:
        target = shortest + draw(queue[0]) * (longest - shortest)
        run: list[int] = []
        skipped: list[int] = []
        total = 0
        while queue:
            grown = total + lengths[queue[0]]
            if total >= shortest and _should_close(
                total, grown, remaining, target, shortest, longest
            ):
                break
            if grown > longest:
                skipped.append(queue.popleft())
            else:
                run.append(queue.popleft())
                total = grown
        queue.extendleft(reversed(skipped))
        remaining -= total
        if total >= shortest:
            runs.append(run)
        else:
            left_over += run
    return runs, sorted([*left_over, *queue])


def pack_greedily(
    lengths: Sequence[int], shortest: int, longest: int
) -> tuple[list[list[int]], list[int]]:
    """The published rule: make each run as long as possible, and drop a run that is too short."""
    runs: list[list[int]] = [[]]
    total = 0
    for index, length in enumerate(lengths):
        if total + length > longest:
            runs.append([])
            total = 0
        runs[-1].append(index)
        total += length
    kept = [run for run in runs if sum(lengths[index] for index in run) >= shortest]
    return kept, sorted(set(range(len(lengths))).difference(*kept))


def _should_close(
    total: int, grown: int, remaining: int, target: float, shortest: int, longest: int
) -> bool:
    if grown > longest:
        return True
    if remaining - total < shortest:  # the rest is too short for a run, so take what fits
        return False
    would_leave_too_little = remaining > longest and remaining - grown < shortest
    return total >= target or would_leave_too_little
