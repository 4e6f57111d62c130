"""The kind `span`: `iou`.

A span is a start and an end in the clip, in seconds or clock time. The score is the length that
the reply's span shares with the answer, divided by the length that the two cover together. A reply
with no span, with several, or with an end before its start is not an answer.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from earmark.language.quantities import Quantity, find_quantities, in_digits, with_decimal_points
from earmark.language.units import SECOND

_START = r"(?:start|begin|onset|from)"
_END = r"(?:end|stop|finish|offset|until|till)"
_JOINS = regex.compile(
    r"(?i)(?: mark)?\W*(?:(?:to|through|bis|à|到|至|から)\W*(?:(?:about|around|the)\W+)*)?"
    rf"|[^.!?]{{0,60}}(?:\.\W*(?:it )?)?\b{_END}[^.!?\d]{{0,30}}"
)
_LASTS = regex.compile(r"(?i)[^.!?]{0,30}\b(?:last(?:s|ing)|duration|for)[^.!?\d]{0,15}")
_FIELD = regex.compile(
    rf"(?i)(?:(?P<start>{_START})|{_END}|to)[a-z_]*?(?P<ms>_?ms)?[\"']? ?[:=] ?[\"']?$"
)


class TimeSpan(NamedTuple):
    start_s: float
    end_s: float

    def __str__(self) -> str:
        return "-".join(f"{time_s:.6f}".rstrip("0").removesuffix(".") for time_s in self)


def iou(answer: TimeSpan, span: TimeSpan) -> float:
    shared_s = min(answer.end_s, span.end_s) - max(answer.start_s, span.start_s)
    if shared_s <= 0:
        return 0.0
    return shared_s / (max(answer.end_s, span.end_s) - min(answer.start_s, span.start_s))


def parse_span(answer: str) -> TimeSpan:
    """Raises ValueError unless the answer is exactly one span that has a length."""
    span = read_span(answer)
    if not span or span.start_s == span.end_s or len(regex.findall(r"\d[\d.:,]*", answer)) > 4:
        raise ValueError(
            f"'{answer:.60}' is not one span; write a start and a later end, like 1.5-3.2 or "
            "0:12-0:22"
        )
    return span


def read_span(reply: str, question: str = "") -> TimeSpan | None:
    """The one span that the reply gives. A span that only repeats the question's does not count."""
    spans = _spans(reply)
    spans = spans - _spans(question) or spans
    span = spans.pop() if len(spans) == 1 else None
    return span if span and 0 <= span.start_s <= span.end_s else None


def _spans(text: str) -> set[TimeSpan]:
    """The comma is a decimal point in "1,5-3,2", but not in "[12,22]"."""
    text = regex.sub(r"(?<=\d ?\p{L}{0,7} )-(?=\d)", "- ", in_digits(text))
    return set(_pairs(with_decimal_points(text))) or set(_pairs(text.replace(",", ", ")))


def _pairs(text: str) -> Iterator[TimeSpan]:
    times = [q for q in find_quantities(text) if not q.unit or q.unit.dimension == "time"]
    for first, second in pairwise(times):
        between = text[first.end : second.start]
        (first_s, first_role), (second_s, second_role) = _time(first, text), _time(second, text)
        if first_role or second_role:
            is_reversed = first is times[0] and len(times) == 2
            if (first_role, second_role) == ("start", "end"):
                yield TimeSpan(first_s, second_s)
            elif (first_role, second_role) == ("end", "start") and is_reversed:
                yield TimeSpan(second_s, first_s)
            elif first_role == "start" and _LASTS.fullmatch(between):
                yield TimeSpan(first_s, first_s + second_s)
        elif _are_joined(text[: first.start], between, is_alone=len(times) == 2):
            yield TimeSpan(first_s, second_s)
        elif _LASTS.fullmatch(between):
            yield TimeSpan(first_s, first_s + second_s)


def _are_joined(before: str, between: str, is_alone: bool) -> bool:
    """Two times with only "and" or a comma between them may be two moments."""
    if between.strip() == "and":
        return bool(regex.search(r"(?i)between (?:\w+ )?$", before[-30:]))
    if not regex.search(r"[-~\w]", between):
        is_bracketed = regex.search(r"[\[(<|][\"' ]*$", before[-5:]) and "]" not in between
        return bool(is_bracketed) or (is_alone and not regex.search(r"\w", before))
    return bool(_JOINS.fullmatch(between))


def _time(quantity: Quantity, text: str) -> tuple[float, str | None]:
    """Its seconds, and whether it is a field such as `"start": 1.5` or `end_ms=3200`."""
    seconds = quantity.value_in(SECOND)
    if not (field := _FIELD.search(text[max(0, quantity.start - 30) : quantity.start])):
        return float(seconds), None
    is_ms = field["ms"] and not quantity.unit
    return float(seconds / 1000 if is_ms else seconds), "start" if field["start"] else "end"
