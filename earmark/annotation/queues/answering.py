"""Blind answering: the annotator gets what a model gets, and nothing more."""

import html

from earmark.annotation.queues import markup
from earmark.annotation.queues.queue import ANSWER_TITLES, Data, Queue, heard_clips
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import Judgement
from earmark.benchmark.item import Clip, Item
from earmark.evaluate.asking.option_labels import labelled_options, option_labels
from earmark.evaluate.scoring.value_answers import METRIC_OF_VALUE, request_for

_TRANSCRIBED = "Transcribed"
_NUMBER_SHORTCUTS = 9


class Answering(Queue):
    GUIDE = "Listen, then answer from the audio alone."
    INSTRUCTIONS = (
        "Listen to every clip to its end. Use headphones: some questions depend on left and right.",
        "Give your best answer even if you are unsure. Do not look anything up or ask a colleague.",
        "Your first answer counts. A later change is recorded, but does not replace it.",
    )

    def refusal(self, item: Item) -> str | None:
        return (
            "an editing request cannot be answered, only carried out"
            if item.kind == "edit"
            else None
        )

    def clips(self, item: Item) -> list[tuple[str, Clip]]:
        return heard_clips(item)

    def body(self, item: Item) -> tuple[str, ...]:
        if item.kind == "choice":
            controls = markup.tag(
                "Choices",
                name="decision",
                toName=markup.ANCHOR,
                value="$options",
                choice="single-radio",
                required="true",
                requiredMessage="Choose an answer first.",
            )
        else:
            controls = markup.box(ANSWER_TITLES[item.kind], "transcript", rows=8)
            controls += markup.decision(_typed_decision(item))
        return markup.question(), markup.players(), controls

    def data(self, item: Item) -> Data:
        if item.kind in METRIC_OF_VALUE:
            request = request_for(item, option_labels(item.choices))
            return {
                "question": "\n".join([item.question, *labelled_options(item.choices), request])
            }
        if not item.choices:
            return {"question": item.question}
        # In `value` a dollar sign would start a variable; `html` is shown as it is.
        shown = zip(option_labels(item.choices), labelled_options(item.choices), strict=True)
        options = [
            {"value": label, "html": html.escape(text)}
            | ({"hotkey": str(number)} if number <= _NUMBER_SHORTCUTS else {})
            for number, (label, text) in enumerate(shown, 1)
        ]
        broken = {"value": markup.BROKEN, "html": f"<i>{markup.BROKEN}</i>", "hotkey": "b"}
        leave = {"value": markup.LEAVE, "html": f"<i>{markup.LEAVE}</i>", "hotkey": "s"}
        return {"question": item.question, "options": [*options, broken, leave]}

    def read(self, form: Submission, item: Item) -> Judgement:
        options, note = self._labelled(item), form.text("note") or None
        chosen = form.chosen("decision", [*(options or [_typed_decision(item)]), markup.BROKEN])
        if chosen == markup.BROKEN:
            return Judgement(decision="broken", note=note)
        if not options:
            if not (transcript := form.text("transcript")):
                raise ValueError(f"the {'answer' if item.answer_kind else 'transcript'} is empty")
            return Judgement(decision="answered", answer=transcript, note=note)
        answer = options[chosen]
        return Judgement(
            decision="answered",
            answer=answer,
            position=list(options).index(chosen),
            is_right=None if item.answer is None else answer.strip() == item.answer.strip(),
            note=note,
        )

    @staticmethod
    def _labelled(item: Item) -> dict[str, str]:
        choices = item.choices if item.kind == "choice" else ()
        return dict(zip(option_labels(choices), choices, strict=True))


def _typed_decision(item: Item) -> str:
    return "Answered" if item.kind in METRIC_OF_VALUE else _TRANSCRIBED
