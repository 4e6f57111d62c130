"""The one rule for which items count: those that are not dropped, rejected or held back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import counted, listing
from earmark.core.remarks import leave_undone


def counted_items(benchmark: Benchmark) -> tuple[Benchmark, list[str]]:
    """The benchmark without its rejected items, and notes on all that is left out."""
    report_held(benchmark.root, held := benchmark.decisions.held)
    notes = []
    if held:
        notes.append(f"Left out {counted(len({each.id for each in held}), 'item')} held back.")
    ids = benchmark.decisions.rejected_ids
    if rejected := [item.id for item in benchmark.items if item.id in ids]:
        example = rejected[0] if len(rejected) == 1 else f"such as {rejected[0]}"
        notes.append(f"Left out {counted(len(rejected), 'item')} that review rejected ({example}).")
        benchmark = replace(benchmark, items=tuple(i for i in benchmark if i.id not in ids))
    return benchmark, notes


def report_held(root: Path, held: Sequence[object]) -> None:
    if held:
        headline = (
            "These items are held back, because it is unclear whether a decision still applies"
        )
        leave_undone(
            listing(headline, [*map(str, held)], most=10)
            + f"\nIf it does, run: earmark fix {root} --confirm CORRECTION"
            + f"\nIf it does not, run: earmark fix {root} --undo CORRECTION"
        )
