"""What has changed since an earlier release, and why, for the dataset card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earmark.benchmark.benchmark import Benchmark
from earmark.release.diffing import Change, diff_items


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
    before: Benchmark, version: str, benchmark: Benchmark, scrubbed: Callable[[str], str]
) -> Changelog:
    diff, decisions = diff_items(before, benchmark), benchmark.decisions
    old, new = ({item.id: item for item in side} for side in (before, benchmark))
    in_force = {id_: each for each in decisions.in_force for id_ in each.ids}

    why_removed = {each.id: "held back until a decision is confirmed" for each in decisions.held}
    why_removed |= {each.item: each.public_reason for each in decisions.in_force if each.takes_out}
    for position, decision in (decisions.rejections | decisions.removals).items():
        why_removed[decisions.sources[position].id] = decision.public_reason
    unexplained = "no longer in the source"
    if any(each.withdraws for each in decisions.in_force):
        unexplained += ", or its recording was withdrawn"

    def why_changed(id_: str) -> str:
        had, has = (side[id_].corrections or () if id_ in side else () for side in (old, new))
        added = (in_force[c] for c in has if c in in_force and {*in_force[c].ids}.isdisjoint(had))
        reasons = dict.fromkeys(each.public_reason for each in added)
        was_undone = any(each not in in_force and each not in has for each in had)
        return "; ".join(reasons) or (
            "a correction was taken back" if was_undone else "its source changed"
        )

    def what_changed(change: Change) -> str:
        """An old value may be what a correction removed, so only an option is ever quoted."""
        then, now = old.get(change.id), new.get(change.id)
        return "; ".join(
            f'answer: "{then.answer}" → "{now.answer}"'
            if name == "answer" and then and now and then.answer in now.choices
            else name
            for name in change.fields
        )

    return Changelog(
        version,
        added=len(diff.added),
        removed=[
            ChangelogEntry(id_, "removed", scrubbed(why_removed.get(id_, unexplained)))
            for id_ in diff.removed
        ],
        changed=[
            ChangelogEntry(change.id, what_changed(change), scrubbed(why_changed(change.id)))
            for change in diff.changed
        ],
    )
