"""Arithmetic on stretches of time. Times are whole milliseconds, so that comparisons are exact."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple


class Span(NamedTuple):
    start_ms: int
    end_ms: int

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def widened(self, by_ms: int) -> "Span":
        return Span(self.start_ms - by_ms, self.end_ms + by_ms)

    def touches(self, other: "Span") -> bool:
        return self.start_ms <= other.end_ms and other.start_ms <= self.end_ms


def to_ms(seconds: float) -> int:
    return round(1000 * seconds)


def seconds_text(time_ms: float) -> str:
    """To a tenth of a second, and without a final zero."""
    return f"{time_ms / 1000:.1f}".removesuffix(".0")


def total_ms(spans: Iterable[Span]) -> int:
    return sum(span.end_ms - span.start_ms for span in spans)


def merged(spans: Iterable[Span], gap_ms: int = 1) -> list[Span]:
    """In order, and joined wherever they are less than `gap_ms` apart."""
    joined: list[Span] = []
    for span in sorted(spans):
        if not joined or span.start_ms - joined[-1].end_ms >= gap_ms:
            joined.append(span)
        elif span.end_ms > joined[-1].end_ms:
            joined[-1] = Span(joined[-1].start_ms, span.end_ms)
    return joined


def shared(first: Sequence[Span], second: Sequence[Span]) -> Iterator[Span]:
    """The time that two results of `merged` both cover."""
    one = other = 0
    while one < len(first) and other < len(second):
        (start, end), (other_start, other_end) = first[one], second[other]
        if max(start, other_start) < min(end, other_end):
            yield Span(max(start, other_start), min(end, other_end))
        one, other = (one + 1, other) if end < other_end else (one, other + 1)


def outside(spans: Iterable[Span], whole: Span) -> list[Span]:
    """The parts of `whole` that the spans do not cover."""
    edges = [whole.start_ms, *(time for span in merged(spans) for time in span), whole.end_ms]
    gaps = (Span(*pair) for pair in zip(edges[::2], edges[1::2], strict=True))
    return list(shared([gap for gap in gaps if gap.length_ms > 0], [whole]))
