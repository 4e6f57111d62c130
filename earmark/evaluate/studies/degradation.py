"""How the score of a varied benchmark changes with each condition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from earmark.benchmark.answer_values import span_delay_s, with_span_moved
from earmark.benchmark.item import Item
from earmark.benchmark.variants import CONDITIONS, variation_of
from earmark.core.errors import counted
from earmark.core.records import Record
from earmark.core.storage.files import write_json
from earmark.evaluate.comparing.significance import holm_adjusted, paired_p_value
from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric
from earmark.evaluate.scoring.population import Population, studied_items
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.scoring.statistics import Estimate, estimate_difference
from earmark.evaluate.scoring.value_answers import METRIC_OF_VALUE
from earmark.evaluate.studies.half_level import half_level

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
    #: The unit of the levels.
    unit: str
    original: Metric
    #: From the mildest level to the hardest.
    points: tuple[Point, ...]
    #: The level at which half the originals' margin over chance is lost, and its 95 % interval.
    #: They are None unless all three lie within the tested levels.
    half_level: float | None
    half_level_low: float | None
    half_level_high: float | None
    summary: str

    @property
    def metrics(self) -> list[Metric]:
        return [self.original, *(point.metric for point in self.points)]


class _Pair(NamedTuple):
    """One question, with every request for its original and for one variant."""

    original: Sequence[Result]
    variant: Sequence[Result]

    @property
    def change(self) -> float:
        return _score(self.variant) - _score(self.original)

    @property
    def above_half(self) -> float:
        """How far the variant is above the middle between the original and chance."""
        middle = (_score(self.original) + (chance_level(self.original) or 0)) / 2
        return _score(self.variant) - middle


def degradation_curves(population: Population) -> list[Curve]:
    """One curve for each condition and kind of answer. Each item counts once."""
    pairs: dict[tuple[str, str], dict[float, list[_Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in _pairs(population):
        item = pair.variant[0].item
        if (variation := variation_of(item)) and item.kind in _METRIC_OF_KIND:
            pairs[variation.condition, _METRIC_OF_KIND[item.kind]][variation.level].append(pair)
    return [_curve(condition, name, by_level) for (condition, name), by_level in pairs.items()]


def degradation_notes(population: Population, curves: Sequence[Curve]) -> Iterator[str]:
    if not population.variants or population.has_only_variants:
        return
    yield from (curve.summary for curve in curves)
    pairs, items = list(_pairs(population)), {r.item.id: r.item for r in population.ordinary}
    unpaired = sorted(population.variants - {pair.variant[0].item.id for pair in pairs})
    variations = list(filter(None, (variation_of(items[id_]) for id_ in unpaired)))
    if alone := sum(each.original not in items for each in variations):
        yield f"The curves leave out {counted(alone, 'varied item')} whose original was not asked."
    if failed := [each for each in variations if each.original in items]:
        levels = dict.fromkeys(f"{each.condition}={each.level:g}" for each in failed)
        yield (
            f"The curves leave out {counted(len(failed), 'varied item')} at {', '.join(levels)}, "
            "because the item or its original got no reply."
        )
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


def _pairs(population: Population) -> Iterator[_Pair]:
    of_item = studied_items(population.ordinary) if population.variants else {}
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
    groups = {level: [pair.original[0].item.group for pair in by_level[level]] for level in levels}
    changes = {level: [pair.change for pair in by_level[level]] for level in levels}
    p_values = holm_adjusted([paired_p_value(changes[level], groups[level]) for level in levels])
    points, margins = [], dict[float, Estimate]()
    for level, p_value in zip(levels, p_values, strict=True):
        change, low, high = estimate_difference(changes[level], groups[level])
        margins[level] = estimate_difference([p.above_half for p in by_level[level]], groups[level])
        points.append(
            Point(
                level=level,
                metric=metric(level, [pair.variant for pair in by_level[level]]),
                change=change,
                change_low=low,
                change_high=high,
                p_value=p_value,
            )
        )
    originals = {p.original[0].item.id: p.original for pairs in by_level.values() for p in pairs}
    original = metric(ORIGINAL, list(originals.values()))
    if original.low <= (original.chance or 0) or not original.value:
        half, finding = None, "That is not clearly above chance, so there is no margin to lose."
    else:
        half, finding = half_level(CONDITIONS[condition], margins)
    counts = counted(original.n, "original")
    return Curve(
        condition=condition,
        unit=CONDITIONS[condition].unit,
        original=original,
        points=points,
        half_level=half and half.value,
        half_level_low=half and half.low,
        half_level_high=half and half.high,
        summary=f"{condition}: {name} is {100 * original.value:.1f} % on {counts}. {finding}",
    )


def _score(requests: Sequence[Result]) -> float:
    return fmean(result.score for result in requests)
