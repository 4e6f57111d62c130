"""Plots and tables of a benchmark's contents, for the QA page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from earmark.benchmark.item import Item
from earmark.qa.subject import Subject
from earmark.report.blocks import Cell, Figure, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SIZE_INCHES = (3.4, 2.2)
_MOST_POSITIONS = 10
_MOST_VALUES = 20
_MOST_TASKS = 50


def distributions(subject: Subject) -> Section:
    items = subject.items
    durations_s = [each for item in items for each in subject.durations_s(item)]
    levels_lufs = (
        [
            measurements.loudness_lufs
            for item in items
            for *_, measurements in subject.audio.measured(item)
            if measurements.loudness_lufs is not None
        ]
        if subject.audio.is_measured
        else []
    )
    figures = [
        *_answer_positions(items),
        *_histogram(durations_s, "seconds", "The clips' lengths"),
        *_histogram(levels_lufs, "LUFS", "The clips' loudness"),
    ]
    return Section("Distributions", [*figures, *_labels(subject)])


def _histogram(values: Sequence[float], unit: str, caption: str) -> Iterator[Figure]:
    def draw(axes: "Axes") -> None:
        axes.hist(values, bins=30, range=(min(values) - 0.5, max(values) + 0.5))
        axes.set(xlabel=unit, ylabel="clips")

    if values:
        yield plot(draw, caption, _SIZE_INCHES)


def _answer_positions(items: Sequence[Item]) -> Iterator[Figure]:
    answered = [item for item in items if item.answer in item.choices]
    found = Counter(item.choices.index(item.answer or "") + 1 for item in answered)
    sizes = Counter(len(item.choices) for item in answered)
    positions = range(1, min(max(sizes, default=0), _MOST_POSITIONS) + 1)
    expected = [sum(n / size for size, n in sizes.items() if size >= p) for p in positions]

    def draw(axes: "Axes") -> None:
        axes.bar(positions, [found[position] for position in positions])
        axes.plot(positions, expected, "k_", markersize=24, label="chance")
        axes.legend()
        axes.set(xlabel="option", ylabel="items", xticks=positions)

    if answered:
        yield plot(draw, "The position of the answer. The lines show chance.", _SIZE_INCHES)


def _labels(subject: Subject) -> Iterator[PageTable]:
    """The tasks, the splits, and each tag that has few values."""
    counts: dict[str, Counter[object]] = {}
    for item in subject.items:
        for name, value in {**item.tags, "task": item.task, "split": item.split}.items():
            counts.setdefault(name, Counter())[value] += 1
    rows: list[list[Cell]] = [
        [name, " · ".join(f"{value} ({count:,})" for value, count in values.most_common())]
        for name, values in counts.items()
        if 1 < len(values) <= (_MOST_TASKS if name == "task" else _MOST_VALUES)
    ]
    if rows:
        yield PageTable(["Label", "Items with each value"], rows)
