"""The corrections of a benchmark as people read them: who changed what, when and why."""

from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import State
from earmark.benchmark.decisions.corrections import Edit, latest
from earmark.core.records import Record


class ListedCorrection(Record):
    id: str
    #: The item's id, or for a withdrawal the recording's name.
    item: str
    state: State
    #: The names of the changed fields, or "drop", "rejection" or "withdrawal".
    change: str
    edit: Edit
    author: str | None
    created_at: str | None
    reason: str | None


def listed_corrections(benchmark: Benchmark) -> list[ListedCorrection]:
    """Oldest first. A decision from review gets its author, time and reason from its verdict."""
    verdicts = {each.id: each for each in ReviewFolder(benchmark.root).verdicts.read()}
    listed = []
    for each in latest(benchmark.decisions.log):
        verdict = verdicts.get(each.verdict or "")
        listed.append(
            ListedCorrection(
                id=each.id,
                item=(each.withdraws.name or "") if each.withdraws else each.item,
                state=benchmark.decisions.state_of(each),
                change=each.summary,
                edit=each.edit,
                author=verdict.annotator if verdict else each.author or each.model,
                created_at=verdict.created_at if verdict else each.created_at,
                reason=(verdict.note or each.public_reason) if verdict else each.reason,
            )
        )
    return listed
