"""Rubrics that follow from the difference between a scene and its edit.

Each Instruction Following rubric states a difference, so the untouched input fails it. Each
Consistency rubric holds for the input and the target alike. Noise fails them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.audio.recipe import Recipe
from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import (
    CONSISTENCY,
    FOLLOWING,
    NONE_OF_THE_ABOVE,
    RubricQuestion,
    SignalCheck,
)
from earmark.suites.mmae.builder.scenes import Element, Scene
from earmark.suites.mmae.measuring.signal_checks import GONE_DB

#: A level within this range of the original counts as the same, not as louder or softer.
SAME_DB = 4.0
_NOT_HEARD = "It cannot be heard in <audio output>"


class DerivedRubrics:
    def __init__(self, before: Scene, after: Scene) -> None:
        self._before = {element.element_id: element for element in before.elements}
        self._after = {element.element_id: element for element in after.elements}
        plain = map(
            _unaltered,
            (element for element in after.elements if element.element_id not in self._before),
        )
        self._events_after = after.events
        left_in = (self._if_left_in(p) for p in before.elements if p.element_id not in self._after)
        forms = {
            _form(element): element
            for element in (*before.elements, *plain, *left_in, *after.elements)
        }
        self._names = {form: f"stem{number}" for number, form in enumerate(forms, 1)}
        #: Every version of every sound, by its name in the item's references.
        self.stems = {self._names[form]: element for form, element in forms.items()}
        self._untouched = [element for element in before.elements if element in after.elements]

    def rubrics(self) -> Iterator[RubricQuestion]:
        for element_id, old in self._before.items():
            if element_id not in self._after:
                yield self._gone(old)
        for element_id, new in self._after.items():
            if element_id not in self._before:
                yield self._added(new)
            yield from self._changes(new, self._before.get(element_id) or _unaltered(new))
        for element_id, old in self._before.items():
            if element_id in self._after:
                yield self._kept(old, self._after[element_id])
        yield quality_rubric()

    def _if_left_in(self, removed: Element) -> Element:
        """How the sound is heard if an editor forgets to remove it, but changes pitch or speed."""
        changes = {(event.semitones, event.tempo) for event in self._events_after}
        if removed.is_background or len(changes) != 1 or len(self._events_after) < 2:
            return removed
        [(semitones, tempo)] = changes
        start_s = round(removed.start_s / tempo, 3)
        return replace(removed, semitones=semitones, tempo=tempo, start_s=start_s)

    def _gone(self, old: Element) -> RubricQuestion:
        left_in = self._if_left_in(old)
        return rubric(
            FOLLOWING,
            f"In {old.origin} there is {old.name}. What has become of it in "
            f"{left_in.heard_in(OUTPUT)}?",
            ["It is gone, and not merely drowned in noise", "It can still be heard"],
            self._check([old, left_in], highest_db=GONE_DB),
        )

    def _added(self, new: Element) -> RubricQuestion:
        like = f", as in {new.origin}," if new.origin else ""
        return rubric(
            FOLLOWING,
            f"Can {new.name}{like} be heard in {new.heard_in(OUTPUT)}?",
            ["Yes, it is there", "No, it is not there"],
            self._check([new, _unaltered(new)], lowest_db=GONE_DB),
        )

    def _changes(self, new: Element, old: Element) -> Iterator[RubricQuestion]:
        def comparing(quality: str, choices: Sequence[str], check: SignalCheck) -> RubricQuestion:
            question = (
                f"How does the {quality} of {new.name} in {new.heard_in(OUTPUT)} compare with "
                f"its {quality} in {new.origin}?"
            )
            answers = [f"It is {choice} in <audio output>" for choice in choices]
            return rubric(
                FOLLOWING, question, [*answers, "It is about the same", _NOT_HEARD], check
            )

        forms = [new, old]
        if new.gain_db > 0:
            yield comparing("level", ["louder", "softer"], self._check(forms, SAME_DB))
        elif new.gain_db < 0:
            yield comparing("level", ["softer", "louder"], self._check(forms, GONE_DB, -SAME_DB))
        reshaped = self._check([new], GONE_DB, instead_of=[old])
        if new.semitones:
            directions = _first(new.semitones > 0, "higher", "lower")
            steps = [f"about {abs(new.semitones):g} semitones {each}" for each in directions]
            yield comparing("pitch", steps, reshaped)
        if new.tempo != 1:
            tempos = (new.tempo, 1 / new.tempo)
            speeds = [f"about {each:g} times as fast, at the same pitch," for each in tempos]
            yield comparing("speed", speeds, reshaped)

    def _kept(self, old: Element, new: Element) -> RubricQuestion:
        if old == new:
            question = f"Is {old.name} of {old.origin} the same in {new.heard_in(OUTPUT)}?"
            choices = ["Yes, it is unchanged", "No, it has clearly changed", _NOT_HEARD]
            return rubric(CONSISTENCY, question, choices, self._check([old], -SAME_DB, SAME_DB))
        # A change of speed moves the sound, so then the question gives no time.
        place = new.heard_in(OUTPUT) if new.tempo == 1 else AudioReference(OUTPUT)
        return rubric(
            CONSISTENCY,
            f"Can {old.name} of {old.origin} still be recognised in {place}?",
            ["Yes, it can be recognised", "No, it is gone or has become something else"],
            self._check([old, new], GONE_DB),
        )

    def _check(
        self,
        forms: Sequence[Element],
        lowest_db: float | None = None,
        highest_db: float | None = None,
        instead_of: Sequence[Element] = (),
    ) -> SignalCheck:
        def names(elements: Sequence[Element]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(self._names[_form(element)] for element in elements))

        return SignalCheck(
            stems=names(forms),
            lowest_db=lowest_db,
            highest_db=highest_db,
            instead_of=names(instead_of),
            beside=names(self._untouched),
        )


def _unaltered(element: Element) -> Element:
    """A sound as it was when an earlier turn added it."""
    return replace(element, gain_db=0, semitones=0)


def _form(element: Element) -> tuple[Recipe, float]:
    return element.stem, element.start_s


def _first(is_in_order: bool, one: str, other: str) -> list[str]:
    return [one, other] if is_in_order else [other, one]


def quality_rubric() -> RubricQuestion:
    return rubric(
        CONSISTENCY,
        "Compared with <audio input1>, does <audio output> have added noise or distortion?",
        ["No, <audio output> is as clean", "Yes, <audio output> is noisier or distorted"],
        SignalCheck(),
    )


def rubric(
    category: str, question: str, choices: Sequence[str], check: SignalCheck
) -> RubricQuestion:
    """The first choice is the right one."""
    return RubricQuestion(
        category=category,
        question=question,
        right_choice=choices[0],
        wrong_choices=(*choices[1:], NONE_OF_THE_ABOVE),
        check=check,
    )
