"""What all editing items share: the request, the target clip and the rubrics that are judged."""

from collections.abc import Iterable
from typing import Any

from earmark.benchmark.item import ItemOf
from earmark.benchmark.rubrics.rubric import CATEGORIES, RubricQuestion

#: The reference clip that is a right answer.
TARGET = "target"

_BETWEEN_TERMS = " + "


def joined_terms(terms: Iterable[str]) -> str:
    """Several terms of a taxonomy as the value of one tag."""
    return _BETWEEN_TERMS.join(sorted(set(terms)))


def terms_in(tag: object) -> list[str]:
    """The terms that a tag joins. Most tags hold one."""
    return [] if tag is None else str(tag).split(_BETWEEN_TERMS)


def request_text(instructions: Iterable[str]) -> str:
    """An editing item's `question`."""
    return "\n".join(instructions)


def judged_rubrics(item: ItemOf[Any]) -> dict[str, RubricQuestion]:
    """The rubrics by id: R1, R2 and so on.

    A rubric of an unknown category is skipped, but still takes its number.
    """
    return {
        f"R{number}": rubric
        for number, rubric in enumerate(item.rubrics or (), 1)
        if isinstance(rubric, RubricQuestion) and rubric.category in CATEGORIES
    }
