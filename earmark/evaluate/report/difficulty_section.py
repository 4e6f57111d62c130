"""Scores against the grades of difficulty that the scene composer stores as tags."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from earmark.benchmark.difficulty import CHANGE_SIZE, EVENT_SNR_DB, OVERLAP_PERCENT
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.score_curves import draw_scores
from earmark.report.blocks import Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Each tag with its axis and the end of its caption.
_AXES = {
    EVENT_SNR_DB: ("Asked sound above the background (dB)", "the signal-to-noise ratio"),
    OVERLAP_PERCENT: ("Share of the asked sound that others cover (%)", "the overlap"),
    CHANGE_SIZE: ("Size of the change, from small to large", "the size of the change"),
}


def difficulty_sections(metrics: Sequence[Metric]) -> Iterator[Section]:
    figures = []
    for tag, (_, caption) in _AXES.items():
        points = [
            metric
            for metric in metrics
            if metric.scorer == "strict" and list(metric.slice) == [tag]
            if isinstance(metric.slice[tag], int | float) and metric.unit is None
        ]
        if len({point.slice[tag] for point in points}) > 1:
            draw = partial(_draw, sorted(points, key=lambda p: float(p.slice[tag])), tag)
            figures.append(plot(draw, f"Scores against {caption}, with 95 % intervals."))
    if figures:
        yield Section("Difficulty", [*figures, "A request without a reply counts as wrong here."])


def _draw(points: Sequence[Metric], tag: str, axes: "Axes") -> None:
    for name in dict.fromkeys(point.name for point in points):
        curve = [point for point in points if point.name == name]
        grades = [float(point.slice[tag]) for point in curve]
        draw_scores(axes, grades, curve, name)
        axes.set_xticks(grades)
    axes.set(xlabel=_AXES[tag][0], ylabel="Score (%)", ylim=(0, 102))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
