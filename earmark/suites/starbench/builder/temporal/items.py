"""Making a temporal item from three parts of a recording."""

from collections.abc import Sequence
from typing import Any

from earmark.audio.recipe import Recipe
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import UNCUT, Tag
from earmark.benchmark.planned import PlannedItem
from earmark.suites.starbench.details import TemporalDetails
from earmark.suites.starbench.recutting import recut
from earmark.suites.starbench.taxonomy import (
    ORDERS,
    TEMPORAL_CLASSES,
    TemporalCode,
    inverse,
    order_text,
    played_parts,
)

_QUESTION = (
    "Three clips were cut from one recording and shuffled. From what you hear, and from how such "
    "events unfold in the real world, work out the order in which they happened."
)
_CHOICES = (*map(order_text, ORDERS), "I don't know.")


def ordering_item(
    stem: str,
    code: TemporalCode | None,
    number: int,
    uncut: Recipe,
    parts_s: Sequence[tuple[float, float]],
    *,
    caption: str | None,
    tags: dict[str, Tag],
    files: tuple[str, ...] = (),
    **fields: Any,
) -> PlannedItem:
    """Cut `uncut` at those times. The parts are stored in the order of the first official run."""
    id_ = f"{stem}_{code}_{number}" if code else stem
    played = played_parts(id_)
    item = PlannedItem(
        id=id_,
        task="temporal",
        question=_QUESTION,
        choices=_CHOICES,
        answer=order_text(inverse(played)),
        references={UNCUT: ClipPlan(recipe=uncut, sources=files)},
        tags=(TEMPORAL_CLASSES[code].tags if code else {}) | tags,
        details=TemporalDetails(true_order=inverse(played), caption=caption),
        **{"group": id_, **fields},
    )
    return recut(item, parts_s)
