"""A table of results before it is written in some format: models by columns, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from earmark.core.errors import counted
from earmark.evaluate.comparing.columns import Column
from earmark.evaluate.comparing.comparison import Comparison
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.evaluate.scoring.metrics import Metric


@dataclass(frozen=True)
class ResultsGrid:
    columns: Sequence[Column]
    #: By each model's name.
    rows: dict[str, Sequence[Metric | None]]

    @classmethod
    def of(cls, result: Comparison | ScoreTable) -> Self:
        if isinstance(result, ScoreTable):
            return cls(list(result.headings.values()), dict(result.rows))
        # The ranking metric follows the columns that it sums up, and further metrics follow it.
        place, overall = sum(bool(each.slice) for each in result.columns), result.ranked_by
        return cls(
            [*result.columns[:place], overall, *result.columns[place:]],
            {r.name: [*r.cells[:place], r.overall, *r.cells[place:]] for r in result.standings},
        )

    @cached_property
    def counts(self) -> list[int]:
        """For each column, the most items behind one of its figures."""
        columns = zip(*self.rows.values(), strict=True)
        return [max(cell.n for cell in cells if cell) for cells in columns]

    @cached_property
    def best(self) -> list[str]:
        """For each column, its best figure as it is printed."""
        best = []
        for column, cells in zip(self.columns, zip(*self.rows.values(), strict=True), strict=True):
            cell = (min if column.lower_is_better else max)(filter(None, cells), key=_value)
            best.append(cell.shown(cell.value))
        return best

    def remarks(self, cell: Metric, place: int) -> list[str]:
        """What must stand beside a figure's interval: its spread, and its own count of items."""
        spread = [] if cell.spread is None else [f"spread {cell.shown(cell.spread)}"]
        return spread + ([counted(cell.n, "item")] if cell.n != self.counts[place] else [])


def heading_of(column: Column, with_benchmark: bool = True) -> str:
    lower = "lower is better" if column.lower_is_better else ""
    facts = ", ".join(filter(None, [column.unit, lower]))
    title = f"{column.title} ({facts})" if facts else column.title
    return f"{column.benchmark}: {title}" if column.benchmark and with_benchmark else title


def _value(metric: Metric) -> float:
    return metric.value
