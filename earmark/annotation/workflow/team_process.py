"""The nearest process to a policy that a team of a given size can finish."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Literal

from earmark.benchmark.settings.policy import Policy, Stage, is_editing_queue
from earmark.core.errors import counted

#: required: a check counts only if its annotator has not met the item in another stage.
#: preferred: every check counts, but it is offered to those who know the item least.
Independence = Literal["required", "preferred", "none"]


@dataclass(frozen=True)
class Process:
    policy: Policy

    @cached_property
    def checks(self) -> list[Stage]:
        return [stage for stage in self.policy.stages or () if not is_editing_queue(stage.queue)]

    @cached_property
    def people_needed(self) -> int:
        """The smallest team that can follow the policy as it is written."""
        if not self.policy.independent:
            return max((stage.people for stage in self.checks), default=1)
        tasks = {"", *(task for stage in self.checks for task in stage.tasks or ())}
        checkers = max(
            sum(stage.people for stage in self.checks if not stage.tasks or task in stage.tasks)
            for task in tasks
        )
        return checkers + 1  # somebody else must correct and adjudicate

    @property
    def is_reduced(self) -> bool:
        return self.policy.team is not None and self.policy.team < self.people_needed

    @property
    def independence(self) -> Independence:
        if not self.policy.independent or self.policy.team == 1:
            return "none"
        return "preferred" if self.is_reduced else "required"

    def panel(self, stage: Stage, votes: int = 0) -> tuple[int, int]:
        """How many people judge an item in the stage, and how many of them must pass it.

        Votes that were given before the team became smaller still count.
        """
        people = stage.people
        if self.policy.team and self.is_reduced:
            # One person stays out of the panel, so that its members need not see the answer.
            available = self.policy.team - (self.independence == "preferred")
            people = min(people, max(available, votes))
        return people, ceil(stage.passes_needed * people / stage.people)

    def departures(self, usual_stages: Sequence[Stage]) -> Iterator[str]:
        """Sentences on how this differs from the suite's own process, which is its paper's."""
        policy = self.policy
        if not policy.stages:
            return
        if tuple(usual_stages) != policy.stages:
            yield (
                f"The maintainers set their own stages ({_names(policy.stages)}) in place of the "
                f"usual ones ({_names(usual_stages)})."
            )
        if policy.sample < 1:
            yield f"Only {100 * policy.sample:g} % of each task's items are reviewed."
        if self.is_reduced:
            team = counted(policy.team or 0, "person", "people")
            yield f"The team has {team}, but the full process needs {self.people_needed}."
        for stage in self.checks:
            people, passes = self.panel(stage)
            if people < stage.people:
                yield (
                    f"In the stage '{stage.name}', {passes} of {people} must pass an item, "
                    f"instead of {stage.passes_needed} of {stage.people}."
                )
        if self.checks and self.independence == "none":
            yield (
                "One person may take several stages of an item. They may check their own "
                "correction, or answer an item whose answer they have seen."
            )
        elif self.independence == "preferred":
            yield (
                "One person may take several stages of an item. Each check goes to those who know "
                "the item least, but they may have seen its answer."
            )


def _names(stages: Sequence[Stage]) -> str:
    return ", ".join(stage.name for stage in stages)
