"""The review policy that a benchmark follows, and the items that each of its stages sees."""

from collections.abc import Iterable, Sequence

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.selection import sampled
from earmark.benchmark.settings.files import REVIEW_SETTINGS, read_review_settings
from earmark.benchmark.settings.policy import Policy, Stage
from earmark.core.errors import InputError, suggestion
from earmark.core.plugins import loaded

#: For imported items, and for a suite that does not say how its items are checked.
_BLIND_ANSWERING = (Stage(name="verification"),)


def policy_of(benchmark: Benchmark) -> Policy:
    """The policy in the folder's `review.yaml`, or else the manifest's, with stages filled in."""
    manifest, own_file = benchmark.header.manifest or {}, benchmark.root / REVIEW_SETTINGS
    if own_file.is_file():
        policy = read_review_settings(own_file)
    else:
        policy = Policy.model_validate(manifest.get("review"))
    if not policy.required:
        return policy.replace(stages=None)
    _check_tasks(policy, benchmark)
    return policy.replace(stages=policy.stages or usual_stages(benchmark))


def usual_stages(benchmark: Benchmark) -> Sequence[Stage]:
    """The stages that apply if the policy lists none."""
    of_suite = benchmark.suite.review_stages if benchmark.header.manifest else None
    return loaded(of_suite or _BLIND_ANSWERING)


def _check_tasks(policy: Policy, benchmark: Benchmark) -> None:
    """A mistyped task would let its items pass without review."""
    present = {item.task for item in benchmark.items}
    for stage in policy.stages or ():
        task = next((name for name in stage.tasks or () if name not in present), None)
        if task and not benchmark.header.parents:  # a selection may have left the task out
            raise InputError(
                f"the review stage '{stage.name}' names the task '{task}', which has no items. "
                f"{suggestion(task, present)} Correct the manifest and build again."
            )


def seen_by(stage: Stage, items: Iterable[Item]) -> list[Item]:
    eligible = (
        item
        for item in items
        if (not stage.tasks or item.task in stage.tasks)
        and (item.drafted or not stage.drafted_only)
    )
    return sampled(eligible, stage.sample, stage.name)
