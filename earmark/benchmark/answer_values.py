"""Checking and showing answers that are numbers, spans or sets.

Their parsers are slow to import, so only an item of such a kind loads them.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from earmark.benchmark.item import ItemOf

ItemT = TypeVar("ItemT", bound=ItemOf[Any])


def check_value(item: ItemOf[Any]) -> None:
    """Raise ValueError, with a remedy, if the answer is not of the item's kind."""
    if item.kind not in ("number", "span", "set"):
        return
    from earmark.language import number_answers, set_answers, span_answers

    for answer in item.answers:
        if item.kind == "number":
            value = number_answers.parse_number(answer, item.unit)
            number_answers.parse_tolerance(item.tolerance, value, item.unit)
        elif item.kind == "span":
            span_answers.parse_span(answer)
        else:
            entries = set_answers.parse_set(answer)
            for entry in (each for each in entries if item.choices and each not in item.choices):
                raise ValueError(f"'{entry:.60}' is not one of the options; correct one of the two")


def options_in(answer: str | None, choices: Sequence[str]) -> list[str]:
    """The option that an answer is, or the options that a set's answer lists."""
    if not answer or answer in choices or not choices:
        return [choice for choice in choices if choice == answer]
    from earmark.language.set_answers import parse_set

    try:
        return parse_set(answer)
    except ValueError:  # QA reports it.
        return []


def accepted_answers(item: ItemOf[Any]) -> str:
    """For a person to read: one answer on each line, and a number's unit and tolerance."""
    facts = {"Unit": item.unit, "Tolerance": item.tolerance}
    return "\n".join([*item.answers, *(f"{name}: {fact}" for name, fact in facts.items() if fact)])


def with_span_moved(item: ItemT, delay_s: float) -> ItemT:
    """The item, with the answers of a span that much later. Other kinds stay as they are."""
    if item.kind != "span" or not delay_s:
        return item
    from earmark.language.span_answers import TimeSpan, read_span

    def moved(answer: str) -> str:
        span = read_span(answer)
        return str(TimeSpan(*(max(0, time_s + delay_s) for time_s in span))) if span else answer

    others = tuple(map(moved, item.other_answers or ())) or None
    return item.replace(answer=item.answer and moved(item.answer), other_answers=others)


def span_delay_s(variant: ItemOf[Any], original: ItemOf[Any]) -> float:
    """How much later a variant's span is than its original's. It is 0 for other kinds."""
    if variant.kind != "span":
        return 0
    from earmark.language.span_answers import read_span

    moved, first = (read_span(item.answer or "") for item in (variant, original))
    return moved.start_s - first.start_s if moved and first else 0
