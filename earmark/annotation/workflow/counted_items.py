"""The one rule for which items count: every item that review has not rejected."""

from collections.abc import Mapping
from dataclasses import replace

from earmark.annotation.verdicts.verdict_log import ReviewFolder, VerdictLog
from earmark.annotation.workflow.policies import policy_of
from earmark.annotation.workflow.standings import ItemState, item_states
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.inherited_reviews import inherited_log
from earmark.core.errors import counted


def counted_items(benchmark: Benchmark) -> tuple[Benchmark, list[str]]:
    """The benchmark without its rejected items, and a note on them if there are any.

    Call it before selecting a split or a subset, because a stage's sample is drawn from all items.
    """
    verdicts = ReviewFolder(benchmark.root).verdicts
    if not (verdicts.path.is_file() or inherited_log(benchmark.root).path.is_file()):
        return benchmark, []
    states = item_states(benchmark, policy_of(benchmark), VerdictLog(verdicts.read()))
    rejected = [item.id for item in benchmark.items if states[item.id].state == "rejected"]
    if not rejected:
        return benchmark, []
    example = rejected[0] if len(rejected) == 1 else f"such as {rejected[0]}"
    note = f"Left out {counted(len(rejected), 'item')} that review rejected ({example})."
    return without_rejected(benchmark, states), [note]


def without_rejected(benchmark: Benchmark, states: Mapping[str, ItemState]) -> Benchmark:
    kept = tuple(item for item in benchmark.items if states[item.id].state != "rejected")
    return replace(benchmark, items=kept)
