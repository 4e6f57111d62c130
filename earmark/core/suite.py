"""The record in which a benchmark names everything that is particular to it."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

if TYPE_CHECKING:  # only for the annotations: nothing here runs code of a higher layer
    import typer

    from earmark.annotation.queues.collecting import CollectingForm
    from earmark.annotation.queues.queue import EditingQueue
    from earmark.audio.recipe import Recipe
    from earmark.benchmark.item import Item
    from earmark.benchmark.planned import PlannedItem
    from earmark.benchmark.policy import Stage
    from earmark.benchmark.traits import Traits
    from earmark.benchmark.witness import Witness
    from earmark.builders.builder import Builder, Demo
    from earmark.corpora.credits import Credit
    from earmark.evaluate.protocol import Protocol
    from earmark.formats.format import Format
    from earmark.qa.check import Check

T = TypeVar("T")

#: An object, or its address as "module:name". An address is imported only when it is needed,
#: which keeps `earmark --help` and the work on other benchmarks quick.
SuitePart: TypeAlias = T | str


@dataclass(frozen=True)
class MetricDescription:
    title: str
    #: One sentence that says what the number is.
    meaning: str
    #: Whether it is a score that sums up a run. A sweep plots these against their cost.
    is_main: bool = False
    #: Whether this judged metric is also the score of a single item, which `compare` uses.
    is_item_score: bool = False

    def named(self, name: str) -> str:
        """The title, with the name that the terminal prints if that is another word."""
        return self.title if self.title.lower() == name else f"{self.title} ({name})"


@dataclass(frozen=True, kw_only=True)
class Suite:
    """The object behind an `earmark.suites` entry point. Every part is optional.

    The builder, the protocol and the layout take the name of the entry point.
    """

    builder: SuitePart[Builder] | None = None
    #: How the items are asked and scored.
    protocol: SuitePart[type[Protocol]] | None = None
    #: The files in which the benchmark is published, for `import` and `export`.
    layout: SuitePart[type[Format]] | None = None
    #: The protocol's own metrics, by the names that they have in `scores.json`.
    metrics: Mapping[str, MetricDescription] = field(default_factory=dict)

    #: The stages that a built item must pass, unless its manifest lists others.
    review_stages: SuitePart[Sequence[Stage]] | None = None
    #: Further review pages on which an item can be corrected, by the name of their queue.
    review_queues: Mapping[str, SuitePart[type[EditingQueue]]] = field(default_factory=dict)
    #: Blank forms on which annotators write new items, by the name of their queue.
    forms: Mapping[str, SuitePart[CollectingForm]] = field(default_factory=dict)
    #: Applies a correction that moves the cuts of an item. It raises ValueError for bad times.
    recut: SuitePart[Callable[[PlannedItem, Sequence[Sequence[float]]], PlannedItem]] | None = None

    #: Checks that `earmark qa` runs on this suite's benchmarks only, by name.
    checks: Mapping[str, SuitePart[type[Check]]] = field(default_factory=dict)
    #: Measures the answer of a procedural item from its samples.
    witness: SuitePart[Witness] | None = None
    #: What the shared checks and review pages must know about an item.
    traits: SuitePart[Callable[[Item], Traits]] | None = None
    #: The shortest and the longest clip that the benchmark allows. Either may be None.
    clip_limits_s: tuple[float | None, float | None] | None = None

    #: Its own recipe steps, by their `STEP` without the version, so that stored plans open.
    audio_steps: Mapping[str, SuitePart[type[Recipe]]] = field(default_factory=dict)
    #: Commands that are added to `earmark`.
    commands: SuitePart[typer.Typer] | None = None
    #: Its share of `earmark demo`.
    demo: SuitePart[Demo] | None = None
    #: The benchmark's paper and the terms of its published items, for the dataset card.
    credit: SuitePart[Credit] | None = None

    def based_on(self, base: Suite) -> Suite:
        """This suite, with the parts of `base` wherever it has none of its own."""
        parts: dict[str, Any] = {}
        for name in (each.name for each in fields(self)):
            own, inherited = getattr(self, name), getattr(base, name)
            if isinstance(own, Mapping):
                parts[name] = {**inherited, **own}
            else:
                parts[name] = inherited if own is None else own
        return Suite(**parts)


def loaded(part: SuitePart[T]) -> T:
    """The part itself, imported first if it is given by its address."""
    return cast(T, pkgutil.resolve_name(part) if isinstance(part, str) else part)
