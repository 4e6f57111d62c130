"""Corrections that follow from a finding without anybody having to listen."""

from collections.abc import Collection

from earmark.benchmark.item import Item
from earmark.benchmark.option_order import order_dependent_options
from earmark.qa.checks.metadata import LANGUAGE_OF_COUNTRY
from earmark.qa.checks.options import INVISIBLE


def certain_correction(item: Item, checks: Collection[str]) -> dict[str, object]:
    """The cells of an errata row, given the names of the checks that reported the item."""
    cells = _tidied_text(item) if {"options", "whitespace", "key"}.intersection(checks) else {}
    if "language" in checks and (language := item.tags.get("language")):
        codes = str(language).split("|")
        cells["language"] = "|".join(LANGUAGE_OF_COUNTRY.get(c.strip().lower(), c) for c in codes)
    return cells


def _tidied_text(item: Item) -> dict[str, object]:
    """Removes stray whitespace, empty options and exact repeats, and matches the letter case."""
    if item.kind == "edit":
        return {}
    cells: dict[str, object] = {}
    if (question := _tidy(item.question)) and question != item.question:
        cells["question"] = question
    choices = tuple(dict.fromkeys(filter(None, map(_tidy, item.choices))))
    answer = _tidy(item.answer or "")
    matching = [c for c in choices if c == answer] or [
        c for c in choices if c.casefold() == answer.casefold()
    ]
    # Removing an option would change what "both A and B" means.
    keeps_meaning = len(choices) == len(item.choices) or not order_dependent_options(item.choices)
    if len(matching) == 1 and len(choices) > 1 and keeps_meaning:
        if choices != item.choices:
            cells["choices"] = list(choices)
        if matching[0] != item.answer:
            cells["answer"] = matching[0]
    return cells


def _tidy(text: str) -> str:
    return INVISIBLE.sub("", text).strip()
