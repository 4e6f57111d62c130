"""What a person already knows about an item, and which checks that rules out."""

from typing import NamedTuple, Self

from earmark.annotation.verdicts.verdict import Step, Verdict
from earmark.benchmark.settings.policy import EXTRA


class Check(NamedTuple):
    """A checking stage, as it applies to one item."""

    stage: str
    is_blind: bool
    people: int
    by: tuple[str, ...] | None


class Encounter(NamedTuple):
    """One time that a person had the item before them."""

    stage: str
    is_blind: bool
    #: False if they left the task to somebody else, or if their page could not be used.
    gave_verdict: bool = True

    @classmethod
    def at(cls, step: Step) -> Self:
        return cls(step.stage, step.is_blind)

    @classmethod
    def of(cls, verdict: Verdict) -> Self:
        return cls(verdict.step.stage, verdict.step.is_blind, verdict.is_usable)

    def rules_out(self, check: Check) -> bool:
        if self.stage == check.stage:
            return False
        if not self.gave_verdict:
            return check.is_blind and not self.is_blind  # the page showed the answer
        # An answer for the human baseline says nothing on whether the item is right.
        is_for_baseline = self.is_blind and self.stage.startswith(EXTRA)
        return check.is_blind or not is_for_baseline
