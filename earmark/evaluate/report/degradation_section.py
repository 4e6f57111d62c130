"""The plots and tables of a varied benchmark's report."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from earmark.benchmark.suite import Suite
from earmark.benchmark.variants import CONDITIONS
from earmark.evaluate.comparing.leaderboard import interval, points
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.score_curves import draw_scores
from earmark.evaluate.studies.degradation import ORIGINAL, Curve
from earmark.report.blocks import Cell, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_METHOD = (
    "Each level is compared with the originals of the same items. Each item counts once, and one "
    "that lacks a reply is left out. The p-values are from a paired test, corrected for the number "
    "of levels."
)


def degradation_sections(curves: Sequence[Curve], suite: Suite) -> Iterator[Section]:
    for curve in curves:
        title, original = describe_metric(curve.original.name, suite).title, curve.original
        rows: list[list[Cell]] = [[ORIGINAL, original.n, original.as_score(), None, None, None]]
        rows += (
            [
                *(f"{point.level:g}", point.metric.n, point.metric.as_score()),
                *(points(point.change), interval(point.change_low, point.change_high)),
                f"{point.p_value:.3f}",
            ]
            for point in curve.points
        )
        headings = [curve.condition, "Items", title, "Change", "95 % interval", "Adjusted p"]
        figure = plot(partial(_draw, curve, title), curve.summary)
        yield Section(
            f"{title} against {curve.condition}", [figure, PageTable(headings, rows), _METHOD]
        )


def _draw(curve: Curve, title: str, axes: "Axes") -> None:
    condition, original = CONDITIONS[curve.condition], curve.original
    ordered = sorted(curve.points, key=lambda point: point.level)
    levels, metrics = [p.level for p in ordered], [p.metric for p in ordered]
    draw_scores(axes, levels, metrics, "varied, with 95 % interval")
    axes.axhline(100 * original.value, color="C2", ls="--", label="original")
    if original.chance:
        axes.axhline(100 * original.chance, color="0.4", ls=":", label="chance")
    if curve.half_level is not None:
        axes.axvline(curve.half_level, color="C3", ls=":", label="half the margin lost")
    if curve.half_level_low is not None and curve.half_level_high is not None:
        axes.axvspan(curve.half_level_low, curve.half_level_high, color="C3", alpha=0.1, lw=0)
    axes.set(xscale="log" if condition.is_logarithmic else "linear", ylim=(0, 102))
    axes.set(xlabel=condition.title, ylabel=f"{title} (%)")
    axes.set_xticks(levels, [f"{level:g}" for level in levels])
    axes.minorticks_off()
    if condition.harder == "lower":  # so that every curve gets harder towards the right
        axes.invert_xaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)
