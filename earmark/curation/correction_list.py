"""The corrections of a benchmark as people read them: who changed what, when and why."""

from collections.abc import Sequence
from typing import Literal

from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import Correction, Edit, not_applied
from earmark.core.records import Record

#: "waiting" is for moved cuts, which the next build renders.
_State = Literal["applied", "waiting", "undone", "no longer applies"]


class ListedCorrection(Record):
    id: str
    item: str
    state: _State
    #: The names of the changed fields, or "drop".
    change: str
    edit: Edit
    author: str | None
    created_at: str | None
    reason: str | None


def listed_corrections(benchmark: Benchmark, log: Sequence[Correction]) -> list[ListedCorrection]:
    """Oldest first. A correction from review gets its author, time and reason from its verdict."""
    verdicts = {each.id: each for each in ReviewFolder(benchmark.root).verdicts.read()}
    undone, lapsed = {each.undoes for each in log}, not_applied(benchmark.items, log)
    applied = {id_ for item in benchmark.items for id_ in item.corrections or ()}
    present = {item.id for item in benchmark.items}
    replaced = {id_ for each in log for id_ in each.replaces or ()}
    listed = []
    for each in {e.id: e for e in log if not e.undoes and e.id not in replaced}.values():
        verdict = verdicts.get(each.replaces[0] if each.replaces else each.id)
        state: _State = "applied"
        if each.id in undone:
            state = "undone"
        elif each.id in lapsed:
            state = "no longer applies"
        elif each.item in present and not (each.id in applied or each.drop):
            state = "waiting"
        listed.append(
            ListedCorrection(
                id=each.id,
                item=each.item,
                state=state,
                change=each.summary,
                edit=each.edit,
                author=verdict.annotator if verdict else each.author or each.model,
                created_at=verdict.created_at if verdict else each.created_at,
                reason=(verdict.note or "corrected in review") if verdict else each.reason,
            )
        )
    return listed
