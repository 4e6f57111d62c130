"""Several runs on the items that they share: a leaderboard with paired tests."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from earmark.benchmark.suite import MetricDescription, Suite
from earmark.benchmark.suite_lookup import load_suite
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.plugins import plugin_names, providing_suite
from earmark.core.records import Record
from earmark.core.text import natural_order
from earmark.evaluate.comparing.significance import holm_adjusted, paired_p_value
from earmark.evaluate.runs.folder import ReplyLine, Run
from earmark.evaluate.runs.questions import AskedItem, read_asked_items
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS, describe_metric
from earmark.evaluate.scoring.statistics import Estimate, estimate_difference, estimate_fraction

if TYPE_CHECKING:
    import pandas as pd

SIGNIFICANCE_LEVEL = 0.05
_MOST_VALUES_OF_A_TAG = 20


class RankedRun(Record):
    name: str
    path: Path
    #: One more than the number of runs that are significantly better.
    rank: int
    score: Estimate
    by_task: dict[str, Estimate]


class Pair(Record):
    #: The run with the higher score.
    first: str
    second: str
    difference: Estimate
    p_value: float
    #: By Holm's method, over all pairs.
    adjusted_p_value: float

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p_value < SIGNIFICANCE_LEVEL


class SliceDifference(Record):
    """How far one run is ahead of another on the items with one value of a tag."""

    tag: str
    value: str
    items: int
    first: str
    second: str
    difference: Estimate


@dataclass(frozen=True)
class ComparedItem:
    id: str
    task: str
    #: None if all the runs are from before runs kept their questions.
    asked: AskedItem | None
    #: The run folder that the paths in `asked` start from.
    run_path: Path
    #: By run, from the best to the worst.
    scores: Mapping[str, float]
    lines: Mapping[str, Sequence[ReplyLine]]

    @property
    def slices(self) -> dict[str, str]:
        tags = self.asked.tags if self.asked else {}
        return {"task": self.task} | {
            tag: str(value) for tag, value in tags.items() if tag != "task"
        }


class Comparison(Record):
    benchmark: str
    metric: str
    #: What the score of one item is: the metric's title and its meaning, by its name.
    measures: dict[str, MetricDescription]
    items: int
    chance: float | None
    standings: tuple[RankedRun, ...]
    pairs: tuple[Pair, ...]
    #: The best run against each of the others, for each task and for tags with few values.
    differences: tuple[SliceDifference, ...]
    notes: tuple[str, ...]

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each run, with its rank, its score and the adjusted p against each other."""
        import pandas as pd

        from earmark.evaluate.comparing.leaderboard import sheet_rows

        return pd.DataFrame(sheet_rows(self))


class _ItemScore(NamedTuple):
    value: float
    lines: list[ReplyLine]

    @property
    def is_unanswered(self) -> bool:
        return any(line.outcome in ("failed", "missing") for line in self.lines)


#: By id and digest: an item that changed between two runs is not the same item.
_Version = tuple[str, str | None]
_ItemScores = dict[_Version, _ItemScore]


def compare(runs: Sequence[Run], metric: str = "strict") -> tuple[Comparison, list[ComparedItem]]:
    """`metric` is "strict", "official", or the name of a judge's score."""
    if len({run.path.resolve() for run in runs}) < max(len(runs), 2):
        raise InputError("Give at least two runs to compare, and each only once.")
    scored = {name: _item_scores(run, metric) for name, run in zip(_names(runs), runs, strict=True)}
    first, *others = scored.values()
    shared = [version for version in first if all(version in other for other in others)]
    if not shared:
        described = "; ".join(run.header.describe() for run in runs)
        raise InputError(f"These runs have no unchanged item in common: {described}.")
    lines = [first[version].lines[0] for version in shared]
    groups = [line.group or line.id for line in lines]
    values = {
        name: [scores[version].value for version in shared] for name, scores in scored.items()
    }
    values = dict(sorted(values.items(), key=lambda entry: -fmean(entry[1])))
    pairs = _pairs(values, groups)
    significant_losses = Counter(pair.second for pair in pairs if pair.is_significant)
    chances = [line.chance for line in lines if line.chance is not None]
    paths = dict(zip(scored, (run.path for run in runs), strict=True))
    items = list(_compared_items(shared, {name: scored[name] for name in values}, runs))
    comparison = Comparison(
        benchmark=", ".join(dict.fromkeys(run.header.benchmark for run in runs)),
        metric=metric,
        measures=_measures(metric, lines, runs[0]),
        items=len(shared),
        chance=fmean(chances) if len(chances) == len(lines) else None,
        standings=tuple(
            RankedRun(
                name=name,
                path=paths[name],
                rank=1 + significant_losses[name],
                score=estimate_fraction(each, groups),
                by_task=_by_task(each, lines),
            )
            for name, each in values.items()
        ),
        pairs=tuple(pairs),
        differences=tuple(_slice_differences(items, groups)),
        notes=tuple(_notes(scored, runs, shared)),
    )
    return comparison, items


def _measures(metric: str, lines: Sequence[ReplyLine], run: Run) -> dict[str, MetricDescription]:
    # A merged benchmark's header is not at hand, so every installed suite may describe a metric.
    names = sorted(plugin_names("protocols"), key=lambda name: name != run.header.protocol)
    suite = reduce(
        Suite.based_on, (load_suite(n) for n in names if providing_suite("protocols", n)), Suite()
    )

    def name_of(line: ReplyLine) -> str:
        if metric not in SCORER_MEANINGS:
            return metric
        judged = (name for name in line.judged or () if describe_metric(name, suite).is_item_score)
        return next(judged, "accuracy" if line.choices else "word_accuracy")

    return {name: describe_metric(name, suite) for name in dict.fromkeys(map(name_of, lines))}


def _compared_items(
    versions: Sequence[_Version], scored: Mapping[str, _ItemScores], runs: Sequence[Run]
) -> Iterator[ComparedItem]:
    found = ((read_asked_items(run.path), run.path) for run in runs)
    asked, run_path = next((each for each in found if each[0]), ({}, runs[0].path))
    for version in versions:
        of_run = {name: scores[version] for name, scores in scored.items()}
        yield ComparedItem(
            id=version[0],
            task=next(iter(of_run.values())).lines[0].task or "",
            asked=asked.get(version),
            run_path=run_path,
            scores={name: each.value for name, each in of_run.items()},
            lines={name: each.lines for name, each in of_run.items()},
        )


def _slice_differences(
    items: Sequence[ComparedItem], groups: Sequence[str]
) -> Iterator[SliceDifference]:
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, item in enumerate(items):
        for tag, value in item.slices.items():
            members[tag][value].append(index)
    best, *others = items[0].scores
    for tag, by_value in members.items():
        if len(by_value) < 2 or (tag != "task" and len(by_value) > _MOST_VALUES_OF_A_TAG):
            continue
        for value, other in itertools.product(sorted(by_value, key=natural_order), others):
            gaps = [items[i].scores[best] - items[i].scores[other] for i in by_value[value]]
            difference = estimate_difference(gaps, [groups[i] for i in by_value[value]])
            yield SliceDifference(
                tag=tag,
                value=value,
                items=len(gaps),
                first=best,
                second=other,
                difference=difference,
            )


def _names(runs: Sequence[Run]) -> list[str]:
    """The models' names, with the folder added where two runs have the same model."""
    models = Counter(run.header.model for run in runs)
    folders = Counter(run.path.resolve().name for run in runs)

    def name_of(run: Run) -> str:
        model, folder = run.header.model, run.path.resolve().name
        if models[model] == 1:
            return model
        return f"{model} ({folder if folders[folder] == 1 else run.path})"

    return [name_of(run) for run in runs]


def _item_scores(run: Run, metric: str) -> _ItemScores:
    by_item: dict[_Version, list[ReplyLine]] = defaultdict(list)
    lines = [line for line in run.replies() if not line.control]
    for line in lines:
        if metric in line.scores:
            by_item[line.id, line.item_digest].append(line)
    if not by_item:
        available = {name for line in lines for name in line.scores}
        raise InputError(f"{run.path} has no '{metric}' score. {suggestion(metric, available)}")
    return {
        version: _ItemScore(fmean(line.scores[metric] for line in each), each)
        for version, each in by_item.items()
    }


def _pairs(values: Mapping[str, list[float]], groups: Sequence[str]) -> list[Pair]:
    differences = {
        (first, second): [a - b for a, b in zip(values[first], values[second], strict=True)]
        for first, second in itertools.combinations(values, 2)
    }
    p_values = [paired_p_value(each, groups) for each in differences.values()]
    return [
        Pair(
            first=first,
            second=second,
            difference=estimate_difference(differences[first, second], groups),
            p_value=p_value,
            adjusted_p_value=adjusted,
        )
        for (first, second), p_value, adjusted in zip(
            differences, p_values, holm_adjusted(p_values), strict=True
        )
    ]


def _by_task(values: Sequence[float], lines: Sequence[ReplyLine]) -> dict[str, Estimate]:
    members: dict[str, list[int]] = defaultdict(list)
    for index, line in enumerate(lines):
        members[line.task or ""].append(index)
    return {
        task: estimate_fraction([values[i] for i in each], [lines[i].group or "" for i in each])
        for task, each in sorted(members.items())
    }


def _notes(
    scored: Mapping[str, _ItemScores], runs: Sequence[Run], shared: Sequence[_Version]
) -> Iterator[str]:
    if any(len(scores) > len(shared) for scores in scored.values()):
        sizes = ", ".join(f"{name} has {len(scores):,}" for name, scores in scored.items())
        yield (
            f"The runs cover different items ({sizes}), so they are compared on the "
            f"{counted(len(shared), 'item')} that all of them have unchanged."
        )
    for name, scores in scored.items():
        if unanswered := sum(scores[version].is_unanswered for version in shared):
            yield (
                f"{name} has no reply for {counted(unanswered, 'item')}. A missing reply counts as "
                "wrong."
            )
    if any(run.header.options != runs[0].header.options for run in runs):
        yield "The runs were asked with different options."
    if any(run.header.prompt != runs[0].header.prompt for run in runs):
        yield "The runs were asked with different prompts."
    for name, run in zip(scored, runs, strict=True):
        yield from (f"{name}: {text}" for each in run.header.hearing if (text := each.warning()))
