"""What an editing item holds beyond its turns and rubrics: operations, keywords and stems."""

from collections.abc import Iterable, Sequence
from typing import Any

from earmark.benchmark.item import ItemOf
from earmark.benchmark.rubrics import CATEGORIES, RubricQuestion

#: The reference clip that is a right answer.
TARGET = "target"
#: In `details`: the operations as terms of the taxonomy, such as "local addition".
OPERATIONS = "operations"
#: In `details`: a list of free keywords for each turn.
KEYWORDS = "keywords"
#: In `details`: for each reference that is a stem, the second at which it starts in the scene.
STEM_STARTS = "stem_starts_s"

_BETWEEN_TERMS = " + "


def operation_tags(operations: Sequence[str]) -> dict[str, str]:
    """The tags `granularity` and `operation`. Several terms are joined by " + "."""
    granularities = [operation.partition(" ")[0] for operation in operations]
    tags = {"granularity": granularities, "operation": operations}
    return {tag: _BETWEEN_TERMS.join(sorted(set(terms))) for tag, terms in tags.items() if terms}


def terms_in(tag: object) -> list[str]:
    """The terms that a tag joins. Most tags hold one."""
    return [] if tag is None else str(tag).split(_BETWEEN_TERMS)


def listed_operations(item: ItemOf[Any]) -> list[dict[str, str]]:
    """As MMAE's files spell them, in order and with any repeats."""
    terms: Any = (item.details or {}).get(OPERATIONS) or terms_in(item.tags.get("operation"))
    pairs = (term.partition(" ") for term in terms)
    return [{"granularity": granularity, "operation": name} for granularity, _, name in pairs]


def request_text(instructions: Iterable[str]) -> str:
    """An editing item's `question`."""
    return "\n".join(instructions)


def judged_rubrics(item: ItemOf[Any]) -> dict[str, RubricQuestion]:
    """By their ids: R1, R2... One of an unknown category is skipped, but uses up its number."""
    return {
        f"R{number}": rubric
        for number, rubric in enumerate(item.rubrics or (), 1)
        if isinstance(rubric, RubricQuestion) and rubric.category in CATEGORIES
    }
