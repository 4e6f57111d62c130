"""What a protocol says about the table of results in its benchmark's paper."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field

from earmark.benchmark.item import Tag
from earmark.core.text import natural_order
from earmark.evaluate.scoring.formulas import Formula


@dataclass(frozen=True, kw_only=True)
class SuiteTable:
    #: The table has a column for each value of this tag.
    by: str = "task"
    #: The headings of those values, in the paper's order. Other values follow them.
    titles: Mapping[str, str] = field(default_factory=dict)
    #: For a value whose column the paper fills with another metric than the main one, that metric.
    column_metrics: Mapping[str, str] = field(default_factory=dict)
    #: The metric that ranks runs on these tasks. With None, each item counts once.
    main_metric: Callable[[Set[str]], str | None] = lambda _: None
    #: The formula of each metric that is not simply a mean over the items.
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    #: Those of the formulas that have a column of their own, whichever metric ranks the runs.
    further_metrics: Set[str] = frozenset()
    #: The tags that follow from an item's task, and that the items do not store.
    tags_of_task: Callable[[str], Mapping[str, str]] = lambda _: {}

    def headings(self, tag: str, values: Iterable[Tag]) -> dict[Tag, str]:
        """The heading of each value, in the order of the columns."""
        titles = self.titles if tag == self.by else {}
        places = {value: place for place, value in enumerate(titles)}

        def order(value: Tag) -> tuple[int, bool, object]:
            is_text = isinstance(value, str)
            natural = natural_order(value) if isinstance(value, str) else value
            return places.get(str(value), len(places)), is_text, natural

        return {value: titles.get(str(value), str(value)) for value in sorted({*values}, key=order)}
