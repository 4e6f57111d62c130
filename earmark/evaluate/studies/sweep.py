"""An efficiency sweep's points, table and page."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING

from earmark.benchmark.suite import Suite
from earmark.evaluate.runs.folder import Run
from earmark.evaluate.scoring.metric_descriptions import describe_metric
from earmark.evaluate.scoring.metrics import Metric
from earmark.models.prompt import Cost
from earmark.report.blocks import Cell, Figure, Link, Page, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BASELINE = "baseline"


@dataclass(frozen=True)
class SweepPoint:
    #: Such as "prune frame", or "baseline".
    method: str
    ratio: float
    run: Run
    suite: Suite = field(default_factory=Suite, repr=False)

    @cached_property
    def costs(self) -> list[tuple[float, Cost]]:
        """Each answered request's seconds of audio, and its cost."""
        replies = [line.reply for line in self.run.replies() if line.reply]
        return [(sum(s.duration_s for s in r.sent or ()), r.cost) for r in replies if r.cost]

    @property
    def scores(self) -> dict[str, Metric]:
        overall = self.run.scores.overall
        strict = {metric.name: metric for metric in overall if metric.scorer == "strict"}
        return {name: strict[name] for name in strict if describe_metric(name, self.suite).is_main}

    def title_of(self, metric: str) -> str:
        return describe_metric(metric, self.suite).title

    @cached_property
    def figures(self) -> dict[str, float]:
        """The mean costs per request. For peak memory, it is the maximum instead."""
        if not (costs := [cost for _, cost in self.costs]):
            return {}
        return {
            "audio_tokens": fmean(cost.kept_audio_tokens for cost in costs),
            "prefill_s": fmean(cost.prefill_s for cost in costs),
            "decode_s": fmean(cost.decode_s for cost in costs),
            "latency_s": fmean(cost.prefill_s + cost.decode_s for cost in costs),
            "cache_mb": fmean(cost.cache_bytes for cost in costs) / 1e6,
            "peak_mb": max(cost.peak_bytes or 0 for cost in costs) / 1e6,
        }

    def row(self) -> dict[str, str | float]:
        first = self.costs[0][1] if self.costs else None
        return {
            "method": self.method,
            "ratio": self.ratio,
            **{name: metric.value for name, metric in self.scores.items()},
            **self.figures,
            **({"memory": first.memory, "device": first.device} if first else {}),
            "failed": self.run.scores.outcomes["failed"],
        }


def sweep_page(points: Sequence[SweepPoint]) -> Page:
    """The first point is the baseline."""
    baseline, header = points[0], points[0].run.header
    cost = baseline.costs[0][1]
    titles = {
        "audio_tokens": "Audio tokens",
        "prefill_s": "Prefill (s)",
        "decode_s": "Decode (s)",
        "latency_s": "Latency (s)",
        "cache_mb": "Cache (MB)",
        "peak_mb": f"Peak {cost.memory} memory (MB)",
    }
    rows: list[list[Cell]] = [
        [
            Link(point.method, point.run.report_path.absolute()),
            point.ratio,
            *(metric.as_score() for metric in point.scores.values()),
            *(_rounded(point.figures.get(name)) for name in titles),
        ]
        for point in points
    ]
    headings = ["Method", "Removed", *map(baseline.title_of, baseline.scores), *titles.values()]
    trade_offs = [
        _trade_off(points, score, name, titles[name])
        for score in baseline.scores
        for name in ("latency_s", "peak_mb")
    ]
    lengths = [
        _by_length(points, titles["prefill_s"], lambda cost: cost.prefill_s),
        _by_length(points, titles["peak_mb"], lambda cost: (cost.peak_bytes or 0) / 1e6),
    ]
    described = {name: describe_metric(name, baseline.suite) for name in baseline.scores}
    return Page(
        kind="sweep",
        terms={f"{each.title} ({name}, strict)": each.meaning for name, each in described.items()},
        title=f"Efficiency of {header.describe()}",
        subtitle=f"{len(baseline.costs):,} requests per run · {cost.device}",
        notes=[
            f"{point.method} {point.ratio:g}: {note}"
            for point in points
            if not point.run.is_complete
            for note in point.run.header.notes[:1]
        ],
        sections=[
            Section("Score against cost", trade_offs),
            Section("Cost against audio length", lengths),
            Section("Runs", [PageTable(headings, rows)]),
        ],
    )


def _by_method(points: Sequence[SweepPoint]) -> dict[str, list[SweepPoint]]:
    methods = defaultdict(list)
    for point in sorted(points[1:], key=lambda point: point.ratio):
        if point.costs:
            methods[point.method].append(point)
    return methods


def _trade_off(points: Sequence[SweepPoint], score: str, figure: str, title: str) -> Figure:
    def place(point: SweepPoint) -> tuple[float, float]:
        return point.figures[figure], 100 * point.scores[score].value

    def draw(axes: "Axes") -> None:
        for method, each in _by_method(points).items():
            style = "o-" if method.startswith("prune") else "s--"
            axes.plot(*zip(*map(place, (points[0], *each)), strict=True), style, ms=4, label=method)
            axes.annotate(
                f"{each[-1].ratio:g}", place(each[-1]), (3, 3), textcoords="offset points", size=7
            )
        axes.plot(*place(points[0]), "k*", ms=12, label=BASELINE)
        axes.set(xlabel=title, ylabel=f"{points[0].title_of(score)} (%)")
        axes.figure.legend(loc="outside right upper", fontsize=7)

    return plot(draw, "Each line starts at the baseline and ends at the method's highest ratio.")


def _by_length(points: Sequence[SweepPoint], title: str, value: Callable[[Cost], float]) -> Figure:
    def draw(axes: "Axes") -> None:
        for point in (*(each[-1] for each in _by_method(points).values()), points[0]):
            lengths_s, costs = zip(*point.costs, strict=True)
            label = f"{point.method} {point.ratio:g}" if point.ratio else BASELINE
            colour = None if point.ratio else "black"
            axes.scatter(lengths_s, list(map(value, costs)), 10, colour, alpha=0.7, label=label)
        axes.set(xlabel="Audio (s)", ylabel=title)
        axes.figure.legend(loc="outside right upper", fontsize=7)

    return plot(
        draw,
        "Each point is one request. Each method is shown at its highest ratio.",
        image_format="png",
    )


def _rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 3 if figure < 10 else None)
