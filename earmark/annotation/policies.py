"""Each paper's review process, and the policy that a benchmark follows."""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.policy import Policy, Stage
from earmark.core.digests import seeded_rank
from earmark.core.errors import InputError, suggestion

_BLIND_ANSWERING = (Stage(name="verification"),)
_REASONING = ("temporal", "spatial")

# Where a paper does not say how items were checked, they are answered blind.
_PAPERS = {
    "audiomarathon": _BLIND_ANSWERING,
    "mmar": (
        Stage(name="correction", queue="correct"),
        Stage(name="inspection", queue="verify", on_failure="revise"),
    ),
    "starbench": (
        Stage(name="cuts", queue="cuts", tasks=("temporal",), drafted_only=True),
        Stage(name="cross-check"),
        Stage(name="spot-check", queue="verify", sample=0.1, on_failure="revise"),
        Stage(name="experts", people=3, passes=2, tasks=_REASONING, on_failure="reject"),
    ),
    "mmae": (
        Stage(name="rubrics", queue="rubrics"),
        Stage(name="inspection", queue="verify", on_failure="revise"),
    ),
}


def policy_of(benchmark: Benchmark) -> Policy:
    """The manifest's policy with its stages filled in. Imported items are answered blind."""
    manifest = benchmark.header.manifest or {}
    policy = Policy.model_validate(manifest.get("review"))
    papers = _PAPERS.get(str(manifest.get("builder")), _BLIND_ANSWERING)
    _check_tasks(policy, benchmark)
    return policy.replace(stages=policy.stages or papers)


def _check_tasks(policy: Policy, benchmark: Benchmark) -> None:
    """A mistyped task would let its items pass unseen."""
    present = {item.task for item in benchmark.items}
    for stage in policy.stages or ():
        if task := next((name for name in stage.tasks or () if name not in present), None):
            raise InputError(
                f"the review stage '{stage.name}' names the task '{task}', which has no items. "
                f"{suggestion(task, present)} Mend the manifest and build again."
            )


def sampled(items: Iterable[Item], share: float, purpose: str) -> list[Item]:
    """That share of each task's items, rounded up. A larger share holds every smaller one."""
    if share == 1:
        return list(items)
    of_task = defaultdict(list)
    for item in sorted(items, key=lambda item: seeded_rank(0, purpose, item.id)):
        of_task[item.task].append(item)
    return [item for each in of_task.values() for item in each[: ceil(round(len(each) * share, 6))]]


def seen_by(stage: Stage, items: Iterable[Item]) -> list[Item]:
    fitting = (
        item
        for item in items
        if (not stage.tasks or item.task in stage.tasks)
        and (item.drafted or not stage.drafted_only)
    )
    return sampled(fitting, stage.sample, stage.name)
