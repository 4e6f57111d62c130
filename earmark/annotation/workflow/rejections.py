"""Writing review's rejections into the log of decisions, where every command finds them."""

from collections.abc import Iterator
from dataclasses import replace

from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.workflow.policies import policy_of
from earmark.annotation.workflow.standings import workflow_states
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import ID_LENGTH, Correction, undoing
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of


def rejection_lines(benchmark: Benchmark) -> Iterator[Correction]:
    """The lines that the log lacks: new rejections, and the undoing of those that review took back.

    A rejection outlives changes of the item. Only a later verdict on that version can end it.
    """
    verdict_log = VerdictLog(ReviewFolder(benchmark.root).verdicts.read())
    if not verdict_log.entries:
        return
    decisions = benchmark.decisions
    states = workflow_states(benchmark, policy_of(benchmark), verdict_log)
    newest = {verdict.step.item: verdict for verdict in verdict_log.entries}
    for position, item in decisions.live.items():
        if (verdict := newest.get(item.id)) is None or item.id not in states:
            continue
        is_rejected = states[item.id].state == "rejected"
        if (logged := decisions.rejections.get(position)) is None:
            if is_rejected:
                yield _rejection(item, verdict, decisions)
        elif not is_rejected and logged.item == item.id and logged.verdict != verdict.id:
            reviewed = {each.step.digest for each in verdict_log.history(item)}
            if reviewed & {logged.base_digest, item.digest}:
                yield undoing(logged, reason="review took it back")


def with_rejections(benchmark: Benchmark) -> Benchmark:
    """With those that no pull has logged yet, as when git has merged two people's verdicts."""
    if not (lines := list(rejection_lines(benchmark))):
        return benchmark
    before = benchmark.decisions
    after = Decisions(before.sources, [*before.log, *lines], before.recordings)
    return replace(benchmark, decisions=after)


def _rejection(item: Item, verdict: Verdict, decisions: Decisions[Item]) -> Correction:
    """Two people who pull the same verdict write the same id."""
    times = sum(line.verdict == verdict.id and bool(line.rejected) for line in decisions.log)
    id_ = digest_of(["rejection", verdict.id, times])[:ID_LENGTH]
    return decisions.about(item, id=id_, rejected=True, verdict=verdict.id)
