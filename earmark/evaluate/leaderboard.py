"""A comparison as tables: for the terminal, Markdown, a spreadsheet or a page."""

import re
from collections.abc import Sequence
from pathlib import Path

from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted
from earmark.core.files import write_text
from earmark.core.parallel import Workers
from earmark.core.sheet_writing import write_sheet
from earmark.evaluate.comparison import Comparison
from earmark.report.blocks import Cell, Page, PageTable, Score, Section
from earmark.report.page import write_page

TextTable = tuple[list[str], list[list[str]]]

METHOD = (
    "Each item counts once, so a score may differ from a run's own mean over tasks. Intervals are "
    "95 %, clustered by group. A rank is one more than the number of runs that are significantly "
    "better (paired test, Holm-adjusted p under 0.05)."
)

_SUFFIXES = (".md", ".csv", ".xlsx", ".html")


def title_of(comparison: Comparison) -> str:
    items = counted(comparison.items, "item")
    chance = "" if comparison.chance is None else f", chance {100 * comparison.chance:.1f} %"
    return f"{comparison.benchmark}: {comparison.metric} score on {items}{chance}"


def standings_table(comparison: Comparison) -> TextTable:
    rows = [
        [each.name, str(each.rank), _points(each.score.value), _interval(*each.score[1:])]
        for each in comparison.standings
    ]
    return ["Run", "Rank", "Score", "95 % interval"], rows


def pairs_table(comparison: Comparison) -> TextTable:
    rows = [
        [
            pair.first,
            pair.second,
            _points(pair.difference.value),
            _interval(*pair.difference[1:]),
            "<0.001" if pair.adjusted_p_value < 0.001 else f"{pair.adjusted_p_value:.3f}",
            "yes" if pair.is_significant else "no",
        ]
        for pair in comparison.pairs
    ]
    return ["Run", "Against", "Ahead by", "95 % interval", "Adjusted p", "Significant"], rows


def write_comparison(comparison: Comparison, paths: Sequence[Path]) -> None:
    """Write each file in the format that its suffix names."""
    for path in paths:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"{path} has no known format. End its name in {', '.join(_SUFFIXES)}.")
    for path in paths:
        if path.suffix.lower() == ".md":
            write_text(path, _markdown(comparison))
        elif path.suffix.lower() == ".html":
            write_page(path, _page(comparison), Cache(), Workers(1))
        else:
            write_sheet(path, _sheet_rows(comparison))


def _markdown(comparison: Comparison) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", " ".join(text.split()))

    def table(headings: list[str], rows: list[list[str]], text_columns: int) -> str:
        rule = ["---" if column < text_columns else "--:" for column in range(len(headings))]
        return "\n".join(f"| {' | '.join(map(escaped, row))} |" for row in (headings, rule, *rows))

    blocks = [
        f"## {escaped(title_of(comparison))}",
        table(*standings_table(comparison), text_columns=1),
        table(*pairs_table(comparison), text_columns=2),
        *map(escaped, (METHOD, *comparison.notes)),
    ]
    return "\n\n".join(blocks)


def _sheet_rows(comparison: Comparison) -> list[dict[str, str | float | None]]:
    """One row per run, with fractions at full precision."""
    p_values = {frozenset([p.first, p.second]): p.adjusted_p_value for p in comparison.pairs}
    return [
        {
            "run": each.name,
            "rank": each.rank,
            "metric": comparison.metric,
            **each.score._asdict(),
            "chance": comparison.chance,
            "items": comparison.items,
            **{f"task {task}": score.value for task, score in each.by_task.items()},
            **{
                f"adjusted p against {other.name}": p_values.get(frozenset([each.name, other.name]))
                for other in comparison.standings
            },
        }
        for each in comparison.standings
    ]


def _page(comparison: Comparison) -> Page:
    standings = comparison.standings
    ranking: list[list[Cell]] = [
        [each.rank, each.name, Score(*each.score, comparison.chance)] for each in standings
    ]
    by_task: list[list[Cell]] = [
        [task, *(Score(*each.by_task[task]) for each in standings)] for task in standings[0].by_task
    ]
    sections = [
        Section("Leaderboard", [PageTable(["Rank", "Run", "Score"], ranking), METHOD]),
        Section("Paired tests", [PageTable(*pairs_table(comparison))]),
    ]
    if len(by_task) > 1:
        sections.append(
            Section("By task", [PageTable(["Task", *(s.name for s in standings)], by_task)])
        )
    return Page(title_of(comparison), notes=comparison.notes, sections=sections)


def _points(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _interval(low: float, high: float) -> str:
    return f"{_points(low)} to {_points(high)}"
