"""What has changed since an earlier release, and why, for the dataset card."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import Correction, in_force
from earmark.benchmark.stored.history import History
from earmark.release.diffing import diff_items


class ChangelogEntry(NamedTuple):
    id: str
    change: str
    reason: str


@dataclass(frozen=True)
class Changelog:
    previous_version: str
    added: int
    removed: Sequence[ChangelogEntry]
    changed: Sequence[ChangelogEntry]


def changes_since(
    before: Benchmark, version: str, benchmark: Benchmark, history: History
) -> Changelog:
    diff = diff_items(before, benchmark)
    corrections = {correction.id: correction for correction in in_force(history.corrections)}
    old, new = (
        {item.id: item.corrections or () for item in side.items} for side in (before, benchmark)
    )

    why_removed = {
        each.item: "rejected in review" for each in history.reviews if each.outcome == "rejected"
    }
    why_removed |= {
        each.item: each.reason or "dropped" for each in corrections.values() if each.drop
    }

    def why_changed(id_: str) -> str:
        applied = (
            corrections.get(each) for each in new.get(id_, ()) if each not in old.get(id_, ())
        )
        reasons = dict.fromkeys(map(_reason_of, filter(None, applied)))
        was_undone = not set(old.get(id_, ())) <= set(new.get(id_, ()))
        return "; ".join(reasons) or (
            "a correction was taken back" if was_undone else "its source changed"
        )

    return Changelog(
        version,
        added=len(diff.added),
        removed=[
            ChangelogEntry(id_, "removed", why_removed.get(id_, "no longer in the source"))
            for id_ in diff.removed
        ],
        changed=[
            ChangelogEntry(change.id, "; ".join(diff.describe(change)), why_changed(change.id))
            for change in diff.changed
        ],
    )


def _reason_of(correction: Correction) -> str:
    if correction.model:
        return f"reworded by {correction.model}"
    return correction.reason or (
        "corrected in review" if correction.format_version == 1 else "corrected"
    )
