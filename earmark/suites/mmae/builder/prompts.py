"""The prompts that draft an edit's captions and rubrics, and the checks that a reply must pass."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from earmark.benchmark.rubrics.audio_references import input_names, references_in
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.benchmark.rubrics.rubric import (
    CONSISTENCY,
    FOLLOWING,
    NONE_OF_THE_ABOVE,
    RubricQuestion,
)
from earmark.builders.planning.drafting import DraftRequest
from earmark.builders.taxonomy.task import IdeaForm
from earmark.models.prompt import Prompt
from earmark.suites.mmae.builder.sheet import EditRow
from earmark.suites.mmae.details import needs_consistency

_ROLE = (
    "You write rubrics for a benchmark of audio editing. A rubric is a multiple-choice question "
    "for a listener who hears the clips but never sees the instruction. It refers to the edited "
    "clip as <audio output>, to the originals as <audio input1>, <audio input2> and so on, and to "
    "a stretch of one as <audio output[1.5s:3.0s]>. Reply with one JSON object."
)
_PRINCIPLES = (
    "Write the rubrics for the edit below. Under `instruction_following`, ask whether each "
    "requested change was made; the unedited clip must fail these. Under `consistency`, ask "
    "whether the rest was left alone, sound quality included. Miss nothing that matters. Ask about "
    "one audible property at a time, let no answer imply another, and ask for facts, not taste. "
    "Every question mentions <audio output>. Rely on the captions, and invent nothing."
)
_EXAMPLE = {
    "instruction_following": [
        {
            "question": "Does a dog bark in <audio output>?",
            "right_choice": "No dog barks",
            "wrong_choices": ["A dog barks"],
        }
    ],
    "consistency": [
        {
            "question": "Is the rain of <audio input1> the same in <audio output>?",
            "right_choice": "The rain is the same",
            "wrong_choices": ["The rain has changed"],
        }
    ],
}

_Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
_Choice = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=240)]


class _EditDraft(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class _Question(_EditDraft):
    question: _Sentence
    right_choice: _Choice
    wrong_choices: Annotated[list[_Choice], Field(min_length=1, max_length=5)]

    def rubric(self, category: str) -> RubricQuestion:
        """Make a rubric whose last choice is "None of the above", even if the model omitted it."""
        none = NONE_OF_THE_ABOVE.casefold()
        wrong = [choice for choice in self.wrong_choices if choice.casefold().strip(".") != none]
        return RubricQuestion(
            category=category,
            question=self.question,
            right_choice=self.right_choice,
            wrong_choices=(*wrong, NONE_OF_THE_ABOVE),
        )


class EditRubricsDraft(_EditDraft):
    instruction_following: list[_Question]
    consistency: list[_Question]

    def rubrics(self) -> tuple[RubricQuestion, ...]:
        return (
            *(each.rubric(FOLLOWING) for each in self.instruction_following),
            *(each.rubric(CONSISTENCY) for each in self.consistency),
        )


class Rewording(_EditDraft):
    rubrics: list[_Question]

    def of(self, originals: Sequence[RubricQuestion]) -> tuple[RubricQuestion, ...]:
        pairs = zip(self.rubrics, originals, strict=True)
        return tuple(new.rubric(old.category) for new, old in pairs)


class _EditIdea(_EditDraft):
    # A schema's title is sent to the model, so changing it would discard cached replies.
    model_config = ConfigDict(title="_Idea")

    instruction: _Sentence
    listen_for: _Sentence


IDEAS = IdeaForm(
    request=(
        "Propose one request for a benchmark of audio editing, as somebody would really put it to "
        "an editor. A person will look for an online video that suits it and cut a short clip. "
        "Whether the edit was made must be plain to a listener. Reply with one JSON object, with "
        "the `instruction` and, as `listen_for`, what the recording must contain."
    ),
    kind=_EditIdea,
    columns=(
        *("id", "url", "timestamp", "instruction", "listen_for"),
        *("modality", "complexity", "granularity", "operation", "keywords"),
    ),
)


def rubrics(
    row: EditRow, captions: Sequence[str], durations_s: Sequence[float], most: int
) -> DraftRequest[EditRubricsDraft]:
    names = input_names(len(durations_s))
    facts = [
        *(
            f"<audio {name}> lasts {duration_s:.1f} s. Caption: {text}"
            for name, duration_s, text in zip(names, durations_s, captions, strict=True)
        ),
        *(f"Instruction {number}: {text}" for number, text in enumerate(row.instructions, 1)),
        *(f"{facet.capitalize()}: {term}" for facet, term in row.labels.items()),
    ]
    example = f"For 'Remove the dog' on a clip of a dog in the rain: {json.dumps(_EXAMPLE)}"
    prompt = Prompt(("\n".join([_PRINCIPLES, example, "", *facts]),), system=_ROLE)
    inputs = [list(captions), list(durations_s), row.instructions, row.labels]
    return DraftRequest(
        _rubrics(most),
        prompt,
        inputs,
        lambda new: rubric_faults(new.rubrics(), durations_s, needs_consistency(row.operations)),
    )


def rewording(originals: Sequence[RubricQuestion]) -> DraftRequest[Rewording]:
    shown = [each.model_dump(mode="json", exclude={"category", "check"}) for each in originals]
    request = (
        "Several people wrote these rubrics. Give them one style: plain English, a single direct "
        "question, choices that are alike in form and length. Keep their order, their meaning, the "
        "number of choices, all quoted words, and every audio reference exactly as it is.\n"
        + json.dumps({"rubrics": shown}, ensure_ascii=False)
    )
    unknown_lengths = [None] * 9

    def faults_of(draft: Rewording) -> Iterator[str]:
        reworded = draft.of(originals)
        for number, (old, new) in enumerate(zip(originals, reworded, strict=True), 1):
            if set(references_in(old)) != set(references_in(new)):
                yield f"rubric {number}: its audio references have changed"
            if len({*old.choices, NONE_OF_THE_ABOVE}) != len(new.choices):
                yield f"rubric {number}: its number of choices has changed"
            if new.right_choice in old.wrong_choices or old.right_choice in new.wrong_choices:
                yield f"rubric {number}: its right choice has changed"
        inherited = set(rubric_faults(originals, unknown_lengths))
        yield from (f for f in rubric_faults(reworded, unknown_lengths) if f not in inherited)

    prompt = Prompt((request,), system=_ROLE)
    return DraftRequest(_rewording(len(originals)), prompt, shown, faults_of)


@cache
def _rubrics(most: int) -> type[EditRubricsDraft]:
    return create_model(
        "Rubrics",
        __base__=EditRubricsDraft,
        instruction_following=(list[_Question], Field(min_length=1, max_length=most)),
        consistency=(list[_Question], Field(max_length=most)),
    )


@cache
def _rewording(count: int) -> type[Rewording]:
    sized: Any = Annotated[list[_Question], Field(min_length=count, max_length=count)]
    return create_model("Rewording", __base__=Rewording, rubrics=(sized, ...))
