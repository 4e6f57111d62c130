"""The routes of a merged benchmark, one for each parent, and its score over all of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from pydantic import ConfigDict, model_validator

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError, suggestion
from earmark.core.plugins import load_plugin
from earmark.core.records import Settings
from earmark.evaluate.asking.protocol import load_protocol
from earmark.evaluate.asking.routing import Route, RoutingProtocol
from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric
from earmark.evaluate.scoring.results import Result


class _OptionsOfParents(Settings):
    """Takes any option. Each one goes to the parents whose protocol knows it."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_keys(cls, given: Any) -> Any:
        return given


class MergedProtocol(RoutingProtocol):
    OPTIONS = _OptionsOfParents

    def __init__(self, benchmark: Benchmark, options: Settings) -> None:
        routes = list(_routes_of_parents(benchmark, options.model_dump()))
        super().__init__(benchmark, options, routes)

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        yield from _overall_accuracy(results)
        yield from super().metrics(results)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        if any(not result.item.answer_kind for result in results):
            yield (
                "Each parent's items were scored by its own protocol. The overall accuracy counts "
                "each question with options once, and cannot be compared with any paper."
            )
        yield from super().notes(results)


def _routes_of_parents(benchmark: Benchmark, options: Mapping[str, object]) -> Iterator[Route]:
    known = set[str]()
    for parent in (parent for parent in benchmark.by_parent if parent.items):
        names = load_plugin("protocols", parent.header.protocol, "protocol").OPTIONS.model_fields
        own = {name: value for name, value in options.items() if name in names}
        known.update(names)
        yield Route(load_protocol(parent, own), parent.name)
    for name in sorted(options.keys() - known):
        raise InputError(f"--option: unknown setting '{name}'. {suggestion(name, known)}")


def _overall_accuracy(results: Sequence[Result]) -> Iterator[Metric]:
    """One protocol asks an item once and another four times, so the items are averaged first."""
    of_item = defaultdict(list)
    for result in results:
        if result.item.kind == "choice" and result.trial.counts_for("strict"):
            of_item[result.item.id].append(result)
    if scored := [(each[0], fmean(result.score for result in each)) for each in of_item.values()]:
        chance = chance_level([result for result, _ in scored])
        yield mean_metric("accuracy", "strict", {}, scored, chance=chance)
