"""AudioMarathon's tasks: what each asks about a joined clip."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

from pydantic import field_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.audiomarathon.joining import JoinedClip, JoiningTask
from earmark.builders.builder import PlanContext, Task
from earmark.builders.options import OptionDealer
from earmark.core.text import natural_order
from earmark.corpora.corpus import TEXT


class Transcription(JoiningTask):
    question: str = "Write down every word spoken in this recording, from start to end."
    order: Literal["name", "random"] = "name"

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        for clip in self.join(TEXT, context):
            transcript = " ".join(piece.recording.text or "" for piece in clip.pieces)
            yield self.item(clip, context, transcript)


class LabelTask(JoiningTask):
    """One label holds throughout a clip, and is offered among others."""

    #: What the label is of. It names the item's tag, and tells the corpus reader what to read.
    ATTRIBUTE: ClassVar[str]

    #: How many labels to offer, or all of them in a fixed order.
    options: int | Literal["all"] = 4

    @field_validator("options", mode="plain")
    @classmethod
    def _a_count_or_all(cls, options: object) -> object:
        if options != "all" and not (isinstance(options, int) and 2 <= options <= 26):
            raise ValueError(f"give a number from 2 to 26, or 'all', not {options!r}")
        return options

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        clips = self.join(self.ATTRIBUTE, context)
        # Only labels that are the key somewhere: any other would be a giveaway distractor.
        labels = sorted({_label_of(clip) for clip in clips}, key=natural_order)
        if len(labels) == 1:
            reason = f"only '{labels[0]}' has enough audio for a clip; a question needs two labels"
            context.leave_out("the whole task", reason, "undone")
            return
        choices = self._choices(clips, labels, context)
        for clip in clips:
            item = self.item(clip, context, _label_of(clip))
            yield item.replace(
                choices=choices[clip.id],
                tags=item.tags | {self.ATTRIBUTE: item.answer},
                assignment={**(item.assignment or {}), "options": self.options},
            )

    def _choices(
        self, clips: Sequence[JoinedClip], labels: Sequence[str], context: PlanContext
    ) -> dict[str, tuple[str, ...]]:
        if self.options == "all":
            return {clip.id: tuple(labels) for clip in clips}
        dealer, choices = OptionDealer(), {}
        for clip in clips:
            if clip.pinned and self._still_offerable(clip.pinned, _label_of(clip), labels):
                choices[clip.id] = clip.pinned.choices
                dealer.keep(clip.pinned.choices, _label_of(clip))
        for clip in sorted(clips, key=lambda clip: context.rank("options", clip.id)):
            if clip.id not in choices:
                answer = _label_of(clip)
                others = [label for label in labels if label != answer]
                choices[clip.id] = dealer.deal(
                    answer, others, self.options, context.random(clip.id)
                )
        return choices

    def _still_offerable(self, pinned: PlannedItem, answer: str, labels: Sequence[str]) -> bool:
        same_count = (pinned.assignment or {}).get("options") == self.options
        return same_count and pinned.answer == answer and set(pinned.choices) <= set(labels)


def _label_of(clip: JoinedClip) -> str:
    return clip.pieces[0].recording.label or ""


class Scene(LabelTask):
    ATTRIBUTE = "scene"
    question: str = "In what kind of place was this recorded?"


class Genre(LabelTask):
    ATTRIBUTE = "genre"
    question: str = "What kind of music is this?"


class SoundEvent(LabelTask):
    ATTRIBUTE = "event"
    question: str = "Which of these sounds can be heard in the recording?"


class Emotion(LabelTask):
    ATTRIBUTE = "emotion"
    question: str = "Which emotion does the speaker's voice convey?"


class Authenticity(LabelTask):
    ATTRIBUTE = "authenticity"
    question: str = "Is this speech real throughout, or is some of it fake?"
    options: int | Literal["all"] = "all"


class Age(LabelTask):
    ATTRIBUTE = "age"
    question: str = "To which age group does the speaker belong?"
    options: int | Literal["all"] = "all"


class Gender(LabelTask):
    ATTRIBUTE = "gender"
    question: str = "What is the speaker's gender?"
    options: int | Literal["all"] = "all"


TASKS: dict[str, type[Task]] = {
    "asr": Transcription,
    "asc": Scene,
    "mc": Genre,
    "sed": SoundEvent,
    "er": Emotion,
    "sd": Authenticity,
    "sar": Age,
    "sgr": Gender,
}
