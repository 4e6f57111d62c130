"""Moving the cuts of a temporal item within its uncut recording."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from earmark.audio.edits import excerpt
from earmark.audio.samples import Shape, to_frames
from earmark.benchmark.item import UNCUT, ItemOf
from earmark.benchmark.planned import PlannedItem
from earmark.suites.starbench.details import TemporalDetails
from earmark.suites.starbench.taxonomy import arranged, inverse

Parts = tuple[tuple[float, float], ...]

# A waveform editor's idea of a file's length differs a little from ours.
_END_SLACK_S = 0.05


def parts_of(item: ItemOf[Any]) -> Parts | None:
    """Where the item's parts lie in its uncut reference. None if it cannot be re-cut."""
    return TemporalDetails.of(item).parts_s or None


def checked_parts(parts_s: Sequence[Sequence[float]], duration_s: float) -> Parts:
    """Return three spans in order of time, rounded to milliseconds.

    Raises ValueError for the user.
    """
    if len(parts_s) != 3 or any(len(part) != 2 for part in parts_s):
        raise ValueError(f"three parts are needed, each with a start and an end, not {parts_s}")
    parts = sorted((round(float(start), 3), round(float(end), 3)) for start, end in parts_s)
    for start_s, end_s in parts:
        if not (0 <= start_s < min(end_s, duration_s) and end_s <= duration_s + _END_SLACK_S):
            raise ValueError(
                f"the part {start_s:g}-{end_s:g} s is empty, or not within the recording's "
                f"{duration_s:.3f} s"
            )
    for (_, end_s), (start_s, _) in itertools.pairwise(parts):
        if start_s < end_s:
            raise ValueError(f"two parts overlap from {start_s:g} s; move them apart")
    last_s = math.ceil(round(duration_s * 1000, 6)) / 1000
    return tuple((start_s, min(end_s, last_s)) for start_s, end_s in parts)


def recut(item: PlannedItem, parts_s: Sequence[Sequence[float]]) -> PlannedItem:
    """The item with its parts at these times of its uncut reference. Raises ValueError.

    The reference, the shuffle and the answer do not change, so the times stay valid afterwards.
    """
    uncut, details = (item.references or {}).get(UNCUT), TemporalDetails.of(item)
    if uncut is None or details.true_order is None:
        raise ValueError(f"{item.id} has no uncut recording to cut parts from")
    shape = uncut.recipe.shape
    parts = checked_parts(parts_s, shape.duration_s)
    clips = [uncut.replace(recipe=excerpt(uncut.recipe, *_frames(part, shape))) for part in parts]
    played = inverse(details.true_order)
    return item.replace(audio=arranged(clips, played), details=details.replace(parts_s=parts))


def _frames(part_s: tuple[float, float], shape: Shape) -> tuple[int, int]:
    start, end = (min(to_frames(seconds, shape.rate_hz), shape.frames) for seconds in part_s)
    return start, end - start
