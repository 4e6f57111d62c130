"""Checking and showing answers that are numbers, spans or sets.

Their parsers are slow to import, so only an item of such a kind loads them.
"""

from collections.abc import Sequence
from typing import Any

from earmark.benchmark.item import ItemOf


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
