"""What the controls did to the score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from earmark.core.errors import counted
from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric
from earmark.evaluate.scoring.population import Population, studied_items
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.scoring.samples import by_sample
from earmark.evaluate.scoring.statistics import Estimate, estimate_difference
from earmark.evaluate.studies.controls import CONTROLS
from earmark.report.blocks import Cell, PageTable, Section

_WITHOUT_THE_CLIP = ("no_audio", "silence", "noise")


@dataclass(frozen=True)
class ControlEffect:
    control: str
    #: Accuracy under the control, overall first and then by task.
    metrics: Sequence[Metric]
    #: The ordinary accuracy on the same items.
    ordinary: float
    drop: Estimate

    def sentence(self) -> str:
        metric, drop = self.metrics[0], self.drop
        if self.control == "rotation":
            return (
                f"Over all rotations of the options accuracy is {_percent(metric.value)}, compared "
                f"with {_percent(self.ordinary)} in the stored order."
            )
        chance = f" (chance {_percent(metric.chance)})" if metric.chance is not None else ""
        what = "need the audio" if self.control in _WITHOUT_THE_CLIP else "are lost"
        return (
            f"Given {CONTROLS[self.control]}, the model scores {_percent(metric.value)}{chance}: "
            f"{100 * drop.value:.1f} of its {100 * self.ordinary:.1f} points {what}."
        )


def control_effects(population: Population) -> list[ControlEffect]:
    controls = dict.fromkeys(filter(None, (result.trial.control for result in population.results)))
    ordinary = studied_items(population.scored) if controls else {}
    effects = []
    for control in controls:
        by_item = studied_items(population.under(control))
        if pairs := [(ordinary[id_], each) for id_, each in by_item.items() if id_ in ordinary]:
            effects.append(_effect(control, pairs))
    return effects


def control_notes(controls: Sequence[str], effects: Sequence[ControlEffect]) -> Iterator[str]:
    yield from (effect.sentence() for effect in effects)
    for control in controls:
        if control not in {effect.control for effect in effects}:
            yield f"The control {control} gave no result: it applied to no item, or got no reply."


def control_section(effects: Sequence[ControlEffect]) -> Section:
    rows: list[list[Cell]] = [
        [
            CONTROLS[effect.control],
            effect.metrics[0].n,
            effect.metrics[0].as_score(),
            f"{100 * effect.ordinary:.1f}",
            "{:.1f} ({:.1f} to {:.1f})".format(*(100 * points for points in effect.drop)),
            _percent(effect.metrics[0].value / effect.ordinary) if effect.ordinary else None,
        ]
        for effect in effects
    ]
    headings = ["The model gets", "Items", "Accuracy", "Ordinarily", "Drop", "Kept"]
    explanation = (
        f"{counted(len(effects), 'control')}. Each is compared with the ordinary score on the same "
        "items. Each item counts once, and one that lacks a reply is left out. If a model scores "
        "above chance without the clip, it gets that part of its score from the text."
    )
    return Section(
        "How much of the score needs the audio", [explanation, PageTable(headings, rows)]
    )


def _effect(control: str, pairs: Sequence[tuple[list[Result], list[Result]]]) -> ControlEffect:
    if control == "rotation":  # the stored order is one of the rotations
        pairs = [(ordinary, [*ordinary, *rotated]) for ordinary, rotated in pairs]
    before = [fmean(result.score for result in ordinary) for ordinary, _ in pairs]
    after = [(each[0], fmean(result.score for result in each)) for _, each in pairs]
    metrics = []
    tasks = sorted({result.item.task for result, _ in after})
    for task in (None, *(tasks if len(tasks) > 1 else ())):
        scored = [pair for pair in after if task in (None, pair[0].item.task)]
        slice_ = {"control": control} | ({"task": task} if task else {})
        chance = chance_level([result for result, _ in scored])
        metrics.append(mean_metric("accuracy", "strict", slice_, scored, chance=chance))
    if control == "rotation":
        all_right = [
            (each[0], fmean(min(result.score for result in sample) for sample in by_sample(each)))
            for _, each in pairs
        ]
        metrics.append(mean_metric("acr", "strict", {"control": control}, all_right))
    drops = [old - new for old, (_, new) in zip(before, after, strict=True)]
    drop = estimate_difference(drops, [result.item.group for result, _ in after])
    return ControlEffect(control, metrics, fmean(before), drop)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.1f} %"
