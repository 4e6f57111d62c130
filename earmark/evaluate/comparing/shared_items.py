"""The items that several runs have in common, and any metric of those runs on them."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from earmark.benchmark.item import Tag
from earmark.benchmark.suite import Suite
from earmark.core.errors import InputError
from earmark.evaluate.comparing.columns import Column
from earmark.evaluate.comparing.paired_figures import PairedFigures
from earmark.evaluate.comparing.rows import Row, joined
from earmark.evaluate.comparing.saved_runs import SavedRun
from earmark.evaluate.scoring.formulas import MarkedItem, shared_formula
from earmark.evaluate.scoring.metrics import Metric
from earmark.evaluate.scoring.results import AnyScorer

#: The metric of a benchmark with several kinds of answer, in which each item has its own score.
ITEM_SCORE = "score"
#: STAR-Bench's official scorer rounds each task's score.
_ROUNDING = 1e-4


class SharedItems:
    def __init__(self, rows: Sequence[Row], scorer: AnyScorer) -> None:
        self.rows, self.scorer = rows, scorer
        self.runs = runs = [run for row in rows for run in row.runs]
        self.versions = [v for v in runs[0].lines if all(v in run.lines for run in runs)]
        if not self.versions:
            described = "; ".join(run.header.title for run in runs)
            raise InputError(f"These runs have no unchanged item in common: {described}.")
        #: The run that supplies the questions. A run folder may lack them.
        self.source = next((run for run in runs if run.asked), runs[0])
        self.table = runs[0].table
        self.first_lines = [runs[0].lines[version][0] for version in self.versions]
        self.samples = {
            row.name: [sample for run in row.runs for sample in self._samples_of(run)]
            for row in rows
        }

    @cached_property
    def suite(self) -> Suite:
        suite = self.runs[0].suite
        for run in self.runs[1:]:
            suite = run.header.with_own_metrics(suite)
        return suite

    @cached_property
    def tags(self) -> list[dict[str, Tag]]:
        asked = self.source.asked
        return [
            {"task": (task := line.task or ""), **self.table.tags_of_task(task)}
            | {k: v for k, v in (asked[each].tags if each in asked else {}).items() if k != "task"}
            for each, line in zip(self.versions, self.first_lines, strict=True)
        ]

    @cached_property
    def measures(self) -> list[str]:
        """The metrics that are the items' own scores, one for each kind of answer."""
        items = (item for each in self.samples.values() for sample in each for item in sample)
        scored = (item for item in items if any(mark.score is not None for mark in item.marks))
        return list(dict.fromkeys(item.measure for item in scored))

    def has_formula(self, metric: str) -> bool:
        """Whether the suite has one. It may need the answers, which are with the questions."""
        return metric in self.table.formulas and bool(self.source.asked)

    def figures(self, metric: str, slice_: Mapping[str, Tag] | None = None) -> PairedFigures:
        wanted = (slice_ or {}).items()
        places = [place for place, tags in enumerate(self.tags) if wanted <= tags.items()]
        formula = shared_formula(None if metric == ITEM_SCORE else metric)
        return PairedFigures(
            self.table.formulas[metric] if self.has_formula(metric) else formula,
            self.scorer,
            {
                row: [[sample[place] for place in places] for sample in samples]
                for row, samples in self.samples.items()
            },
            [self.first_lines[place].group or self.first_lines[place].id for place in places],
        )

    def cells(self, column: Column) -> dict[str, Metric | None]:
        """Each row's figure. Where a run's report has the same one, it is taken from there."""
        figures = self.figures(column.metric, column.slice)
        return {row.name: self._cell(row, column, figures) for row in self.rows}

    def _cell(self, row: Row, column: Column, figures: PairedFigures) -> Metric | None:
        key = column.metric, self.scorer, frozenset(column.slice.items())
        found = [m for run in row.runs for m in run.run.scores.metrics if m.key == key]
        stored = joined(found) if len(found) == len(row.runs) else None
        computed = figures.metric(row.name, column.metric, column.slice, column.is_fraction)
        if computed is None:  # Only its protocol can compute it, and so only for the whole run.
            return stored if len(row.runs[0].lines) == len(self.versions) else None
        if stored and stored.n == computed.n:
            if len(found) == 1 and math.isclose(stored.value, computed.value, abs_tol=_ROUNDING):
                return stored
            computed = computed.replace(chance=stored.chance)
        return computed.replace(unit=column.unit)

    def _samples_of(self, run: SavedRun) -> list[list[MarkedItem]]:
        unmarked = [MarkedItem(line.task or "", "", ()) for line in self.first_lines]
        return [
            list(map(sample.get, self.versions, unmarked))
            for sample in run.samples(self.scorer, self.source.asked) or [{}]
        ]
