"""The page of a comparison."""

import itertools
from collections.abc import Iterator, Sequence

from earmark.core.errors import counted
from earmark.evaluate.comparing import leaderboard
from earmark.evaluate.comparing.compared_items import DIFFERENCE, ComparedItem
from earmark.evaluate.comparing.comparison import Comparison
from earmark.evaluate.comparing.results_grid import ResultsGrid, heading_of
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS, SPREAD_MEANING
from earmark.evaluate.scoring.metrics import Metric
from earmark.report.blocks import Cell, Link, Page, PageTable, Section, shown_figure


def comparison_page(comparison: Comparison, items: Sequence[ComparedItem]) -> Page:
    terms = {each.named(name): each.meaning for name, each in comparison.measures.items()}
    return Page(
        kind="comparison",
        title=leaderboard.title_of(comparison),
        terms=terms | _terms(comparison),
        tally_caption="These count items. On all others, the runs have equal scores.",
        notes=comparison.notes,
        sections=list(_sections(comparison)),
        cards=[item.card() for item in items],
        cards_title="Items on which the runs differ, or all fail",
        main_filters=[DIFFERENCE],
    )


def score_table_page(table: ScoreTable) -> Page:
    return Page(
        kind="comparison",
        title=leaderboard.scores_title(table),
        terms=_terms(table),
        notes=table.notes,
        sections=[Section("Models by benchmarks", [_results(table), leaderboard.INTERVALS])],
    )


def _terms(result: Comparison | ScoreTable) -> dict[str, str]:
    cells = itertools.chain.from_iterable(ResultsGrid.of(result).rows.values())
    spread = {"spread": SPREAD_MEANING} if any(cell and cell.samples for cell in cells) else {}
    return {result.scorer: SCORER_MEANINGS[result.scorer], **spread}


def _results(result: Comparison | ScoreTable) -> PageTable:
    """Without the levels of chance, which would make it too wide."""
    grid = ResultsGrid.of(result)
    rows: list[list[Cell]] = [
        [
            name,
            *(
                cell.replace(chance=None).as_score(n) if cell else None
                for cell, n in zip(cells, grid.counts, strict=True)
            ),
        ]
        for name, cells in grid.rows.items()
    ]
    headings = (
        f"{heading_of(column)}, {counted(count, 'item')}"
        for column, count in zip(grid.columns, grid.counts, strict=True)
    )
    return PageTable(["Model", *headings], rows)


def _with_count(metric: Metric | None) -> Cell:
    return metric.as_score(stated_n=0) if metric else None


def _sections(comparison: Comparison) -> Iterator[Section]:
    standings, unit = comparison.standings, comparison.ranked_by.unit
    ranking: list[list[Cell]] = [
        [
            Link(each.name, RunFolder(each.path.absolute()).report_path),
            each.rank,
            each.overall.as_score(comparison.items),
        ]
        for each in standings
    ]
    yield Section("Leaderboard", [PageTable(["Run", "Rank", "Score"], ranking), leaderboard.METHOD])
    if comparison.columns:
        yield Section("Results", [_results(comparison)])
    if comparison.pairs:
        yield Section("Paired tests", [PageTable(*leaderboard.pairs_table(comparison))])
    tasks = dict.fromkeys(task for run in standings for task in run.tasks)
    if len(tasks) > 1 and not any("task" in column.slice for column in comparison.columns):
        by_task: list[list[Cell]] = [
            [task, *(_with_count(run.tasks.get(task)) for run in standings)] for task in tasks
        ]
        table = PageTable(["Task", *(run.name for run in standings)], by_task)
        yield Section("By task", [table], is_folded=True)
    by_tag = itertools.groupby(comparison.differences, lambda each: each.tag)
    for number, (tag, differences) in enumerate(by_tag):
        rows: list[list[Cell]] = [
            [
                each.value,
                each.second,
                each.items,
                shown_figure(each.difference.value, unit),
                leaderboard.interval(*each.difference[1:], unit),
            ]
            for each in differences
        ]
        explanation = (
            f"How far {standings[0].name} is ahead. An interval that includes 0 shows no clear "
            "difference. The intervals are not corrected for the number of rows."
        )
        table = PageTable([tag.capitalize(), "Against", "Items", "Ahead by", "95 % interval"], rows)
        yield Section(f"Differences by {tag}", [explanation, table], is_folded=number > 0)
