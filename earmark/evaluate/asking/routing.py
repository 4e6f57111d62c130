"""One benchmark, several protocols: one for each parent of a merge, and one for open questions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item, StatedKind
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.core.errors import InputError
from earmark.core.records import Settings
from earmark.evaluate.asking.open_protocol import OpenProtocol
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section


@dataclass(frozen=True, eq=False)
class Route:
    protocol: Protocol
    #: In a merged benchmark, the parent whose items take it. Without one, all items take it.
    parent: str | None = None

    @property
    def slice(self) -> dict[str, str]:
        return {PARENT_TAG: self.parent} if self.parent else {}

    def labelled(self, text: str) -> str:
        return f"{self.parent}: {text}" if self.parent else text


class RoutingProtocol(Protocol):
    """Hands each item to the protocol that asks and scores it."""

    HAS_JUDGE = True

    def __init__(self, benchmark: Benchmark, options: Settings, routes: Sequence[Route]) -> None:
        items = tuple(item for route in routes for item in route.protocol.benchmark)
        super().__init__(replace(benchmark, items=items), options)
        self._by_parent = {route.parent: route for route in routes}
        self._open = Route(OpenProtocol(self.benchmark, Settings()))
        self._routes = [*routes, self._open]

    def trials(self, item: Item, playback: Playback) -> Iterable[Trial]:
        return self._route_of(item).protocol.trials(item, playback)

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        return self._route_of(item).protocol.prompt(item, choices, playback)

    def rotates(self, item: Item) -> bool:
        return self._route_of(item).protocol.rotates(item)

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        return self._route_of(trial.item).protocol.grade(trial, reply)

    def explain_official_score(self, result: Result) -> str:
        return self._route_of(result.item).protocol.explain_official_score(result)

    def facets(self, result: Result) -> Mapping[str, str]:
        return self._route_of(result.item).protocol.facets(result)

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        if not (routes := self._judged_routes()):
            raise InputError(f"{self.benchmark.name} has nothing to judge. Leave out --judge.")
        recorded: dict[str, JsonValue] = {}
        for route in routes:
            own = route.protocol.prepare_judging(judge)
            recorded |= {route.parent: own} if route.parent else own
        return recorded

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        routes = self._judged_routes()
        judged = {
            route: iter(route.protocol.judge(members, judge) if route in routes else members)
            for route, members in self._divided(results)
        }
        return [next(judged[self._route_of(result.item)]) for result in results]

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        for route, members in self._divided(results):
            for metric in route.protocol.metrics(members):
                yield metric.replace(slice={**route.slice, **metric.slice})

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        for route, members in self._divided(results):
            yield from map(route.labelled, route.protocol.notes(members))

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterator[Section]:
        for route, members in self._divided(results):
            own = [
                metric.replace(
                    slice={k: v for k, v in metric.slice.items() if k not in route.slice}
                )
                for metric in metrics
                if route.slice.items() <= metric.slice.items()
            ]
            for section in route.protocol.sections(members, own):
                yield replace(section, title=route.labelled(section.title))

    def write_files(self, folder: Path, results: Sequence[Result]) -> None:
        for route, members in self._divided(results):
            route.protocol.write_files(folder, members)

    def _route_of(self, item: Item) -> Route:
        if item.kind in get_args(StatedKind):
            return self._open
        return self._by_parent.get(None) or self._by_parent[str(item.tags[PARENT_TAG])]

    def _judged_routes(self) -> list[Route]:
        return [
            route
            for route in self._routes
            if (items := [item for item in self.benchmark if self._route_of(item) is route])
            and route.protocol.can_judge(items)
        ]

    def _divided(self, results: Sequence[Result]) -> list[tuple[Route, list[Result]]]:
        """Each route that has results, with those results."""
        members = defaultdict(list)
        for result in results:
            members[self._route_of(result.item)].append(result)
        return [(route, members[route]) for route in self._routes if route in members]


def with_open_questions(protocol: Protocol) -> Protocol:
    """The protocol, or one that takes the open answers, numbers, spans and sets off it."""
    has_open = any(item.kind in get_args(StatedKind) for item in protocol.benchmark)
    if not has_open or isinstance(protocol, RoutingProtocol):
        return protocol
    return RoutingProtocol(protocol.benchmark, protocol.options, [Route(protocol)])
