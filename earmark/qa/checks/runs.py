"""What saved runs reveal about the items."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import prod
from typing import ClassVar, NamedTuple

from pydantic import Field, PositiveInt

from earmark.benchmark.item import Item
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.shortcuts.chance import HitCount, p_text, real_options
from earmark.qa.wording import quoted, some_of


class _Evidence(NamedTuple):
    #: The probability that guessing would have done as well.
    p_guess: float
    item: Item
    models: list[str]


class _OfRuns(Check):
    def obstacle(self) -> str | None:
        return None if self.subject.runs else "no --run"


class _Controlled(_OfRuns):
    CONTROLS: ClassVar[tuple[str, ...]]
    CONDITION: ClassVar[str]
    REMEDY: ClassVar[str]

    class Options(Settings):
        #: An item gets a warning if guessing would do as well with at most this probability.
        most_luck: float = Field(0.02, gt=0, le=1)
        #: The significance level of the test for a whole task.
        alpha: float = Field(0.01, gt=0, lt=1)

    def obstacle(self) -> str | None:
        if self.subject.runs and not self.subject.answers.controls.intersection(self.CONTROLS):
            return f"no run has --control {self.CONTROLS[0]}"
        return super().obstacle()

    def findings(self) -> Iterator[Finding]:
        tallies: dict[tuple[str, str], HitCount] = defaultdict(HitCount)
        solved = []
        for item in self.subject.items:
            # A model's repeats are not independent, so it counts once, if it was always right.
            is_right: dict[str, bool] = {}
            for answer in self.subject.answers.to(item):
                if answer.control in self.CONTROLS:
                    is_right[answer.model] = is_right.get(answer.model, True) and answer.is_right
            chance = 1 / max(len(real_options(item)), 1)
            for model, was_right in is_right.items():
                tallies[item.task, model].add(was_right, chance, item.group)
            if is_right and all(is_right.values()):
                solved.append(_Evidence(prod(chance for _ in is_right), item, list(is_right)))
        for (task, model), tally in tallies.items():
            if (p_value := tally.p_value * len(tallies)) < self.options.alpha:
                yield self.finding(
                    f"In {task}, {model} is right {self.CONDITION} on {tally}; {p_text(p_value)}. "
                    f"{self.REMEDY}",
                    task=task,
                )
        for p_guess, item, models in sorted(solved, key=lambda evidence: evidence.p_guess):
            yield self.finding(
                f"It was answered {self.CONDITION} by every model that tried ({some_of(models)}), "
                f"which guessing would achieve {100 * p_guess:.2g}% of the time. {self.REMEDY}",
                [item],
                severity="warning" if p_guess <= self.options.most_luck else "note",
            )


class AudioNotNeeded(_Controlled):
    """Items that models answer without their audio."""

    CONTROLS = ("no_audio", "silence", "noise")
    CONDITION = "without the audio"
    REMEDY = "Make the wrong options as plausible as the answer."


class FragmentSuffices(_Controlled):
    """Items that models answer from a few seconds of their audio."""

    CONTROLS = ("fragment",)
    CONDITION = "from a fragment"
    REMEDY = "If the whole clip should matter, ask about more of it."


class SuspectAnswer(_OfRuns):
    """Items on which several models agree on one option that is not the answer."""

    class Options(Settings):
        #: How many models must agree.
        least_models: PositiveInt = 2
        #: Of the models that answered, the share that must agree.
        least_share: float = Field(0.75, gt=0.5, le=1)

    def obstacle(self) -> str | None:
        if self.subject.runs and len(self.subject.answers.models) < self.options.least_models:
            return f"it needs runs of {counted(self.options.least_models, 'model')} that listen"
        return super().obstacle()

    def findings(self) -> Iterator[Finding]:
        answers = self.subject.answers
        if answers.stale_count:
            self.remark = (
                f"{counted(answers.stale_count, 'reply', 'replies')} to items that have since "
                "changed or been removed did not count"
            )
        votes = [
            (item, {a.model: a.choice for a in answers.to(item) if a.is_plain and a.choice})
            for item in self.subject.items
            if item.answer in item.choices
        ]
        tries = Counter(model for _, chosen in votes for model in chosen)
        hits = Counter(m for item, chosen in votes for m in chosen if chosen[m] == item.answer)
        suspects = []
        for item, chosen in votes:
            for option, count in Counter(chosen.values()).most_common(1):
                least = max(self.options.least_models, self.options.least_share * len(chosen))
                if option != item.answer and count >= least:
                    odds = _odds_against(item, option, chosen, hits, tries)
                    suspects.append((odds, item, option, chosen))
        suspects.sort(key=lambda suspect: -suspect[0])
        for rank, (_, item, option, chosen) in enumerate(suspects, 1):
            agreeing = [model for model in chosen if chosen[model] == option]
            yield self.finding(
                f"{len(agreeing)} of {len(chosen)} models ({some_of(agreeing)}) chose "
                f"{quoted(option)}, but the answer is {quoted(item.answer or '')}. It is suspect "
                f"{rank:,} of {len(suspects):,}, with the most doubtful first. Have it reviewed "
                "with `earmark review push --flagged`.",
                [item],
            )


def _odds_against(
    item: Item, option: str, chosen: dict[str, str], hits: Counter[str], tries: Counter[str]
) -> float:
    """How much better the option explains the votes than the answer does.

    Good models weigh more.
    """
    odds = 1.0
    for model, choice in chosen.items():
        accuracy = (hits[model] + 1) / (tries[model] + 2)
        weight = max(accuracy / (1 - accuracy) * (len(item.choices) - 1), 1)
        odds *= weight ** ((choice == option) - (choice == item.answer))
    return odds
