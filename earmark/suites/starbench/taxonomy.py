"""STAR-Bench's taxonomy and temporal orders, which its builder, layout and protocol share."""

import itertools
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeVar

from earmark.core.digests import digest_of

T = TypeVar("T")

Family = Literal["perception", "temporal", "spatial"]
TemporalCode = Literal["OSM", "ISSE", "TAO", "DSS", "ETC"]
SpatialKind = Literal["localisation", "relation", "trajectory"]

FAMILIES: tuple[Family, ...] = ("perception", "temporal", "spatial")

PERCEPTION_TASKS = (
    *(f"range_{name}" for name in ("audiogram", "azimuth", "elevation", "distance")),
    *(f"sensitivity_{name}" for name in ("pitch", "loudness", "duration")),
    *(f"sensitivity_{name}" for name in ("azimuth", "elevation", "distance")),
)
RANGE = "Absolute Perception Range"
SENSITIVITY = "Relative Discrimination Sensitivity"
CONTINUOUS = "Continuous Processes"
DISCRETE = "Discrete Event Sequences"
SPATIAL_CATEGORIES: dict[SpatialKind, str] = {
    "localisation": "Single-Source Static Localization",
    "relation": "Multi-Source Spatial Relation",
    "trajectory": "Dynamic Trajectory Tracking",
}


class TemporalClass(NamedTuple):
    category: str
    name: str
    meaning: str

    @property
    def tags(self) -> dict[str, str]:
        return {"category": self.category, "sub_category": self.name}


#: In the order that the official scorer counts them.
TEMPORAL_CLASSES: dict[TemporalCode, TemporalClass] = {
    "OSM": TemporalClass(CONTINUOUS, "Object Spatial Motion", "a source passes by"),
    "ISSE": TemporalClass(CONTINUOUS, "In-Situ State Evolution", "a process unfolds in one place"),
    "TAO": TemporalClass(DISCRETE, "Tool & Appliance Operation", "the steps of using a device"),
    "DSS": TemporalClass(DISCRETE, "Daily Scene Scripts", "an everyday routine"),
    "ETC": TemporalClass(DISCRETE, "Event-Triggered Consequences", "a cause and its aftermath"),
}

#: Numbers from 1, such as (2, 3, 1).
Order = tuple[int, ...]

ORDERS: tuple[Order, ...] = tuple(itertools.permutations((1, 2, 3)))
TEMPORAL_RUNS = 3

_ID_ENDING = re.compile(rf"(?:^|_)({'|'.join(TEMPORAL_CLASSES)})_([0-9]+)$")


def family_of(task: str) -> Family:
    return "temporal" if task == "temporal" else "spatial" if task == "spatial" else "perception"


def is_binaural(task: str) -> bool:
    return task.endswith(("spatial", "azimuth", "elevation", "distance"))


def has_official_orders(item_id: str) -> bool:
    return bool(_ID_ENDING.search(item_id))


def played_parts(item_id: str, run: int = 0) -> Order:
    """Which parts of the recording are clips 1, 2 and 3 in that run. The id decides."""
    if ending := _ID_ENDING.search(item_id):
        start = int(ending[2]) + [*map(str, TEMPORAL_CLASSES)].index(ending[1])
    else:
        start = int(digest_of(item_id), 16)
    return ORDERS[(start + run) % len(ORDERS)]


def inverse(order: Order) -> Order:
    """Convert the order in which the parts are played to their true order, or the reverse."""
    return tuple(order.index(number) + 1 for number in sorted(order))


def arranged(things: Sequence[T], order: Order) -> tuple[T, ...]:
    return tuple(things[number - 1] for number in order)


def order_text(order: Order) -> str:
    return " -> ".join(f"clip {number}" for number in order)


def order_in(text: str | None) -> Order | None:
    """The order that an option spells, if it spells one."""
    return next((order for order in ORDERS if order_text(order) == text), None)
