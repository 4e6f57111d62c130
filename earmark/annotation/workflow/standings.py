"""The review state of each item, found by applying the policy to its verdicts."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from earmark.annotation.queues import editor_for, queue_for
from earmark.annotation.verdicts.verdict import Step, Verdict
from earmark.annotation.verdicts.verdict_log import VerdictLog
from earmark.annotation.workflow.independence import Check, Encounter
from earmark.annotation.workflow.policies import seen_by
from earmark.annotation.workflow.team_process import Process
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.approvals import inherited_approvals
from earmark.benchmark.item import Item
from earmark.benchmark.selection import sampled
from earmark.benchmark.settings.policy import (
    ADJUDICATION,
    REBUILD,
    REVISION,
    Policy,
    Stage,
    is_editing_queue,
)
from earmark.benchmark.suite import Suite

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
    #: The stages in `due` that check the item, and all the times that somebody has met it.
    checks: tuple[Check, ...] = ()
    encounters: tuple[Verdict, ...] = ()


def item_states(
    benchmark: Benchmark, policy: Policy, verdict_log: VerdictLog
) -> dict[str, ItemState]:
    """A logged rejection holds even if the item has changed since."""
    states = workflow_states(benchmark, policy, verdict_log)
    for id_ in benchmark.decisions.rejected_ids & states.keys():
        if states[id_].state != "rejected":
            states[id_] = ItemState("rejected", due=states[id_].due)
    return states


def workflow_states(
    benchmark: Benchmark, policy: Policy, verdict_log: VerdictLog
) -> dict[str, ItemState]:
    """What the verdicts say about each item as it is now."""
    items, suite = benchmark.items, benchmark.suite
    reviewed = sampled(items, policy.sample, "review")
    stages_of = defaultdict(list)
    for stage in policy.stages or ():
        for item in seen_by(stage, reviewed):
            stages_of[item.id].append(stage)
    inherited = inherited_approvals(benchmark.root, items)
    process, decisions = Process(policy), benchmark.decisions
    to_recut = {
        decisions.corrected[position].id
        for correction in decisions.in_force
        if decisions.state_of(correction) == "waiting"
        for position in decisions.targets[correction.id]
    }

    def state_of(item: Item) -> ItemState:
        if item.id in to_recut:
            return ItemState("pending", REBUILD, due=tuple(s.name for s in stages_of[item.id]))
        workflow = _ItemWorkflow(item, suite, process, verdict_log)
        if item.id not in inherited:
            return workflow.run(stages_of[item.id])
        # No stage is due, but an objection or a ruling in this folder still counts.
        own = workflow.run(())
        return ItemState("approved") if own.state == "unsampled" else own

    return {item.id: state_of(item) for item in items}


# What may follow a failure, if the item neither waits nor is rejected.
_Settled = Literal["overruled", "revised"]


class _ItemWorkflow:
    """One item's progress through its stages.

    A finished editing stage stays finished for later versions of the item. A passed check is valid
    only for the version that was checked.
    """

    def __init__(self, item: Item, suite: Suite, process: Process, verdict_log: VerdictLog) -> None:
        self._item = item
        self._digest = item.digest
        self._suite = suite
        self._process = process
        self._verdict_log = verdict_log
        self._history = verdict_log.history(item)
        self._encounters = verdict_log.encounters(item)
        self._ineligible: list[Verdict] = []

    def run(self, stages: Sequence[Stage]) -> ItemState:
        passed: list[str] = []
        state = self._settle_extra_steps()
        for stage in self._in_order(stages):
            take = self._edit if is_editing_queue(stage.queue) else self._check
            if state := state or take(stage):
                break
            passed.append(stage.name)
        return replace(
            state or ItemState("approved" if stages else "unsampled"),
            due=tuple(stage.name for stage in stages),
            passed=tuple(passed),
            ineligible=tuple(self._ineligible),
            checks=tuple(self._as_check(s) for s in stages if not is_editing_queue(s.queue)),
            encounters=tuple(self._encounters),
        )

    def _in_order(self, stages: Sequence[Stage]) -> Sequence[Stage]:
        """A check that shows the answer waits for the blind stages, unless it has begun."""
        steps = [self._step(stage) for stage in stages]
        last_blind = max((n for n, step in enumerate(steps) if step.is_blind), default=0)
        postponed = [
            stage
            for stage, step in zip(stages[:last_blind], steps, strict=False)
            if step.queue == "verify" and not self._verdict_log.on(step)
        ]
        earlier = [stage for stage in stages[: last_blind + 1] if stage not in postponed]
        return [*earlier, *postponed, *stages[last_blind + 1 :]]

    def _settle_extra_steps(self) -> ItemState | None:
        """Settle objections from outside the policy's stages. An adjudication there is final."""
        current = [verdict for verdict in self._history if verdict.step.digest == self._digest]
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
            people, passes = self._process.panel(stage, len(votes))
            failures = [vote for vote in votes if not vote.passes]
            if len(votes) - len(failures) >= passes:
                break
            if len(failures) <= people - passes:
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
        return revisions >= self._process.policy.most_revisions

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
        need = Need(step, self._process.panel(stage)[0], frozenset(barred), stage.by)
        return ItemState("pending", stage.name, need)

    def _as_check(self, stage: Stage) -> Check:
        is_blind = queue_for(self._item, stage.queue, self._suite) == "answer"
        return Check(stage.name, is_blind, self._process.panel(stage)[0], stage.by)

    def _prior_exposure(self, stage: Stage) -> list[Verdict]:
        """The verdicts whose annotators already know the item, and so cannot check it."""
        if self._process.independence != "required" or is_editing_queue(stage.queue):
            return []
        check = self._as_check(stage)
        return [each for each in self._encounters if Encounter.of(each).rules_out(check)]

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
