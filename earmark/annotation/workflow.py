"""The review state of each item, found by applying the policy to its verdicts."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earmark.annotation.policies import seen_by
from earmark.annotation.queues import editor_for, queue_for
from earmark.annotation.verdict_log import VerdictLog
from earmark.annotation.verdicts import Step, Verdict
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.policy import (
    ADJUDICATION,
    REBUILD,
    REVISION,
    Policy,
    Stage,
    is_editing_queue,
)
from earmark.benchmark.selection import sampled
from earmark.core.suite import Suite

#: unsampled: the policy asks nothing of the item, and nobody has objected to it.
State = Literal["approved", "rejected", "pending", "unsampled"]


@dataclass(frozen=True)
class Need:
    """The step that an item waits for, and who may take it."""

    step: Step
    people: int = 1
    #: Accounts whose verdict would not count.
    barred: frozenset[str] = frozenset()
    #: If given, only these accounts' verdicts count.
    only: tuple[str, ...] | None = None
    #: The verdicts that made this step necessary.
    causes: tuple[Verdict, ...] = ()

    def admits(self, annotator: str) -> bool:
        return annotator not in self.barred and (not self.only or annotator in self.only)


@dataclass(frozen=True)
class ItemState:
    state: State
    #: The stage at which it waits, or at which it was rejected.
    stage: str | None = None
    need: Need | None = None
    due: tuple[str, ...] = ()
    passed: tuple[str, ...] = ()
    #: Verdicts that the policy does not count: the annotator had seen the item before, or is not
    #: listed for the stage.
    ineligible: tuple[Verdict, ...] = ()


def item_states(
    benchmark: Benchmark, policy: Policy, verdict_log: VerdictLog
) -> dict[str, ItemState]:
    items, suite = benchmark.items, benchmark.suite
    reviewed = sampled(items, policy.sample, "review")
    stages_of = defaultdict(list)
    for stage in policy.stages or ():
        for item in seen_by(stage, reviewed):
            stages_of[item.id].append(stage)
    return {
        item.id: _ItemWorkflow(item, suite, policy, verdict_log).run(stages_of[item.id])
        for item in items
    }


# What may follow a failure, if the item neither waits nor is rejected.
_Settled = Literal["overruled", "revised"]


class _ItemWorkflow:
    """One item's progress through its stages.

    A finished editing stage stays finished for later versions of the item. A passed check is valid
    only for the version that was checked.
    """

    def __init__(self, item: Item, suite: Suite, policy: Policy, verdict_log: VerdictLog) -> None:
        self._item = item
        self._digest = item.digest
        self._suite = suite
        self._policy = policy
        self._verdict_log = verdict_log
        self._history = verdict_log.history(item)
        self._ineligible: list[Verdict] = []

    def run(self, stages: Sequence[Stage]) -> ItemState:
        passed: list[str] = []
        state = self._settle_extra_steps()
        for stage in stages:
            take = self._edit if is_editing_queue(stage.queue) else self._check
            if state := state or take(stage):
                break
            passed.append(stage.name)
        return replace(
            state or ItemState("approved" if stages else "unsampled"),
            due=tuple(stage.name for stage in stages),
            passed=tuple(passed),
            ineligible=tuple(self._ineligible),
        )

    def _settle_extra_steps(self) -> ItemState | None:
        """Settle objections from outside the policy's stages. An adjudication there is final."""
        current = [verdict for verdict in self._history if verdict.step.digest == self._digest]
        if any(map(self._awaits_rebuild, current)):
            return ItemState("pending", REBUILD)
        extras = [verdict for verdict in current if verdict.step.is_extra]
        rulings = [verdict for verdict in extras if verdict.step.queue == "adjudicate"]
        if rulings and rulings[0].decision == "approved":
            return ItemState("approved")
        for verdict in rulings[:1] or extras:
            if verdict.objects:
                settled = self._settle(verdict.step, [verdict], "adjudicate")
                if isinstance(settled, ItemState):
                    return settled
        return None

    def _edit(self, stage: Stage) -> ItemState | None:
        done = [verdict for verdict in self._history if verdict.step.stage == stage.name]
        if not (done := self._eligible(done, stage)):
            return self._waiting(self._step(stage), stage)
        if done[0].passes or done[0].step.digest != self._digest:
            return None
        settled = self._settle(done[0].step, done[:1], stage.on_failure)
        return settled if isinstance(settled, ItemState) else None

    def _check(self, stage: Stage) -> ItemState | None:
        for round_ in itertools.count(1):
            step = self._step(stage, round_)
            votes = self._eligible(self._verdict_log.on(step), stage)[: stage.people]
            failures = [vote for vote in votes if not vote.passes]
            if len(votes) - len(failures) >= stage.passes_needed:
                break
            if len(failures) <= stage.people - stage.passes_needed:
                return self._waiting(step, stage)
            settled = self._settle(step, failures, stage.on_failure)
            if isinstance(settled, ItemState):
                return settled
            if settled == "overruled":
                break
        return None

    def _settle(self, failed: Step, causes: Sequence[Verdict], remedy: str) -> ItemState | _Settled:
        about = f"{failed.about} {failed.stage} {failed.round}".strip()
        decisions = {verdict.decision for verdict in causes}
        is_ruling = failed.queue == "adjudicate"
        if "dropped" in decisions or (is_ruling and "broken" in decisions):
            return ItemState("rejected", failed.stage)
        if is_ruling or (
            remedy == "revise"
            and "broken" not in decisions
            and not self._has_used_all_revisions(failed)
        ):
            stage, queue = REVISION, editor_for(self._item, self._suite)
        elif remedy == "reject" and "broken" not in decisions:
            return ItemState("rejected", failed.stage)
        else:
            stage, queue = ADJUDICATION, "adjudicate"
        step = Step(stage=stage, queue=queue, item=failed.item, digest=failed.digest, about=about)
        if not (verdicts := self._verdict_log.on(step)):
            return ItemState("pending", stage, Need(step, causes=tuple(causes)))
        if verdicts[0].objects:
            earlier = [cause for cause in causes if cause.step.stage != ADJUDICATION]
            return self._settle_again(step, verdicts[0], earlier)
        return "revised" if stage == REVISION else "overruled"

    def _settle_again(
        self, step: Step, verdict: Verdict, earlier: Sequence[Verdict]
    ) -> ItemState | _Settled:
        """Continue from the latest verdict alone, but show the next annotator the earlier ones."""
        settled = self._settle(step, [verdict], "adjudicate")
        if isinstance(settled, ItemState) and (need := settled.need):
            return replace(settled, need=replace(need, causes=(*earlier, *need.causes)))
        return settled

    def _has_used_all_revisions(self, failed: Step) -> bool:
        """Whether the item had used all its revisions when it failed that step."""
        failed_at = self._verdict_log.on(failed)[0].created_at
        revisions = sum(
            verdict.step.stage == REVISION and verdict.created_at < failed_at
            for verdict in self._history
        )
        return revisions >= self._policy.most_revisions

    def _awaits_rebuild(self, verdict: Verdict) -> bool:
        moves_cuts = verdict.edit is not None and verdict.edit.parts_s is not None
        return moves_cuts and verdict.id not in (self._item.corrections or ())

    def _step(self, stage: Stage, round_: int = 1) -> Step:
        queue = queue_for(self._item, stage.queue, self._suite)
        return Step(
            stage=stage.name, queue=queue, item=self._item.id, digest=self._digest, round=round_
        )

    def _waiting(self, step: Step, stage: Stage) -> ItemState:
        barred = {
            verdict.annotator
            for verdict in (*self._verdict_log.on(step), *self._prior_exposure(stage))
        }
        need = Need(step, stage.people, frozenset(barred), stage.by)
        return ItemState("pending", stage.name, need)

    def _prior_exposure(self, stage: Stage) -> list[Verdict]:
        """The verdicts whose annotators already know the item, and so cannot check it."""
        if not self._policy.independent or is_editing_queue(stage.queue):
            return []
        return [verdict for verdict in self._history if verdict.step.stage != stage.name]

    def _eligible(self, verdicts: Sequence[Verdict], stage: Stage) -> list[Verdict]:
        eligible: list[Verdict] = []
        for verdict in verdicts:
            has_seen_item = any(
                other.annotator == verdict.annotator and other.created_at < verdict.created_at
                for other in self._prior_exposure(stage)
            )
            is_named = not stage.by or verdict.annotator in stage.by
            (eligible if is_named and not has_seen_item else self._ineligible).append(verdict)
        return eligible
