"""The columns of a table of results."""

from collections.abc import Iterable, Mapping
from typing import Self, cast

from pydantic import Field

from earmark.benchmark.item import Tag
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.benchmark.suite import Suite
from earmark.core.errors import InputError, suggestion
from earmark.core.records import Record
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS, describe_metric
from earmark.evaluate.scoring.results import AnyScorer

#: The value of `--by` that leaves the columns of the tags out.
NO_TAG = "none"
_MOST_COLUMNS = 30
_MOST_COLUMNS_UNASKED = 14


class Column(Record):
    title: str
    metric: str
    slice: dict[str, Tag] = Field(default_factory=dict)
    #: In a table of several benchmarks, the one that the column belongs to.
    benchmark: str | None = None
    lower_is_better: bool = False
    #: None for a fraction, which is shown in percent.
    unit: str | None = None

    @classmethod
    def of(cls, metric: str, suite: Suite, title: str = "") -> Self:
        described = describe_metric(metric, suite)
        return cls(
            title=title or described.title,
            metric=metric,
            lower_is_better=described.lower_is_better,
            unit=described.unit,
        )

    @property
    def is_fraction(self) -> bool:
        """Whether it lies between 0 and 1. An error rate can be higher."""
        return self.unit is None and not self.lower_is_better

    @property
    def key(self) -> str:
        """Its name in a sheet or a DataFrame."""
        return ", ".join(f"{tag} {value}" for tag, value in self.slice.items()) or self.metric


def scorer_and_metric(metric: str, scorer: str | None) -> tuple[AnyScorer, str | None]:
    """`--metric` may name a scorer, and then leaves the choice of the metric to the benchmark."""
    if scorer is not None and scorer not in SCORER_MEANINGS:
        raise InputError(f"There is no scorer '{scorer}'. {suggestion(scorer, SCORER_MEANINGS)}")
    if metric in SCORER_MEANINGS:
        return cast(AnyScorer, scorer or metric), None
    return cast(AnyScorer, scorer or "strict"), metric


def tag_columns(
    table: SuiteTable, tags: Iterable[Mapping[str, Tag]], by: str | None
) -> tuple[str, dict[Tag, str]]:
    """The tag that divides the items into columns, and the heading of each of its values."""
    tags = list(tags)
    known = {name for each in tags for name in each}
    if by == NO_TAG:
        return by, {}
    if by is not None and by not in known:
        raise InputError(f"--by: no item has the tag '{by}'. {suggestion(by, [*known, NO_TAG])}")
    for tag in [by] if by else [PARENT_TAG, table.by, "task"]:
        headings = table.headings(tag, (each[tag] for each in tags if tag in each))
        if by and len(headings) > _MOST_COLUMNS:
            raise InputError(f"--by {by} would give {len(headings):,} columns. Choose another tag.")
        if by or 1 < len(headings) <= _MOST_COLUMNS_UNASKED:
            return tag, headings
    return NO_TAG, {}
