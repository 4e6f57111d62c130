"""The four forms of MMAE's rubrics: presence, comparison, sameness and description.

Every form is asked with each of its answers, so that no option is right by its text alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import (
    CONSISTENCY,
    FOLLOWING,
    NONE_OF_THE_ABOVE,
    RubricQuestion,
    SignalCheck,
)
from earmark.suites.mmae.builder.phrasing import Phrasing, capitalised

WHOLE_INPUT, WHOLE_OUTPUT = AudioReference("input1"), AudioReference(OUTPUT)
#: So many wordings are drawn, to find one that the item does not have yet.
_DRAWS = 20


@dataclass
class RubricWriter:
    """Collects one item's rubrics."""

    phrasing: Phrasing
    _written: list[RubricQuestion] = field(default_factory=list)

    @property
    def rubrics(self) -> list[RubricQuestion]:
        return sorted(self._written, key=lambda rubric: rubric.category != FOLLOWING)

    def presence(
        self, category: str, sound: str, output: AudioReference, is_heard: bool, check: SignalCheck
    ) -> None:
        self.yes_or_no(category, "is_heard", is_heard, check, sound=sound, output=output)

    def comparison(
        self,
        quality: str,
        direction: int,
        check: SignalCheck,
        clips: tuple[AudioReference, AudioReference] = (WHOLE_INPUT, WHOLE_OUTPUT),
        **fields: object,
    ) -> None:
        """`direction` is 1 if the output has more of the quality, -1 if less, and 0 if as much."""
        say, (before, after) = self.phrasing.say, clips
        if quality == "fade":
            options = [say("fades_out"), say("does_not_fade"), say("fades_in")]
        else:
            options = [say("in_clip", clip=before), say("about_equal"), say("in_clip", clip=after)]
        right = options.pop(direction + 1)
        self.description(
            FOLLOWING if direction else CONSISTENCY,
            f"compare_{quality}",
            [right, *options],
            check.replace(may_hold_for_noise=bool(direction)),
            input=before,
            output=after,
            **fields,
        )

    def sameness(
        self,
        sound: str,
        clips: tuple[AudioReference, AudioReference],
        is_same: bool,
        check: SignalCheck,
    ) -> None:
        category, (before, after) = CONSISTENCY if is_same else FOLLOWING, clips
        self.yes_or_no(category, "is_same", is_same, check, sound=sound, input=before, output=after)

    def quality(self) -> None:
        """Nearly every real item asks whether the sound has become worse."""
        fields = {"input": WHOLE_INPUT, "output": WHOLE_OUTPUT}
        is_yes = self.phrasing.generator.random() < 0.5
        question = self.phrasing.sentence("is_as_clean" if is_yes else "is_noisier", **fields)
        self._add(CONSISTENCY, question, self._yes_and_no(is_yes), SignalCheck())

    def yes_or_no(
        self, category: str, phrase: str, is_yes: bool, check: SignalCheck, /, **fields: object
    ) -> None:
        check = check if is_yes else check.replace(may_hold_for_noise=True)
        self.description(category, phrase, self._yes_and_no(is_yes), check, **fields)

    def description(
        self,
        category: str,
        phrase: str,
        options: Sequence[str],
        check: SignalCheck,
        /,
        **fields: object,
    ) -> None:
        """The first option is the right one."""
        asked = {rubric.question for rubric in self._written}
        questions = [self.phrasing.sentence(phrase, **fields) for _ in range(_DRAWS)]
        self._add(category, min(questions, key=asked.__contains__), options, check)

    def _yes_and_no(self, is_yes: bool) -> list[str]:
        return [self.phrasing.say(each) for each in (("yes", "no") if is_yes else ("no", "yes"))]

    def _add(
        self, category: str, question: str, options: Sequence[str], check: SignalCheck
    ) -> None:
        right, *wrong = map(capitalised, options)
        self._written.append(
            RubricQuestion(
                category=category,
                question=question,
                right_choice=right,
                wrong_choices=(*wrong, NONE_OF_THE_ABOVE),
                check=check,
            )
        )
