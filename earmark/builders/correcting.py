"""Applying reviewers' corrections before rendering, because a correction may move a cut."""

from collections.abc import Sequence
from pathlib import Path

from earmark.benchmark.corrections import corrections_log, lapsed, with_corrections
from earmark.benchmark.planned import PlannedItem
from earmark.core.errors import counted
from earmark.core.suite import Suite, loaded


def corrected(
    items: Sequence[PlannedItem], folder: Path, suite: Suite
) -> tuple[list[PlannedItem], list[str]]:
    """Apply the folder's corrections. Also return notes on which ones did and did not apply."""
    corrections = corrections_log(folder).read()
    items = with_corrections(items, corrections, loaded(suite.recut) if suite.recut else None)
    applied = sum(len(item.corrections or ()) for item in items)
    notes = [f"{counted(applied, 'correction')} from review applied"] if applied else []
    return items, [*notes, *lapsed(items, corrections)]
