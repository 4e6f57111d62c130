"""The record in which a benchmark names everything that is particular to it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from earmark.core.plugins import PluginBundle

if TYPE_CHECKING:  # `earmark --help` loads every suite, and must not load an audio library
    from earmark.audio.recipe import Recipe
    from earmark.benchmark.item import Item
    from earmark.benchmark.planned import PlannedItem
    from earmark.benchmark.settings.policy import Stage
    from earmark.benchmark.traits import Traits
    from earmark.benchmark.witness import Witness

T = TypeVar("T")

#: An object, or its address as "module:name". An address is imported only when it is needed,
#: which keeps `earmark --help` and the work on other benchmarks quick.
Addressed: TypeAlias = T | str
#: The same, for an object whose class belongs to a higher layer. That layer loads and uses it.
Plugin: TypeAlias = Any


@dataclass(frozen=True)
class MetricDescription:
    title: str
    #: One sentence that says what the number is.
    meaning: str
    #: Whether it is a score that sums up a run. A sweep plots these against their cost.
    is_main: bool = False
    #: Whether this judged metric is also the score of a single item, which `compare` uses.
    is_item_score: bool = False
    lower_is_better: bool = False
    #: None for a fraction, which is shown in percent. With a unit, even "", it is shown as it is.
    unit: str | None = None
    #: A sentence that says how the official scorer combines the requests, if not as `strict` does.
    official_difference: str = ""

    def named(self, name: str) -> str:
        """The title, with the name that the terminal prints if that is another word."""
        return self.title if self.title.lower() == name else f"{self.title} ({name})"


@dataclass(frozen=True, kw_only=True)
class Suite(PluginBundle):
    """The object behind an `earmark.suites` entry point. Every field is optional.

    The builder, the protocol and the layout take the name of the entry point.
    """

    #: A `Builder`, which names the tasks that a manifest can ask for.
    builder: Plugin = None
    #: A subclass of `Protocol`, which says how the items are asked and scored.
    protocol: Plugin = None
    #: A subclass of `Format`: the files in which the benchmark is published.
    layout: Plugin = None
    #: The protocol's own metrics, by the names that they have in `scores.json`.
    metrics: Mapping[str, MetricDescription] = field(default_factory=dict)

    #: The stages that a built item must pass, unless its manifest lists others.
    review_stages: Addressed[Sequence[Stage]] | None = None
    #: Subclasses of `EditingQueue`: further pages on which an item can be corrected, by name.
    review_queues: Mapping[str, Plugin] = field(default_factory=dict)
    #: Each `CollectingForm` on which annotators write new items, by the name of its queue.
    forms: Mapping[str, Plugin] = field(default_factory=dict)
    #: Applies a correction that moves the cuts of an item. It raises ValueError for bad times.
    recut: Addressed[Callable[[PlannedItem, Sequence[Sequence[float]]], PlannedItem]] | None = None

    #: Subclasses of `Check` that `earmark qa` runs on this suite's benchmarks only, by name.
    checks: Mapping[str, Plugin] = field(default_factory=dict)
    #: Measures the answer of a procedural item from its samples.
    witness: Addressed[Witness] | None = None
    #: What the shared checks and review pages must know about an item.
    traits: Addressed[Callable[[Item], Traits]] | None = None
    #: The shortest and the longest clip that the benchmark allows. Either may be None.
    clip_limits_s: tuple[float | None, float | None] | None = None

    #: Its own recipe steps, by their `STEP` without the version, so that stored plans open.
    audio_steps: Mapping[str, Addressed[type[Recipe]]] = field(default_factory=dict)
    #: A `typer.Typer` whose commands are added to `earmark`.
    commands: Plugin = None
    #: A `Demo`: its share of `earmark demo`.
    demo: Plugin = None
    #: A `Credit`: the paper and the terms of its published items, for the dataset card.
    credit: Plugin = None

    def plugins(self, group: str, name: str) -> Mapping[str, object]:
        by_group: dict[str, Mapping[str, object]] = {
            "builders": {name: self.builder},
            "protocols": {name: self.protocol},
            "formats": {name: self.layout},
            "commands": {name: self.commands},
            "demos": {name: self.demo},
            "witnesses": {name: self.witness},
            "checks": self.checks,
            "queues": self.review_queues,
            "forms": self.forms,
            "steps": self.audio_steps,
        }
        return {key: plugin for key, plugin in by_group[group].items() if plugin is not None}

    def based_on(self, base: Suite) -> Suite:
        """This suite, with the fields of `base` wherever it has none of its own."""
        values: dict[str, Any] = {}
        for name in (each.name for each in fields(self)):
            own, inherited = getattr(self, name), getattr(base, name)
            if isinstance(own, Mapping):
                values[name] = {**inherited, **own}
            else:
                values[name] = inherited if own is None else own
        return Suite(**values)
