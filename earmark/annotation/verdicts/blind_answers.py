"""The answers that annotators gave without having seen an item before."""

from collections.abc import Sequence

from earmark.annotation.verdicts.verdict import Verdict
from earmark.annotation.verdicts.verdict_log import VerdictLog
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item

Answers = Sequence[tuple[Item, Verdict]]


def first_answers(benchmark: Benchmark, verdict_log: VerdictLog) -> Answers:
    """For each item's current version, the first answer by somebody who had not seen it before.

    A majority vote would be unfair: a group does better than its members, and a model gets only one
    try. Scripted answers are used only if there are no others.
    """
    unbiased = []
    for item in benchmark.items:
        telling = [
            v
            for v in verdict_log.encounters(item)
            if v.is_usable or v.is_second_thought or not v.step.is_blind
        ]
        first_verdicts = {verdict.annotator: verdict for verdict in reversed(telling)}.values()
        unbiased += [
            (item, verdict)
            for verdict in sorted(first_verdicts, key=lambda verdict: verdict.created_at)
            if verdict.decision == "answered" and verdict.step.digest == item.digest
        ]
    first: dict[str, tuple[Item, Verdict]] = {}
    for item, verdict in [pair for pair in unbiased if not pair[1].scripted] or unbiased:
        first.setdefault(item.id, (item, verdict))
    return list(first.values())


def listeners_of(answers: Answers) -> str:
    return "scripted" if any(verdict.scripted for _, verdict in answers) else "human"
