"""Queues that show a whole item, including its answer, and ask for one decision."""

from collections.abc import Mapping
from typing import ClassVar

from earmark.annotation.queues import markup
from earmark.annotation.queues.queue import Data, Queue, answer_passages, request_of
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import Decision, Judgement
from earmark.benchmark.item import Item

_REJECT = "Reject"
#: The stored values, with their keyboard shortcuts. `SHOWN_TEXTS` rewords some for the page.
_REASONS = {
    "Key is wrong": "q",
    "Several answers fit": "w",
    "Cannot be told from the audio": "e",
    "Can be told without the audio": "r",
    "Wording is unclear": "t",
    "Reasoning or rubric is faulty": "y",
    "Cut in the wrong place": "u",
    "Other": "i",
}


class _Judging(Queue):
    def body(self, item: Item) -> tuple[str, ...]:
        return (
            markup.question(),
            markup.players(),
            markup.passages("facts"),
            markup.decision(*self.DECISIONS),
            *self.follow_up(),
        )

    def follow_up(self) -> tuple[str, ...]:
        return ()

    def data(self, item: Item) -> Data:
        return {"question": request_of(item), "facts": list(answer_passages(item))}


class Verifying(_Judging):
    GUIDE = "Listen, then check that the item is correct as it is."
    INSTRUCTIONS = (
        "Approve if the audio is needed, it supports the marked answer, and no other option fits "
        "equally well.",
        "Check any reasoning and rubrics too. A rubric asks about one thing that can be heard.",
        "If you reject, tick every reason, and say in the note what would fix the item.",
    )
    DECISIONS: ClassVar[Mapping[str, Decision]] = {"Approve": "approved", _REJECT: "rejected"}

    def follow_up(self) -> tuple[str, ...]:
        reasons = markup.choices(
            "reasons",
            _REASONS,
            choice="multiple",
            showInline="true",
            required="true",
            requiredMessage="Tick at least one reason.",
        )
        return (markup.when("decision", _REJECT, markup.label("Why?"), reasons),)

    def read(self, form: Submission, item: Item) -> Judgement:
        judgement = super().read(form, item)
        if judgement.decision != "rejected":
            return judgement
        return judgement.replace(reasons=tuple(map(str.lower, form.ticked("reasons", _REASONS))))


class Adjudicating(_Judging):
    GUIDE = "This item is in doubt. Listen, read the earlier verdicts, and make the final decision."
    INSTRUCTIONS = (
        "Keep the item if it is correct, even if it is very hard.",
        "Send it back if an edit can fix it, and describe that edit in the note.",
        "Otherwise drop it. Choosing Audio broken also drops it.",
    )
    DECISIONS: ClassVar[Mapping[str, Decision]] = {
        "Keep": "approved",
        "Send back": "revise",
        "Drop": "dropped",
    }


class LabellingErrors(_Judging):
    GUIDE = "A model got this wrong. Listen, read its reply, and name the first thing that failed."
    INSTRUCTIONS = (
        "Perception: it misheard or missed something in the audio.",
        "Knowledge: it heard correctly, but did not know a fact or had a fact wrong.",
        "Reasoning: it heard and knew enough, but drew the wrong conclusion.",
        "Other: it refused, ignored the question, or the reply does not show why.",
        "If the model is right and the marked answer is not, choose Answer is wrong. The item "
        "then goes to adjudication.",
    )
    DECISIONS: ClassVar[Mapping[str, Decision]] = {
        **dict.fromkeys(("Perception", "Knowledge", "Reasoning", "Other"), "labelled"),
        "Key is wrong": "rejected",
    }

    def read(self, form: Submission, item: Item) -> Judgement:
        kind = form.chosen("decision", [*self.DECISIONS, markup.BROKEN])
        return super().read(form, item).replace(reasons=(kind.lower(),))
