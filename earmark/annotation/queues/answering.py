"""Blind answering: the annotator gets what a model gets, and nothing more."""

import html

from earmark.annotation.queues import markup
from earmark.annotation.queues.queue import Data, Queue, heard_clips
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import Judgement
from earmark.benchmark.item import Clip, Item
from earmark.evaluate.asking.option_labels import option_labels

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
        if item.choices:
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
            controls = markup.box("Transcript", "transcript", rows=8)
            controls += markup.decision(_TRANSCRIBED)
        return markup.question(), markup.players(), controls

    def data(self, item: Item) -> Data:
        if not item.choices:
            return {"question": item.question}
        # In `value` a dollar sign would start a variable; `html` is shown as it is.
        options = [
            {"value": label, "html": html.escape(f"{label}. {choice}")}
            | ({"hotkey": str(number)} if number <= _NUMBER_SHORTCUTS else {})
            for number, (label, choice) in enumerate(self._labelled(item).items(), 1)
        ]
        broken = {"value": markup.BROKEN, "html": f"<i>{markup.BROKEN}</i>", "hotkey": "b"}
        leave = {"value": markup.LEAVE, "html": f"<i>{markup.LEAVE}</i>", "hotkey": "s"}
        return {"question": item.question, "options": [*options, broken, leave]}

    def read(self, form: Submission, item: Item) -> Judgement:
        options, note = self._labelled(item), form.text("note") or None
        chosen = form.chosen("decision", [*(options or [_TRANSCRIBED]), markup.BROKEN])
        if chosen == markup.BROKEN:
            return Judgement(decision="broken", note=note)
        if not options:
            if not (transcript := form.text("transcript")):
                raise ValueError("the transcript is empty")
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
        return dict(zip(option_labels(item.choices), item.choices, strict=True))
