"""A few rows for the Hub's viewer, which shows nothing of a data set with long clips."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from earmark.benchmark.item import Item

#: The name of the configuration, and of its folder.
PREVIEW = "preview"

_ROWS_PER_PAGE = 100
#: The viewer reads at most 300 MB for a page. It reads whole row groups, for which we leave room.
_PAGE_LIMIT_BYTES = 260_000_000
_PREVIEW_BYTES = 50_000_000


def preview_of(items: Sequence[Item], size_of: Callable[[Item], int]) -> list[Item]:
    """The preview of one split. It is empty if the viewer can show the split itself."""
    sizes = list(map(size_of, items))
    pages = (
        sizes[start : start + _ROWS_PER_PAGE] for start in range(0, len(sizes), _ROWS_PER_PAGE)
    )
    if all(sum(page) <= _PAGE_LIMIT_BYTES for page in pages):
        return []
    by_task: dict[str, list[int]] = defaultdict(list)
    for position in sorted(range(len(items)), key=sizes.__getitem__):
        by_task[items[position].task].append(position)
    # The smallest item of each task, then the second smallest, and so on.
    in_turn = (at for at in chain(*zip_longest(*by_task.values())) if at is not None)
    chosen, filled_bytes = list[int](), 0
    for turn, position in enumerate(in_turn):
        limit_bytes = _PAGE_LIMIT_BYTES if turn < len(by_task) else _PREVIEW_BYTES
        if filled_bytes + sizes[position] <= limit_bytes and len(chosen) < _ROWS_PER_PAGE:
            chosen.append(position)
            filled_bytes += sizes[position]
    return [items[position] for position in sorted(chosen)]
