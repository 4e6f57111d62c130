"""The tasks in which one label holds for the whole clip, and the options are labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import ClassVar, Literal

from pydantic import Field, field_validator

from earmark.audio.edits import Gain
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.class_balance import Balance
from earmark.builders.options import OptionDealer
from earmark.core.text import natural_order
from earmark.corpora.corpus import load_corpus
from earmark.suites.audiomarathon.builder.assignments import LabelOptions
from earmark.suites.audiomarathon.builder.concatenation import levelled
from earmark.suites.audiomarathon.builder.joined_clips import JoinedClip, JoiningTask


class LabelTask(JoiningTask):
    DESIGN = 2
    HAS_CLASSES = True
    FORMER_DEFAULTS: ClassVar = {"loudness_lufs": None}

    #: Brings each piece, and then the whole clip, to this loudness (ITU-R BS.1770), as far as the
    #: peaks stay below -1 dBFS. With `null`, the level may reveal the label.
    loudness_lufs: float | None = Field(-30, ge=-60, le=-5)
    #: The text of the question.
    question: str
    #: How many labels are offered. `all` offers them in a fixed order.
    options: int | Literal["all"] = 4
    #: `exact` reduces every class to the size of the smallest, and `loose` to 1.5 times the median
    #: size. `none` keeps everything.
    balance: Balance = "loose"

    @field_validator("options", mode="plain")
    @classmethod
    def _a_count_or_all(cls, options: object) -> object:
        if options != "all" and not (isinstance(options, int) and 2 <= options <= 26):
            raise ValueError(f"give a number from 2 to 26, or 'all', not {options!r}")
        return options

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        clips = self.join(context)
        found = sorted(set(map(self.class_of, clips)), key=natural_order)
        if len(found) == 1:
            reason = f"only '{found[0]}' has enough audio for a clip; a question needs two labels"
            context.give_up(reason)
            return
        label_texts = dict(load_corpus(self.corpus).wordings.get(self.ANNOTATION, {}))
        if found and (absent := [label for label in label_texts if label not in found]):
            context.note(f"no clip has the label {', '.join(absent)}")
        label_texts |= {label: label for label in found if label not in label_texts}
        clips = self.select(list(self._askable(clips, label_texts, context)), context, self.balance)
        choices = self._choices(clips, label_texts, context)
        for clip, item in self._made(clips, context):
            yield item.replace(
                choices=choices[clip.id],
                answer=label_texts[self.class_of(clip)],
                tags=item.tags | {self.ANNOTATION: self.class_of(clip)},
            ).assigned(LabelOptions(options=self.options))

    def design_of(self, item: PlannedItem) -> int:
        return 1 if self.loudness_lufs is None else self.DESIGN

    def _made(
        self, clips: Sequence[JoinedClip], context: PlanContext
    ) -> Iterator[tuple[JoinedClip, PlannedItem]]:
        """A task that was built without levelling stays so, unless the manifest sets a level."""
        was_levelled = any(any(item.audio[0].recipe.find(Gain)) for item in context.pinned)
        if context.pinned and not was_levelled and "loudness_lufs" not in self.model_fields_set:
            # `replace` would turn default lengths into floats, which changes the clips' rule.
            return self.model_copy(update=self.FORMER_DEFAULTS).items(clips, self.question, context)
        return self._levelled(list(self.items(clips, self.question, context)), context)

    def _levelled(
        self, made: Sequence[tuple[JoinedClip, PlannedItem]], context: PlanContext
    ) -> Iterator[tuple[JoinedClip, PlannedItem]]:
        """Bring each whole clip to the loudness, except one that the last build left as joined."""
        new = {
            item.id: item.audio[0]
            for clip, item in made
            if not (clip.previous and clip.previous.audio[0].recipe == item.audio[0].recipe)
        }
        new = dict(zip(new, levelled(list(new.values()), self, context), strict=True))
        for clip, item in made:
            yield clip, item.replace(audio=(new[item.id],)) if item.id in new else item

    def _askable(
        self, clips: Sequence[JoinedClip], labels: Collection[str], context: PlanContext
    ) -> Iterator[JoinedClip]:
        needed = 1 if self.options == "all" else min(self.options, len(labels)) - 1
        for clip in clips:
            if len(set(labels) - _heard_in(clip)) >= needed:
                yield clip
            else:
                clip.leave_out(
                    "its clip contains so many labels that too few wrong options remain", context
                )

    def _choices(
        self, clips: Sequence[JoinedClip], label_texts: Mapping[str, str], context: PlanContext
    ) -> dict[str, tuple[str, ...]]:
        answers = {clip.id: label_texts[self.class_of(clip)] for clip in clips}
        dealer, choices = OptionDealer(answers.values()), {}
        for clip in sorted(
            clips, key=lambda c: (c.previous is None, context.rank("options", c.id))
        ):
            answer, heard = answers[clip.id], _heard_in(clip)
            wrong = [text for label, text in label_texts.items() if label not in heard]
            if self.options == "all":
                choices[clip.id] = tuple(
                    t for t in label_texts.values() if t == answer or t in wrong
                )
            elif clip.previous and self._can_keep_options(clip.previous, answer, wrong):
                choices[clip.id] = clip.previous.choices
                dealer.keep(clip.previous.choices, answer)
            else:
                choices[clip.id] = dealer.deal(answer, wrong, self.options, context.random(clip.id))
        return choices

    def _can_keep_options(self, previous: PlannedItem, answer: str, wrong: Sequence[str]) -> bool:
        same_count = LabelOptions.of(previous).options == self.options
        return (
            same_count and previous.answer == answer and set(previous.choices) <= {answer, *wrong}
        )


def _heard_in(clip: JoinedClip) -> set[str]:
    return {label for piece in clip.pieces for label in piece.recording.labels}


class AcousticScene(LabelTask):
    ANNOTATION = "scene"
    question: str = "In what kind of place was this recorded?"


class Genre(LabelTask):
    ANNOTATION = "genre"
    question: str = "What kind of music is this?"


class SoundEvent(LabelTask):
    ANNOTATION = "event"
    question: str = "Which of these sounds can be heard in the recording?"


class Emotion(LabelTask):
    ANNOTATION = "emotion"
    question: str = "Which emotion does the speaker's voice convey?"


class Authenticity(LabelTask):
    ANNOTATION = "authenticity"
    question: str = "Is this speech real throughout, or is some of it fake?"
    options: int | Literal["all"] = "all"
    balance: Balance = "exact"


class Age(LabelTask):
    ANNOTATION = "age"
    question: str = "To which age group does the speaker belong?"
    options: int | Literal["all"] = "all"


class Gender(LabelTask):
    ANNOTATION = "gender"
    question: str = "What is the speaker's gender?"
    options: int | Literal["all"] = "all"
    balance: Balance = "exact"
