"""What is asked of annotators, and what they decide."""

from typing import Literal

from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Item
from earmark.benchmark.settings.policy import EXTRA, is_editing_queue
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

#: What can make a verdict invalid although its page is filled in correctly.
Mishap = Literal["overwritten", "task changed", "first answer lost"]

#: Pages submit the left texts and verdict logs store them, so they can never change. People read
#: the right ones.
SHOWN_TEXTS = {
    "Key is wrong": "Answer is wrong",
    "Cannot be told from the audio": "Cannot be answered from the audio",
    "Can be told without the audio": "Can be answered without the audio",
}
_SHOWN_REASONS = {stored.lower(): shown.lower() for stored, shown in SHOWN_TEXTS.items()}


def shown_reason(reason: str) -> str:
    """A verdict's stored reason, in the words that the annotator saw."""
    return _SHOWN_REASONS.get(reason, reason)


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
        """Whether it was requested in addition to the policy's stages."""
        return self.stage.startswith(EXTRA)

    @property
    def is_blind(self) -> bool:
        """Whether its page hides the answer. Every other page of an item shows it."""
        return self.queue == "answer"


class Ticket(Record):
    """A line of `tickets.jsonl`: the facts about a task that are hidden from the server."""

    format_version: Literal[1] = 1
    #: The digest of the step and of the text shown. Only this links the task to its item.
    key: str
    step: Step
    #: The item as it was shown, so that a verdict can still be read after the item has changed.
    item: Item | None = None
    #: If an update could not be used and was sent back: the annotation that this task continues.
    revises: str | None = None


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
    def is_usable(self) -> bool:
        return self.decision not in ("skipped", "invalid")

    @property
    def objects(self) -> bool:
        return self.decision in _OBJECTIONS

    @property
    def passes(self) -> bool:
        return not self.objects and self.is_right is not False

    @property
    def faults(self) -> tuple[str, ...]:
        """A short description of each objection to the item."""
        if self.objects:
            return self.reasons or (_OBJECTIONS[self.decision],)
        return ("answered wrongly",) if self.is_right is False else ()


class Verdict(Judgement):
    """A line of `verdicts.jsonl`: one version of one annotation."""

    format_version: Literal[1] = 1
    id: str
    #: An id that all versions of the annotation share.
    annotation: str
    step: Step
    annotator: str
    server: str
    created_at: str
    seconds: float | None = None
    #: Made by a program and not by a person.
    scripted: bool = False
    #: What is wrong with an invalid verdict.
    problem: str | None = None
    mishap: Mishap | None = None
    #: The submitted result of an invalid or skipped verdict, so that no typing is lost.
    raw: str | None = None

    @property
    def is_returned(self) -> bool:
        """Whether it has typed work with a fault that its author can correct."""
        has_typing = not self.step.item or is_editing_queue(self.step.queue)
        return self.decision == "invalid" and has_typing and self.mishap is None

    @property
    def is_second_thought(self) -> bool:
        """Whether it is a blind answer that replaced one which nobody knows any more."""
        return self.mishap == "first answer lost"

    def describe(self) -> str:
        faults = ", ".join(map(shown_reason, self.faults))
        said = f"answered “{self.answer}”" if self.answer else faults
        return f"{self.step.stage}: {said}" + (f". Note: {self.note}" if self.note else "")
