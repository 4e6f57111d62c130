"""STAR-Bench's sections of the report: published results, audiogram and psychometric curves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from earmark.evaluate.scoring.metrics import Metric, mean_metric
from earmark.evaluate.scoring.population import studied_items
from earmark.evaluate.scoring.results import Result
from earmark.report.blocks import Cell, PageTable, Section
from earmark.report.plots import plot
from earmark.suites.starbench.scoring.notes import rounds_to_silence
from earmark.suites.starbench.scoring.psychometrics import CRITERION, Fit, fit_curve
from earmark.suites.starbench.scoring.published import AA_PERCENT, PUBLISHED
from earmark.suites.starbench.taxonomy import (
    SENSITIVITY,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_UNITS = {"cents": "cents", "db": "dB", "percent": "%", "deg": "degrees", "m": "m"}
_SAME = re.compile(r"\b(?:same|equal\w*)\b", re.IGNORECASE)
_NORMAL_HEARING_DB_HL = 20
_THRESHOLD = "Threshold (95 % interval)"
_COUNTING = (
    "If the tested range holds only one end of a threshold's interval, that end is given as a "
    "bound. If it holds neither, the items are too few to determine it. Each item counts once, "
    "and one that lacks a reply is left out."
)


@dataclass(frozen=True)
class Series:
    """By the size of the stimulus, the score of each item."""

    scores: dict[float, list[float]]
    unit: str
    is_logarithmic: bool = False

    @cached_property
    def fit(self) -> Fit:
        pairs = [(size, score) for size, scores in self.scores.items() for score in scores]
        return fit_curve(self.scaled([size for size, _ in pairs]), [score for _, score in pairs])

    @property
    def items(self) -> int:
        return sum(map(len, self.scores.values()))

    def scaled(self, sizes: Any) -> Any:
        return np.log(sizes) if self.is_logarithmic else sizes

    @cached_property
    def bounds(self) -> tuple[float | None, float | None]:
        """The ends of the threshold's interval. One that the tested sizes leave open is None."""
        least, most = min(self.scores), max(self.scores)
        low, high = self._size(self.fit.low), self._size(self.fit.high)
        return min(low, most) if low > least else None, max(high, least) if high < most else None

    @property
    def threshold(self) -> float | None:
        """None unless its whole interval lies within the tested sizes."""
        return None if None in self.bounds else self._size(self.fit.threshold)

    @property
    def threshold_text(self) -> str:
        low, high = (end if end is None else _rounded(end) for end in self.bounds)
        if self.threshold is not None:
            return f"{_rounded(self.threshold)} {self.unit} ({low} to {high})"
        if low is None and high is None:
            return "not determined"
        return f"above {low} {self.unit}" if high is None else f"{high} {self.unit} or less"

    def _size(self, scaled: float) -> float:
        return float(np.exp(scaled)) if self.is_logarithmic else scaled


def star_sections(results: Sequence[Result], metrics: Sequence[Metric]) -> Iterator[Section]:
    yield PUBLISHED.section(metrics)
    # The rotations of one item are not independent, so each item gets the mean of its runs.
    items = [
        replace(runs[0], score=fmean(run.score for run in runs))
        for runs in studied_items(results).values()
    ]
    if tones := [r for r in items if {"frequency_hz", "level_db_hl"} <= r.item.tags.keys()]:
        yield _audiogram(tones)
    yield from _psychometric(items)


def _rounded(size: float) -> str:
    return f"{round(size) if abs(size) >= 10 else float(f'{size:.2g}'):g}"


def _by_tag(results: Iterable[Result], tag: str) -> dict[float, list[Result]]:
    members = defaultdict(list)
    for result in results:
        if isinstance(value := result.item.tags.get(tag), int | float):
            members[float(value)].append(result)
    return dict(sorted(members.items()))


def _scores(results: Iterable[Result], tag: str) -> dict[float, list[float]]:
    return {size: [r.score for r in members] for size, members in _by_tag(results, tag).items()}


def _audiogram(results: Sequence[Result]) -> Section:
    series = {
        frequency_hz: Series(_scores(members, "level_db_hl"), "dB HL")
        for frequency_hz, members in _by_tag(results, "frequency_hz").items()
    }
    silent = _by_tag((r for r in results if rounds_to_silence(r.item)), "frequency_hz")
    floors = {hz: max(_by_tag(members, "level_db_hl")) for hz, members in silent.items()}
    caption = (
        f"The level at which {CRITERION:.0%} of answers are right. Each dot is a tone, darker the "
        "more often it was heard. A triangle marks a bound, and points to the threshold."
    )
    figure = plot(partial(_draw_audiogram, series, floors), caption, (6.4, 4.4))
    rows: list[list[Cell]] = [[f"{hz:g} Hz", s.items, s.threshold_text] for hz, s in series.items()]
    table = PageTable(["Frequency", "Items", _THRESHOLD], rows)
    return Section("Audiogram", [figure, table, _COUNTING])


def _draw_audiogram(series: dict[float, Series], floors: dict[float, float], axes: "Axes") -> None:
    dots = [(hz, db, fmean(s)) for hz, each in series.items() for db, s in each.scores.items()]
    frequencies_hz, levels_db, shares = zip(*dots, strict=True)
    axes.scatter(frequencies_hz, levels_db, 18, shares, cmap="Greys", vmin=0, vmax=1, ec="0.7")
    thresholds = [np.nan if each.threshold is None else each.threshold for each in series.values()]
    axes.plot(list(series), thresholds, "o-", color="C3", label="Threshold")
    for hz, (low, high) in ((hz, each.bounds) for hz, each in series.items()):
        if low is not None and high is not None:
            axes.plot([hz, hz], [low, high], color="C3", lw=0.8)
        elif low is not None:
            axes.plot(hz, low, "v", color="C3")
        elif high is not None:
            axes.plot(hz, high, "^", color="C3")
    if floors:
        axes.plot(list(floors), list(floors.values()), ":C0", label="Loudest tone lost in 16 bits")
    axes.axhline(_NORMAL_HEARING_DB_HL, color="C2", ls="--", label="Limit of normal hearing")
    axes.set(xscale="log", xlabel="Frequency (Hz)", ylabel="Hearing level (dB HL)")
    axes.set_xticks(list(series), [f"{hz:g}" for hz in series], fontsize=8)
    axes.minorticks_off()
    axes.invert_yaxis()
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=8)


def _psychometric(results: Sequence[Result]) -> Iterator[Section]:
    by_task: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        for unit in _UNITS:
            if f"difference_{unit}" in result.item.tags:
                by_task[result.item.task, unit].append(result)
    figures = []
    rows: list[list[Cell]] = []
    for (task, unit), members in by_task.items():
        controls = [(r, r.score) for r in members if _SAME.search(r.item.answer or "")]
        differing = (r for r in members if not _SAME.search(r.item.answer or ""))
        scores = {
            size: s for size, s in _scores(differing, f"difference_{unit}").items() if size > 0
        }
        if scores:
            series = Series(scores, _UNITS[unit], is_logarithmic=True)
            caption = f"{task}: threshold {series.threshold_text}"
            if len(scores) > 1:
                figures.append(plot(partial(_draw_curve, series), caption, (3.6, 2.9)))
            same = mean_metric("accuracy", "strict", {}, controls).as_score(0) if controls else None
            rows.append([task, series.items, series.threshold_text, same])
    if rows:
        method = (
            f"A threshold is the difference at which the fitted curve reaches {CRITERION:.0%}. "
            "Controls, whose answer is 'the same', are not fitted. A low threshold means little "
            "if the model gets them wrong. The dashed line is the published mean of human "
            "listeners over all six tasks."
        )
        table = PageTable(["Task", "Items", _THRESHOLD, "Controls"], rows)
        yield Section("Psychometric curves", [method, _COUNTING, table, *figures])


def _draw_curve(series: Series, axes: "Axes") -> None:
    sizes = list(series.scores)
    fine = np.geomspace(sizes[0], sizes[-1], 60)
    axes.plot(
        fine, 100 * series.fit.curve.at(series.scaled(fine)), color="C3", label="Fitted curve"
    )
    measured = [100 * fmean(scores) for scores in series.scores.values()]
    axes.plot(sizes, measured, "o", color="0.2", clip_on=False, label="Measured")
    axes.axhline(AA_PERCENT[SENSITIVITY][0], color="C2", ls="--", label="Human mean")
    low, high = series.bounds
    if series.threshold and low and high:
        axes.axvline(series.threshold, color="C3", ls=":", label="Threshold")
        axes.axvspan(low, high, color="C3", alpha=0.1, lw=0)
    axes.set(xscale="log", ylim=(0, 102), xlabel=f"Difference ({series.unit})", ylabel="Right (%)")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)
    axes.set_xticks(sizes, [f"{size:g}" for size in sizes])
    axes.minorticks_off()
