"""A comparison as tables: for the terminal, Markdown, LaTeX or a spreadsheet."""

import re
from collections.abc import Iterator
from itertools import pairwise

from earmark.core.errors import counted
from earmark.evaluate.comparing.comparison import Comparison
from earmark.evaluate.comparing.latex import tabular
from earmark.evaluate.comparing.results_grid import ResultsGrid, heading_of
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.evaluate.scoring.metrics import Metric
from earmark.report.blocks import shown_figure

TextTable = tuple[list[str], list[list[str]]]

INTERVALS = "Intervals are 95 %, clustered by group."
METHOD = (
    f"{INTERVALS} A rank is one more than the number of runs that are significantly better "
    "(paired test, Holm-adjusted p under 0.05)."
)
_ENDINGS = {"value": "", "low": " low", "high": " high", "n": " items", "spread": " spread"}


def title_of(comparison: Comparison) -> str:
    items = counted(comparison.items, "item")
    if any(each.overall.n < comparison.items for each in comparison.standings):
        items = f"up to {items}"
    chance = "" if comparison.chance is None else f", chance {100 * comparison.chance:.1f} %"
    measures = " and ".join(_in_a_sentence(each.title) for each in comparison.measures.values())
    if comparison.ranked_by.lower_is_better:
        measures += " (lower is better)"
    return f"{comparison.benchmark}: {comparison.scorer} {measures} on {items}{chance}"


def scores_title(table: ScoreTable) -> str:
    own = dict.fromkeys(each.metric for each in table.headings.values() if each.unit is not None)
    exception = f" except for {' and '.join(own)}" if own else ""
    return f"Each run's {table.scorer} scores, in percent{exception}"


def standings_table(comparison: Comparison) -> TextTable:
    unit, metrics = comparison.ranked_by.unit, [each.overall for each in comparison.standings]
    columns = {
        "Run": [each.name for each in comparison.standings],
        "Rank": [str(each.rank) for each in comparison.standings],
        "Score": [each.shown(each.value) for each in metrics],
        "95 % interval": [interval(each.low, each.high, unit) for each in metrics],
    }
    if any(each.spread is not None for each in metrics):
        columns["Spread"] = ["" if m.spread is None else m.shown(m.spread) for m in metrics]
    if any(each.n != comparison.items for each in metrics):
        columns["Items"] = [f"{each.n:,}" for each in metrics]
    return list(columns), list(map(list, zip(*columns.values(), strict=True)))


def pairs_table(comparison: Comparison) -> TextTable:
    unit = comparison.ranked_by.unit
    rows = [
        [
            pair.first,
            pair.second,
            shown_figure(pair.difference.value, unit),
            interval(*pair.difference[1:], unit),
            _p_value(pair.adjusted_p_value),
            "yes" if pair.is_significant else "no",
        ]
        for pair in comparison.pairs
    ]
    return ["Run", "Against", "Ahead by", "95 % interval", "Adjusted p", "Significant"], rows


def results_table(result: Comparison | ScoreTable, *, is_narrow: bool = False) -> TextTable:
    """A narrow table has each interval under its figure, and benchmarks above their columns."""
    grid = ResultsGrid.of(result)
    rows = [["Items", *(f"{count:,}" for count in grid.counts)]]
    for name, cells in grid.rows.items():
        texts = [list(_texts(grid, cell, place)) for place, cell in enumerate(cells)]
        if not is_narrow:
            rows.append([name, *(f"{t[0]} ({', '.join(t[1:])})" if t else "" for t in texts)])
            continue
        for depth in range(max(map(len, texts))):
            rows.append(["" if depth else name, *("".join(t[depth : depth + 1]) for t in texts)])
    if not (is_narrow and isinstance(result, ScoreTable)):
        return ["Model", *map(heading_of, grid.columns)], rows
    benchmarks = ["", *(column.benchmark or "" for column in grid.columns)]
    first_of_each = ["", *("" if name == last else name for last, name in pairwise(benchmarks))]
    titles = (heading_of(column, with_benchmark=False) for column in grid.columns)
    return first_of_each, [["Model", *titles], *rows]


def markdown(result: Comparison | ScoreTable) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_|<>\[\]&$~])", r"\\\1", " ".join(text.split()))

    def table(headings: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
        rule = ["---" if column < text_columns else "--:" for column in range(len(headings))]
        return "\n".join(f"| {' | '.join(map(escaped, row))} |" for row in (headings, rule, *rows))

    if isinstance(result, ScoreTable):
        blocks = [f"## {escaped(scores_title(result))}", table(*results_table(result)), INTERVALS]
    else:
        blocks = [
            f"## {escaped(title_of(result))}",
            table(*standings_table(result)),
            *([table(*results_table(result))] if result.columns else []),
            *([table(*pairs_table(result), text_columns=2)] if result.pairs else []),
            escaped(METHOD),
        ]
    return "\n\n".join([*blocks, *map(escaped, result.notes)])


def latex(result: Comparison | ScoreTable) -> str:
    grid = ResultsGrid.of(result)
    if isinstance(result, ScoreTable):
        return tabular(grid, {}, [scores_title(result), INTERVALS, *result.notes])
    best, *others = result.standings
    p_values = {p.second: p.adjusted_p_value for p in result.pairs if p.first == best.name}
    tests = {
        "Rank": [str(each.rank) for each in result.standings],
        "p vs. best": ["", *(_p_value(p_values[each.name]) for each in others)],
    }
    pairs = (
        "{} is ahead of {} by {} ({}), adjusted p {}.".format(*row)
        for row in pairs_table(result)[1]
    )
    return tabular(grid, tests, [title_of(result), METHOD, *result.notes, *pairs])


def score_rows(table: ScoreTable) -> list[dict[str, object]]:
    """One row for each model and column, with fractions at full precision."""
    return [
        {
            "run": entry.model,
            "benchmark": entry.benchmark,
            "metric": entry.metric.name,
            **entry.metric.model_dump(exclude={"name", "slice", "samples"}),
            "slice": entry.heading.key if entry.heading.slice else "all",
        }
        for entry in table.entries
    ]


def sheet_rows(comparison: Comparison) -> list[dict[str, object]]:
    """One row per run, with fractions at full precision."""
    p_values = {frozenset([p.first, p.second]): p.adjusted_p_value for p in comparison.pairs}
    return [
        {
            "run": each.name,
            "rank": each.rank,
            "metric": comparison.ranked_by.metric,
            "scorer": comparison.scorer,
            **each.score._asdict(),
            **each.overall.model_dump(include={"spread"}),
            "chance": comparison.chance,
            "items": each.overall.n,
            **{
                f"{column.key}{ending}": cell and getattr(cell, name)
                for column, cell in zip(comparison.columns, each.cells, strict=True)
                for name, ending in _ENDINGS.items()
                if name != "spread" or (cell and cell.samples)
            },
            **{f"task {task}": score.value for task, score in each.by_task.items()},
            **{
                f"adjusted p against {other.name}": p_values.get(frozenset([each.name, other.name]))
                for other in comparison.standings
            },
        }
        for each in comparison.standings
    ]


def points(fraction: float) -> str:
    return shown_figure(fraction)


def interval(low: float, high: float, unit: str | None = None) -> str:
    return f"{shown_figure(low, unit)} to {shown_figure(high, unit)}"


def _texts(grid: ResultsGrid, cell: Metric | None, place: int) -> Iterator[str]:
    if cell:
        yield from (cell.shown(cell.value), interval(cell.low, cell.high, cell.unit))
        yield from grid.remarks(cell, place)


def _p_value(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _in_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:]
