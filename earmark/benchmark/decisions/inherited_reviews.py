"""Review results that items bring along from a release, or from the parent of a selection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from earmark.benchmark.decisions.corrections import REVIEW_FOLDER
from earmark.benchmark.item import Item
from earmark.core.records import Record
from earmark.core.storage.jsonl import Log

Outcome = Literal["approved", "rejected"]


class InheritedReview(Record):
    """A line of `review/inherited.jsonl`. It holds only for the version that was reviewed."""

    format_version: Literal[1] = 1
    item: str
    digest: str
    outcome: Outcome
    #: The benchmark or release in which the review took place.
    origin: str


def inherited_log(benchmark_root: Path) -> Log[InheritedReview]:
    return Log(benchmark_root / REVIEW_FOLDER / "inherited.jsonl", InheritedReview)


def inherited_outcomes(benchmark_root: Path, items: Sequence[Item]) -> dict[str, Outcome]:
    """By id, for the items that have not changed since that review. The newest line counts."""
    outcomes = {
        (each.item, each.digest): each.outcome for each in inherited_log(benchmark_root).read()
    }
    found = (
        (item.id, outcomes.get((item.id, item.digest))) for item in (items if outcomes else ())
    )
    return {id_: outcome for id_, outcome in found if outcome}
