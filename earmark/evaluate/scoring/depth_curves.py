"""Accuracy as a function of the evidence's position and of the clip's length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from earmark.evaluate.scoring.metrics import Metric, chance_level, mean_metric, slices
from earmark.evaluate.scoring.population import studied
from earmark.evaluate.scoring.results import Result
from earmark.evaluate.scoring.score_curves import draw_scores
from earmark.report.blocks import Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEPTH_TAG = "depth_percent"
#: Each tag with its axis and the end of its caption.
PROBE_TAGS = {
    DEPTH_TAG: ("Position of the evidence (% of the clip)", "against position"),
    "length_s": ("Length of the clip (s)", "against length"),
}


def probe_metrics(results: Sequence[Result]) -> Iterator[Metric]:
    """The points of the curves, if any item says where its evidence is."""
    if not any(PROBE_TAGS.keys() <= result.item.tags.keys() for result in results):
        return
    by_task: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in studied(results):
        if name := _main_metric(result):
            by_task[result.item.task, name].append(result)
    for task, name in sorted(by_task):
        for slice_, members in slices(by_task[task, name], PROBE_TAGS):
            if any(isinstance(slice_.get(tag), int | float) for tag in PROBE_TAGS):
                scored = [(r, r.further_scores.get(name, r.score)) for r in members]
                chance = chance_level(members) if name == "accuracy" else None
                yield mean_metric(name, "strict", {"task": task, **slice_}, scored, chance=chance)


def probe_sections(results: Sequence[Result], metrics: Sequence[Metric]) -> Iterator[Section]:
    names = set(map(_main_metric, results))
    noun = "Accuracy" if "accuracy" in names else "Score"
    figures = [
        plot(partial(_draw, points, tag, noun), f"{noun} {caption}, with 95 % intervals.")
        for tag, (_, caption) in PROBE_TAGS.items()
        if (points := [m for m in metrics if m.slice.keys() == {"task", tag} and m.name in names])
    ]
    if figures:
        yield Section("Position and length" + " of open questions" * (noun == "Score"), figures)


def _main_metric(result: Result) -> str | None:
    if result.item.kind == "choice":
        return "accuracy"
    return next(iter(result.further_scores), None) if result.item.answer_kind else None


def _draw(points: Sequence[Metric], tag: str, noun: str, axes: "Axes") -> None:
    for task, name in dict.fromkeys((point.slice["task"], point.name) for point in points):
        curve = [point for point in points if (point.slice["task"], point.name) == (task, name)]
        places = [float(point.slice[tag]) for point in curve]
        label = str(task) if name == "accuracy" else f"{task} ({name})"
        line = draw_scores(axes, places, curve, label)
        if curve[0].chance is not None:
            chances = [100 * (point.chance or 0) for point in curve]
            axes.plot(places, chances, ":", color=line.get_color(), marker="_")
    if noun == "Accuracy":
        axes.plot([], [], ":", color="0.3", label="chance, in each task's colour")
    axes.set(xlabel=PROBE_TAGS[tag][0], ylabel=f"{noun} (%)", ylim=(0, 102))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
