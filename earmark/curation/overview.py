"""What a benchmark consists of: its items, hours, answers and tags, for each task and split."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import Parent
from earmark.core.errors import counted
from earmark.core.text import natural_order
from earmark.qa.spans import stated_duration_s
from earmark.qa.subject import grouped
from earmark.qa.wording import some_of
from earmark.report.blocks import Cell, Figure, PageTable, Section
from earmark.report.plots import plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 24
_MOST_PLOTS = 24
_MOST_PLOTS_NAMED = 100
_LONGEST_LABEL = 30


class _Plot(NamedTuple):
    items: Sequence[Item]
    label_of: Callable[[Item], str]
    caption: str


def overview(items: Sequence[Item], parents: Sequence[Parent]) -> Iterator[Section]:
    if parents:
        yield _parents(parents)
    by_task = grouped(items, lambda item: item.task)
    rows: list[list[Cell]] = [
        [task, split, len(members), round(sum(map(_duration_s, members)) / 3600, 3) or None]
        for task, of_task in by_task.items()
        for split, members in sorted(grouped(of_task, lambda item: item.split).items())
    ]
    figures = []
    if len(rows) > 1:
        figures.append(_bars(items, lambda item: item.task, "Items in each task"))
        if any(row[3] for row in rows):
            figures.append(
                _bars(
                    items,
                    lambda item: item.task,
                    "Audio in each task",
                    "minutes",
                    lambda item: _duration_s(item) / 60,
                )
            )
    yield Section(
        "Items and hours", [PageTable(["Task", "Split", "Items", "Hours"], rows), *figures]
    )
    is_small = len(by_task) == 1
    answers = [each for task, members in by_task.items() for each in _answers(task, members)]
    tags = [
        _Plot(members, partial(_tag_of, tag), tag if is_small else f"{task}: {tag}")
        for task, tag, members in _plottable_tags(by_task)
    ]
    for title, plots in (("Answers", answers), ("Tags", tags)):
        blocks: list[Figure | str] = [_bars(*each) for each in plots[:_MOST_PLOTS]]
        if others := [each.caption for each in plots[_MOST_PLOTS:]]:
            blocks.insert(
                0,
                f"Only {_MOST_PLOTS} of {counted(len(plots), 'plot')} are drawn. These are left "
                f"out: {some_of(others, _MOST_PLOTS_NAMED)}. To see them, choose their tasks with "
                "`earmark select`, and browse the selection.",
            )
        if blocks:
            yield Section(title, blocks, is_folded=not is_small)


def _parents(parents: Sequence[Parent]) -> Section:
    rows: list[list[Cell]] = [
        [each.name, each.version, each.protocol, each.items, each.selection or "all items"]
        for each in parents
    ]
    table = PageTable(["Benchmark", "Version", "Protocol", "Items taken", "Chosen by"], rows)
    return Section("Merged from" if len(parents) > 1 else "Made from", [table])


def _tag_of(tag: str, item: Item) -> str:
    return str(item.tags[tag])


def _duration_s(item: Item) -> float:
    return sum(clip.duration_s or 0 for clip in item.audio) or stated_duration_s(item) or 0


def _answers(task: str, items: Sequence[Item]) -> Iterator[_Plot]:
    """Where nearly every item has its own answer, its position says more than its text."""
    answered = [item for item in items if item.answer in item.choices]
    if len({item.answer for item in answered}) > _MOST_BARS:
        yield _Plot(
            answered,
            lambda item: f"option {item.choices.index(item.answer or '') + 1}",
            f"{task}: the position of the answer",
        )
    elif answered:
        yield _Plot(answered, lambda item: item.answer or "", f"{task}: answers")


def _plottable_tags(by_task: Mapping[str, Sequence[Item]]) -> Iterator[tuple[str, str, list[Item]]]:
    for task, items in by_task.items():
        for tag in dict.fromkeys(tag for item in items for tag in item.tags):
            members = [item for item in items if tag in item.tags]
            if 1 < len({item.tags[tag] for item in members}) <= _MOST_BARS:
                yield task, tag, members


def _bars(
    items: Sequence[Item],
    label_of: Callable[[Item], str],
    caption: str,
    unit: str = "items",
    size_of: Callable[[Item], float] = lambda _: 1,
) -> Figure:
    """A horizontal bar for each label, divided by split."""
    sizes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    counts = Counter(map(label_of, items))
    for item in items:
        sizes[item.split][label_of(item)] += size_of(item)
    labels = sorted((label for label, _ in counts.most_common(_MOST_BARS)), key=natural_order)
    if len(labels) < len(counts):
        caption += f" (the {len(labels)} largest of {len(counts):,})"

    def draw(axes: "Axes") -> None:
        filled = [0.0] * len(labels)
        for split in sorted(sizes):
            widths = [sizes[split][label] for label in labels]
            axes.barh(range(len(labels)), widths, left=filled, label=split)
            filled = [a + b for a, b in zip(filled, widths, strict=True)]
        axes.set_yticks(range(len(labels)), [_shortened(label) for label in labels])
        axes.set(xlabel=unit)
        axes.xaxis.get_major_locator().set_params(integer=unit == "items", nbins=5)  # type: ignore[call-arg]
        axes.invert_yaxis()
        axes.grid(visible=False, axis="y")
        if len(sizes) > 1:
            axes.figure.legend(loc="outside upper center", ncols=3)

    return plot(draw, caption, (3.6, 0.8 + 0.2 * len(labels) + 0.3 * (len(sizes) > 1)))


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
