"""Average accuracy (AA) and the all-correct rate (ACR), weighted as STAR-Bench weights them.

One rule serves every slice: runs are pooled within a task, a family is the mean of its tasks, and
the whole is the mean of its families. Only perception has several tasks, so its mean is the
paper's macro mean, and the other two are its pooled ones.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import cast

from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.formulas import Formula, MarkedItem, Tally, over_tasks, ratio
from earmark.evaluate.scoring.metrics import Metric, Slice, mean_metric, slices, slicing_tags
from earmark.evaluate.scoring.results import Result, Scorer
from earmark.suites.starbench.scoring.trials import StarTrial
from earmark.suites.starbench.taxonomy import FAMILIES, family_of

#: A score, with the results that it is computed from.
_Unit = tuple[list[Result], float]


def trial_of(result: Result) -> StarTrial:
    return cast("StarTrial", result.trial)


def strict_runs(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.trial.counts_for("strict")]


def task_shares(tasks: Iterable[str]) -> dict[str, float]:
    distinct = dict.fromkeys(tasks)
    sizes = Counter(map(family_of, distinct))
    return {task: 1 / (len(sizes) * sizes[family_of(task)]) for task in distinct}


def official_mean(scored: Iterable[tuple[str, float]]) -> float:
    """Average scores that come with their tasks. Each task's mean is first rounded to 0.01 %."""
    by_task = defaultdict(list)
    for task, score in scored:
        by_task[task].append(score)
    shares = task_shares(by_task)
    return round(sum(shares[t] * round(100 * fmean(by_task[t]), 2) for t in shares) / 100, 10)


def star_metrics(results: Sequence[Result]) -> Iterator[Metric]:
    runs: dict[Scorer, list[Result]] = {
        "strict": strict_runs(results),
        "official": [result for result in results if result.trial.counts_for("official")],
    }
    for name in ("aa", "acr"):
        for scorer, counted in runs.items():
            for slice_, members in _slices(counted):
                if name == "aa":
                    units = [([result], _score(result, scorer)) for result in members]
                else:
                    units = _all_right(members, scorer, lambda r: (r.item.id, r.trial.sample))
                yield _metric(name, scorer, slice_, units)
    swapped = {result.item.id for result in results if trial_of(result).is_swapped}
    pairs = [r for r in results if r.item.id in swapped and not trial_of(r).is_repeat]
    for slice_, members in slices(pairs, ["category"]) if pairs else ():
        units = _all_right(
            members, "strict", lambda r: (r.item.id, r.trial.sample, trial_of(r).run)
        )
        yield _metric("swap_accuracy", "strict", slice_, units)


def _slices(results: Sequence[Result]) -> Iterator[tuple[Slice, list[Result]]]:
    whole, *parts = slices(results, ["category", "sub_category", *slicing_tags(results)])
    yield whole
    for family in FAMILIES:
        if members := [result for result in results if family_of(result.item.task) == family]:
            yield {"family": family}, members
    yield from parts


def _score(result: Result, scorer: Scorer) -> float:
    return result.score if scorer == "strict" else result.official_score or 0


def _all_right(
    results: Iterable[Result], scorer: Scorer, unit_of: Callable[[Result], Hashable]
) -> list[_Unit]:
    together = defaultdict(list)
    for result in results:
        together[unit_of(result)].append(result)
    return [(each, min(_score(result, scorer) for result in each)) for each in together.values()]


def _metric(name: str, scorer: Scorer, slice_: Slice, units: Sequence[_Unit]) -> Metric:
    tasks = [members[0].item.task for members, _ in units]
    shares, sizes = task_shares(tasks), Counter(tasks)
    weights = [shares[task] / sizes[task] for task in tasks]
    chances = [math.prod(r.trial.chance or 0 for r in members) for members, _ in units]
    scored = [(members[0], score) for members, score in units]
    metric = mean_metric(
        name, scorer, slice_, scored, weights=weights, chance=fmean(chances, weights)
    )
    if scorer == "strict":
        return metric
    value = official_mean(zip(tasks, (score for _, score in units), strict=True))
    return metric.replace(value=value, low=min(metric.low, value), high=max(metric.high, value))


def _weighted(part_of: Callable[[list[float]], tuple[float, float]]) -> Formula:
    """`part_of` says what the scores of one item's runs add to its task's sum and count."""

    def of_task(items: Sequence[MarkedItem]) -> Tally:
        scores = ([mark.score or 0 for mark in item.marks] for item in items)
        return ratio(part_of(each) if each else (0, 0) for each in scores)

    return lambda items, _: over_tasks(items, of_task, task_shares)


TABLE = SuiteTable(
    by="family",
    titles={family: family.capitalize() for family in FAMILIES},
    main_metric=lambda _: "aa",
    formulas={
        "aa": _weighted(lambda scores: (sum(scores), len(scores))),
        "acr": _weighted(lambda scores: (min(scores), 1)),
    },
    further_metrics={"acr"},
    tags_of_task=lambda task: {"family": family_of(task)},
)
