"""Dividing a queue of pieces into runs whose lengths lie within limits."""

from collections import deque
from collections.abc import Callable, Sequence


def pack(
    lengths: Sequence[int], shortest: int, longest: int, draw: Callable[[int], float]
) -> tuple[list[list[int]], list[int]]:
    """Runs of indices, in order, and the indices left over. No length may exceed `longest`.

    `draw` gives, for a run's first index, a number from 0 to 1 that sets how long the run aims to
    be. The aim is then bent so that what remains can still form a run.
    """
    queue = deque(range(len(lengths)))
    remaining = sum(lengths)
    runs, left_over = [], []
    while remaining >= shortest:
        aim = shortest + draw(queue[0]) * (longest - shortest)
        run: list[int] = []
        passed_over: list[int] = []
        total = 0
        while queue:
            grown = total + lengths[queue[0]]
            if total >= shortest and _should_close(total, grown, remaining, aim, shortest, longest):
                break
            if grown > longest:
                passed_over.append(queue.popleft())
            else:
                run.append(queue.popleft())
                total = grown
        queue.extendleft(reversed(passed_over))
        remaining -= total
        if total >= shortest:
            runs.append(run)
        else:
            left_over += run
    return runs, sorted([*left_over, *queue])


def pack_greedily(
    lengths: Sequence[int], shortest: int, longest: int
) -> tuple[list[list[int]], list[int]]:
    """The published rule: fill each run to the brim, and give up one that stays too short."""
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
    total: int, grown: int, remaining: int, aim: float, shortest: int, longest: int
) -> bool:
    if grown > longest:
        return True
    if remaining - total < shortest:  # the rest cannot stand alone, so take what fits
        return False
    would_strand_the_rest = remaining > longest and remaining - grown < shortest
    return total >= aim or would_strand_the_rest
