"""The times at which an item was cut from its videos."""

import re

from earmark.benchmark.details import VideoDetails
from earmark.benchmark.item import Item
from earmark.core.times import parse_seconds


def stated_spans(item: Item) -> list[tuple[float, float]]:
    """The starts and ends in its `timestamp`; none if an end is missing. Raises ValueError."""
    timestamp = VideoDetails.of(item).timestamp or ""
    spans = []
    for span in filter(str.strip, re.split(r"[;\n]", timestamp)):
        start, comma, end = span.partition(",")
        if not comma:
            raise ValueError(f"'{span}' is not a start and an end, like 1:05,1:23")
        if not end.strip():
            return []
        spans.append((parse_seconds(start), parse_seconds(end)))
    return spans


def stated_duration_s(item: Item) -> float | None:
    """The total length of its spans, or None if it has none or one is invalid."""
    try:
        lengths_s = [end_s - start_s for start_s, end_s in stated_spans(item)]
    except ValueError:
        return None
    return sum(lengths_s) if lengths_s and min(lengths_s) > 0 else None
