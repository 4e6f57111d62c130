"""Accuracy as a function of the evidence's position and of the clip's length."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric, slices
from earmark.evaluate.scoring.results import Result
from earmark.report.blocks import Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Each tag with its axis and its caption.
PROBE_TAGS = {
    "depth_percent": ("Position of the evidence (% of the clip)", "Accuracy against position"),
    "length_s": ("Length of the clip (s)", "Accuracy against length"),
}


def probe_metrics(results: Sequence[Result]) -> Iterator[Metric]:
    for task in sorted({r.item.task for r in results if PROBE_TAGS.keys() <= r.item.tags.keys()}):
        of_task = [r for r in results if r.item.task == task and r.item.kind == "choice"]
        for slice_, members in slices(of_task, PROBE_TAGS):
            if any(isinstance(slice_.get(tag), int | float) for tag in PROBE_TAGS):
                scored = [(result, result.score) for result in members]
                place = {"task": task, **slice_}
                yield mean_metric("accuracy", "strict", place, scored, chance=chance_level(members))


def probe_sections(metrics: Sequence[Metric]) -> Iterator[Section]:
    figures = [
        plot(partial(_draw, points, tag), f"{caption}, with 95 % intervals.")
        for tag, (_, caption) in PROBE_TAGS.items()
        if (points := [metric for metric in metrics if metric.slice.keys() == {"task", tag}])
    ]
    if figures:
        yield Section("Position and length", figures)


def _draw(points: Sequence[Metric], tag: str, axes: "Axes") -> None:
    for task in dict.fromkeys(point.slice["task"] for point in points):
        curve = [point for point in points if point.slice["task"] == task]
        places = [float(point.slice[tag]) for point in curve]
        lines = axes.errorbar(
            places,
            [100 * point.value for point in curve],
            [[100 * (p.value - p.low) for p in curve], [100 * (p.high - p.value) for p in curve]],
            marker="o",
            elinewidth=0.6,
            capsize=2,
            clip_on=False,
            label=str(task),
        )
        axes.axhline(100 * (curve[0].chance or 0), color=lines[0].get_color(), linestyle=":")
    axes.plot([], [], ":", color="0.3", label="chance, in each task's colour")
    axes.set(xlabel=PROBE_TAGS[tag][0], ylabel="Accuracy (%)", ylim=(0, 102))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
