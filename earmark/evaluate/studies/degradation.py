"""How the score of a varied benchmark changes with each condition."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from earmark.benchmark.answer_values import span_delay_s, with_span_moved
from earmark.benchmark.item import Item
from earmark.benchmark.variants import CONDITIONS, variation_of
from earmark.core.errors import counted
from earmark.core.records import Record
from earmark.core.storage.files import write_json
from earmark.evaluate.comparing.significance import holm_adjusted, paired_p_value
from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.scoring.statistics import estimate_difference
from earmark.evaluate.scoring.value_answers import METRIC_OF_VALUE

#: In a metric's slice, this stands for the items as they were before the condition.
ORIGINAL = "original"
_METRIC_OF_KIND = {
    "choice": "accuracy",
    "transcript": "word_accuracy",
    "open": "exact_match",
    **METRIC_OF_VALUE,
}


class Point(Record):
    level: float
    metric: Metric
    #: The score minus that of the same items' originals, with its 95 % interval.
    change: float
    change_low: float
    change_high: float
    #: Of the paired test, corrected for the number of levels by Holm's method.
    p_value: float


class Curve(Record):
    condition: str
    original: Metric
    #: From the mildest level to the hardest.
    points: tuple[Point, ...]
    #: The level at which half the originals' margin over chance is lost, if that lies between two
    #: tested levels.
    half_level: float | None
    summary: str

    @property
    def metrics(self) -> list[Metric]:
        return [self.original, *(point.metric for point in self.points)]


@dataclass(frozen=True)
class _Pair:
    """One question, with every request for its original and for one variant."""

    original: Sequence[Result]
    variant: Sequence[Result]


def degradation_curves(results: Sequence[Result]) -> list[Curve]:
    """One curve for each condition and kind of answer. Each item counts once."""
    pairs: dict[tuple[str, str], dict[float, list[_Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in _pairs(results):
        item = pair.variant[0].item
        if (variation := variation_of(item)) and item.kind in _METRIC_OF_KIND:
            pairs[variation.condition, _METRIC_OF_KIND[item.kind]][variation.level].append(pair)
    return [_curve(condition, name, by_level) for (condition, name), by_level in pairs.items()]


def degradation_notes(results: Sequence[Result], curves: Sequence[Curve]) -> Iterator[str]:
    variants = {result.item.id for result in results if variation_of(result.item)}
    if not variants:
        return
    yield (
        f"The overall score includes {counted(len(variants), 'varied item')}, so it cannot be "
        "compared with a score on the original benchmark."
    )
    yield from (curve.summary for curve in curves)
    pairs = list(_pairs(results))
    if alone := len(variants) - len(pairs):
        yield f"The curves leave out {counted(alone, 'varied item')} whose original was not asked."
    if stale := [p for p in pairs if _has_another_answer(p.variant[0].item, p.original[0].item)]:
        yield (
            f"{counted(len(stale), 'varied item')}, such as '{stale[0].variant[0].item.id}', have "
            "another answer than their original. Correct the parent benchmark, and vary it again."
        )


def _has_another_answer(variant: Item, original: Item) -> bool:
    """A span moves with its clip, so only its length must stay."""
    return with_span_moved(variant, -span_delay_s(variant, original)).answer != original.answer


def write_curves(run_folder: Path, curves: Sequence[Curve]) -> None:
    path = run_folder / "degradation.json"
    path.unlink(missing_ok=True)
    if curves:
        stored = [curve.model_dump(mode="json") for curve in curves]
        write_json(path, {"format_version": 1, "curves": stored})


def _pairs(results: Sequence[Result]) -> Iterator[_Pair]:
    of_item: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        of_item[result.item.id].append(result)
    for members in of_item.values():
        if (variation := variation_of(members[0].item)) and variation.original in of_item:
            yield _Pair(of_item[variation.original], members)


def _curve(condition: str, name: str, by_level: dict[float, list[_Pair]]) -> Curve:
    def metric(level: float | str, items: Sequence[Sequence[Result]]) -> Metric:
        scored = [(requests[0], _score(requests)) for requests in items]
        chance = chance_level([result for result, _ in scored])
        return mean_metric(name, "strict", {condition: level}, scored, chance=chance)

    harder = CONDITIONS[condition].harder
    levels = sorted(
        by_level, key=abs if harder == "farther from 0" else None, reverse=harder == "lower"
    )
    paired = [
        (
            [_score(pair.variant) - _score(pair.original) for pair in by_level[level]],
            [pair.original[0].item.group for pair in by_level[level]],
        )
        for level in levels
    ]
    p_values = holm_adjusted([paired_p_value(*each) for each in paired])
    points = []
    for level, each, p_value in zip(levels, paired, p_values, strict=True):
        change, low, high = estimate_difference(*each)
        scored = metric(level, [pair.variant for pair in by_level[level]])
        points.append(
            Point(
                level=level,
                metric=scored,
                change=change,
                change_low=low,
                change_high=high,
                p_value=p_value,
            )
        )
    originals = {p.original[0].item.id: p.original for pairs in by_level.values() for p in pairs}
    original = metric(ORIGINAL, list(originals.values()))
    half_level, finding = _half_level(condition, original, points)
    summary = f"{condition}: {name} is {100 * original.value:.1f} % on the originals. {finding}"
    return Curve(
        condition=condition,
        original=original,
        points=points,
        half_level=half_level,
        summary=summary,
    )


def _half_level(
    condition: str, original: Metric, points: Sequence[Point]
) -> tuple[float | None, str]:
    """The level, interpolated between two tested ones, and a sentence about it."""
    chance, (_, harder, is_logarithmic) = original.chance or 0, CONDITIONS[condition]
    if original.low <= chance or not original.value:
        return None, "That is not clearly above chance, so there is no margin to lose."
    half = (original.value - chance) / 2
    lost = [point for point in points if -point.change >= half]
    if not lost:
        return None, "No tested level loses half of the margin over chance."
    if harder is None:
        places = ", ".join(f"{point.level:g}" for point in lost)
        return None, f"Half of the margin over chance is lost at {places}."
    if harder == "farther from 0":  # amplifying and attenuating are two separate ways down
        points = [point for point in points if point.level * lost[0].level >= 0]
    for milder, point in pairwise(points):
        if point is lost[0]:
            share = (half + milder.change) / (milder.change - point.change)
            level = milder.level + share * (point.level - milder.level)
            if is_logarithmic:
                level = milder.level * math.pow(point.level / milder.level, share)
            return (
                level,
                f"Half of the margin over chance is lost at about {float(f'{level:.3g}'):g}.",
            )
    return (
        None,
        f"Half of the margin over chance is already lost at {lost[0].level:g}. Try milder levels.",
    )


def _score(requests: Sequence[Result]) -> float:
    return fmean(result.score for result in requests)
