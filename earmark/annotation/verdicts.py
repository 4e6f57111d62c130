"""What is asked of annotators, and what they decide."""

from typing import Literal

from earmark.benchmark.corrections import Edit
from earmark.benchmark.item import Item
from earmark.benchmark.policy import EXTRA
from earmark.core.records import Record

Decision = Literal[
    "answered",
    "approved",
    "rejected",
    "edited",
    "revise",
    "dropped",
    "labelled",
    "collected",
    "broken",
    "skipped",
    "invalid",
]

_OBJECTIONS = {
    "rejected": "rejected",
    "revise": "sent back",
    "dropped": "beyond repair",
    "broken": "audio broken",
}


class Step(Record):
    """One piece of work on one version of an item."""

    stage: str
    queue: str
    #: Both are empty for a form that collects a new item.
    item: str = ""
    digest: str = ""
    round: int = 1
    #: The failed step that this one settles, or the run whose mistake it labels.
    about: str = ""

    @property
    def is_extra(self) -> bool:
        """Whether it was asked for beside the policy."""
        return self.stage.startswith(EXTRA)


class Ticket(Record):
    """A line of `tickets.jsonl`: all that the server must not know about one of its tasks."""

    format_version: Literal[1] = 1
    #: The digest of the step and of the text shown. The task carries nothing else that is ours.
    key: str
    step: Step
    #: As it was shown, so that a verdict can still be read after the item has changed.
    item: Item | None = None


class Judgement(Record):
    """What a filled-in page says."""

    decision: Decision
    answer: str | None = None
    #: The answer's place among the options, from 0.
    position: int | None = None
    is_right: bool | None = None
    #: Why an item was rejected, or the kind of a model's error.
    reasons: tuple[str, ...] = ()
    note: str | None = None
    edit: Edit | None = None
    row: dict[str, str] | None = None

    @property
    def objects(self) -> bool:
        return self.decision in _OBJECTIONS

    @property
    def passes(self) -> bool:
        return not self.objects and self.is_right is not False

    @property
    def faults(self) -> tuple[str, ...]:
        """A few words on each thing that speaks against the item."""
        if self.objects:
            return self.reasons or (_OBJECTIONS[self.decision],)
        return ("answered wrongly",) if self.is_right is False else ()


class Verdict(Judgement):
    """A line of `verdicts.jsonl`: one version of one annotation."""

    format_version: Literal[1] = 1
    id: str
    #: What all versions of the annotation share.
    annotation: str
    step: Step
    annotator: str
    server: str
    created_at: str
    seconds: float | None = None
    #: Made by a program and not by a person.
    scripted: bool = False
    #: For an invalid one, what is wrong, and the server's result so that no typing is lost.
    problem: str | None = None
    raw: str | None = None

    def describe(self) -> str:
        said = f"answered “{self.answer}”" if self.answer else ", ".join(self.faults)
        return f"{self.step.stage}: {said}" + (f". Note: {self.note}" if self.note else "")
