"""Several runs on the items that they share: a leaderboard with paired tests."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from earmark.core.errors import InputError, counted, suggestion
from earmark.core.records import Record
from earmark.evaluate.run_folder import ReplyLine, Run
from earmark.evaluate.significance import holm_adjusted, paired_p_value
from earmark.evaluate.statistics import Estimate, estimate_difference, estimate_fraction

SIGNIFICANCE_LEVEL = 0.05


class RankedRun(Record):
    name: str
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


class Comparison(Record):
    benchmark: str
    metric: str
    items: int
    chance: float | None
    standings: tuple[RankedRun, ...]
    pairs: tuple[Pair, ...]
    notes: tuple[str, ...]


class _ItemScore(NamedTuple):
    value: float
    first_line: ReplyLine
    is_unanswered: bool


#: By id and digest: an item that changed between two runs is not the same item.
_ItemScores = dict[tuple[str, str | None], _ItemScore]


def compare(runs: Sequence[Run], metric: str = "strict") -> Comparison:
    """`metric` is "strict", "official", or the name of a judge's score."""
    if len({run.path.resolve() for run in runs}) < max(len(runs), 2):
        raise InputError("Give at least two runs to compare, and each only once.")
    scored = {name: _item_scores(run, metric) for name, run in zip(_names(runs), runs, strict=True)}
    first, *others = scored.values()
    shared = [version for version in first if all(version in other for other in others)]
    if not shared:
        described = "; ".join(run.header.describe() for run in runs)
        raise InputError(f"These runs have no unchanged item in common: {described}.")
    lines = [first[version].first_line for version in shared]
    groups = [line.group or line.id for line in lines]
    values = {
        name: [scores[version].value for version in shared] for name, scores in scored.items()
    }
    values = dict(sorted(values.items(), key=lambda entry: -fmean(entry[1])))
    pairs = _pairs(values, groups)
    significant_losses = Counter(pair.second for pair in pairs if pair.is_significant)
    chances = [line.chance for line in lines if line.chance is not None]
    return Comparison(
        benchmark=", ".join(dict.fromkeys(run.header.benchmark for run in runs)),
        metric=metric,
        items=len(shared),
        chance=fmean(chances) if len(chances) == len(lines) else None,
        standings=tuple(
            RankedRun(
                name=name,
                rank=1 + significant_losses[name],
                score=estimate_fraction(each, groups),
                by_task=_by_task(each, lines),
            )
            for name, each in values.items()
        ),
        pairs=tuple(pairs),
        notes=tuple(_notes(scored, runs, shared)),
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
    by_item: dict[tuple[str, str | None], list[ReplyLine]] = defaultdict(list)
    lines = [line for line in run.replies() if not line.control]
    for line in lines:
        if metric in line.scores:
            by_item[line.id, line.item_digest].append(line)
    if not by_item:
        available = {name for line in lines for name in line.scores}
        raise InputError(f"{run.path} has no '{metric}' score. {suggestion(metric, available)}")
    return {
        version: _ItemScore(
            fmean(line.scores[metric] for line in each),
            each[0],
            any(line.outcome in ("failed", "missing") for line in each),
        )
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
    scored: Mapping[str, _ItemScores], runs: Sequence[Run], shared: Sequence[tuple[str, str | None]]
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
    for name, run in zip(scored, runs, strict=True):
        yield from (f"{name}: {text}" for each in run.header.hearing if (text := each.warning()))
