"""The protocol of a merged benchmark, in which each item is asked and scored by its own suite."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from pydantic import ConfigDict, JsonValue, model_validator

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.core.errors import InputError, suggestion
from earmark.core.plugins import load_plugin
from earmark.core.records import Settings
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol, load_protocol
from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric
from earmark.evaluate.scoring.results import Result, Trial
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section


class _OptionsOfParts(Settings):
    """Takes any option. Each one goes to the parts whose protocol knows it."""

    model_config = ConfigDict(extra="allow")

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_keys(cls, given: Any) -> Any:
        return given


class MergedProtocol(Protocol):
    OPTIONS = _OptionsOfParts
    HAS_JUDGE = True

    def __init__(self, benchmark: Benchmark, options: Settings) -> None:
        given, known = options.model_dump(), set[str]()
        self._parts: dict[str, Protocol] = {}
        for part in (part for part in benchmark.by_parent if part.items):
            own = load_plugin("protocols", part.header.protocol, "protocol").OPTIONS.model_fields
            self._parts[part.name] = load_protocol(part, {k: given[k] for k in given if k in own})
            known.update(own)
        for name in sorted(given.keys() - known):
            raise InputError(f"--option: unknown setting '{name}'. {suggestion(name, known)}")
        items = tuple(item for part in self._parts.values() for item in part.benchmark.items)
        super().__init__(replace(benchmark, items=items), options)

    def trials(self, item: Item, playback: Playback) -> Iterable[Trial]:
        return self._part_of(item).trials(item, playback)

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        return self._part_of(item).prompt(item, choices, playback)

    def rotates(self, item: Item) -> bool:
        return self._part_of(item).rotates(item)

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        return self._part_of(trial.item).grade(trial, reply)

    def explain_official_score(self, result: Result) -> str:
        return self._part_of(result.item).explain_official_score(result)

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        if not (judged := {name: part for name, part in self._parts.items() if part.HAS_JUDGE}):
            raise InputError(f"{self.benchmark.name} has nothing to judge. Leave out --judge.")
        return {name: part.prepare_judging(judge) for name, part in judged.items()}

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        judged: dict[int, Result] = {}
        for _, part, members in self._by_part(results):
            if part.HAS_JUDGE:
                judged.update(zip(map(id, members), part.judge(members, judge), strict=True))
        return [judged.get(id(result), result) for result in results]

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        yield from _overall_accuracy(results)
        for name, part, members in self._by_part(results):
            for metric in part.metrics(members):
                yield metric.replace(slice={PARENT_TAG: name, **metric.slice})

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        yield (
            "Each part was scored by its own protocol. The overall accuracy counts each question "
            "with options once, and cannot be compared with any paper."
        )
        for name, part, members in self._by_part(results):
            yield from (f"{name}: {note}" for note in part.notes(members))

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterator[Section]:
        for name, part, members in self._by_part(results):
            own = [
                metric.replace(slice={k: v for k, v in metric.slice.items() if k != PARENT_TAG})
                for metric in metrics
                if metric.slice.get(PARENT_TAG) == name
            ]
            for section in part.sections(members, own):
                yield replace(section, title=f"{name}: {section.title}")

    def facets(self, result: Result) -> Mapping[str, str]:
        return self._part_of(result.item).facets(result)

    def write_files(self, folder: Path, results: Sequence[Result]) -> None:
        for _, part, members in self._by_part(results):
            part.write_files(folder, members)

    def _part_of(self, item: Item) -> Protocol:
        return self._parts[str(item.tags[PARENT_TAG])]

    def _by_part(self, results: Sequence[Result]) -> Iterator[tuple[str, Protocol, list[Result]]]:
        for name, part in self._parts.items():
            if members := [result for result in results if result.item.tags[PARENT_TAG] == name]:
                yield name, part, members


def _overall_accuracy(results: Sequence[Result]) -> Iterator[Metric]:
    """One protocol asks an item once and another four times, so the items are averaged first."""
    of_item = defaultdict(list)
    for result in results:
        if result.item.kind == "choice":
            of_item[result.item.id].append(result)
    if scored := [(each[0], fmean(result.score for result in each)) for each in of_item.values()]:
        chance = chance_level([result for result, _ in scored])
        yield mean_metric("accuracy", "strict", {}, scored, chance=chance)
