"""Approvals that items bring along from a release, or from the parent of a selection."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from earmark.benchmark.decisions.corrections import REVIEW_FOLDER
from earmark.benchmark.item import Item
from earmark.core.records import Record
from earmark.core.storage.jsonl import Log


class InheritedReview(Record):
    """A line of `review/inherited.jsonl`. It holds only for the version that was reviewed."""

    format_version: Literal[1] = 1
    item: str
    digest: str
    outcome: Literal["approved", "rejected"] = "approved"
    #: The benchmark or release in which the review took place.
    origin: str


def inherited_log(benchmark_root: Path) -> Log[InheritedReview]:
    return Log(benchmark_root / REVIEW_FOLDER / "inherited.jsonl", InheritedReview)


def inherited_approvals(benchmark_root: Path, items: Sequence[Item]) -> set[str]:
    """The ids of the approved items that have not changed since. The newest line counts."""
    outcomes = {
        (each.item, each.digest): each.outcome for each in inherited_log(benchmark_root).read()
    }
    return {i.id for i in items if outcomes and outcomes.get((i.id, i.digest)) == "approved"}
