"""The results that a benchmark's authors published, shown in a report next to a run's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from earmark.core.errors import counted
from earmark.evaluate.scoring.metrics import Metric, Slice
from earmark.evaluate.scoring.results import Scorer
from earmark.report.blocks import Cell, PageTable, Score, Section

#: A table with more columns of scores shows plain numbers, because bars would not fit the page.
_MOST_COLUMNS_WITH_BARS = 4

_Scores = list[Score | None]


@dataclass(frozen=True)
class PublishedMeasure:
    """One heading of a published table, with the metric of a run that corresponds to it."""

    title: str
    metric: str
    slice: Slice = field(default_factory=dict)


@dataclass(frozen=True)
class PublishedResults:
    #: Says where the figures come from, and when a run can be compared with them.
    description: str
    measures: Sequence[PublishedMeasure]
    #: For each system, its score in percent on each measure, or None if none was published.
    percent: Mapping[str, Sequence[float | None]]
    #: The number of items behind the figures. If it is set, the run's number is shown.
    items: int | None = None
    #: The run is shown once for each of these scorers.
    scorers: Sequence[Scorer] = ("official",)

    def section(self, metrics: Sequence[Metric], *, is_folded: bool = False) -> Section:
        """One row for each system or, if there are more measures than systems, for each measure."""
        own = dict(self._run_scores(metrics, scorer) for scorer in self.scorers)
        systems = own | {
            name: [None if value is None else Score(value / 100) for value in values]
            for name, values in self.percent.items()
        }
        titles = [measure.title for measure in self.measures]
        if len(titles) > len(systems):
            headings = ["Subset", *systems]
            rows = {
                title: [scores[index] for scores in systems.values()]
                for index, title in enumerate(titles)
                if any(scores[index] for scores in own.values())
            }
        else:
            headings, rows = ["System", *titles], systems
        table = PageTable(headings, [[name, *_cells(scores)] for name, scores in rows.items()])
        return Section("Published results", [self.description, table], is_folded)

    def _run_scores(self, metrics: Sequence[Metric], scorer: Scorer) -> tuple[str, _Scores]:
        scored = [metric for metric in metrics if metric.scorer == scorer]
        found = [
            next((m for m in scored if (m.name, m.slice) == (each.metric, each.slice)), None)
            for each in self.measures
        ]
        count = max((metric.n for metric in found if metric), default=0)
        about = f"{scorer}, {counted(count, 'item')}" if self.items else scorer
        stated_n = count if self.items else 0
        return f"This run ({about})", [each.as_score(stated_n) if each else None for each in found]


def _cells(scores: _Scores) -> Sequence[Cell]:
    if len(scores) <= _MOST_COLUMNS_WITH_BARS:
        return scores
    return [f"{100 * score.value:.1f}" if score else None for score in scores]
