"""The prompts that draft a question's fields, and the checks that a reply must pass."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model

from earmark.builders.planning.drafting import DraftRequest
from earmark.builders.taxonomy.facets import Term
from earmark.builders.taxonomy.task import IdeaForm
from earmark.models.prompt import Prompt
from earmark.suites.mmar.builder.sheet import QuestionRow
from earmark.tables.rows import column_key

_RUBRICS = 5
_ROLE = (
    "You help to write a benchmark of reasoning about audio. You cannot hear the clip, so rely on "
    "the notes of the person who did, and invent nothing about it. Write in the language of the "
    "question. Reply with one JSON object."
)
# All prompts show the same example. Without one, a small model tends to repeat itself.
_EXAMPLE = "For the question 'Where is the speaker?' with the answer 'In a cave', one might write:"
_EXAMPLE_REASONING = {
    "thinking": "Each word echoes for seconds, so the space is large and hard. Water drips "
    "throughout, which rules out a building. So the speaker is in a cave.",
    "cue": ["long echo", "dripping water"],
}
_EXAMPLE_DISTRACTORS = ["In a church", "In a tunnel", "In a garage"]
_EXAMPLE_RUBRICS = [
    {"name": name, "scoring_point": f"Award 1 point for {deed}.", "note": f"Tests {ability}."}
    for name, deed, ability in (
        ("Echo", "noticing the long echo", "hearing acoustics"),
        ("Drips", "noticing the dripping water", "hearing the background"),
        ("Size", "inferring a large, hard space", "physical reasoning"),
        ("Exclusion", "ruling out a building", "weighing cues together"),
        ("Conclusion", "concluding that it is a cave", "reaching the answer"),
    )
]

_Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
_Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]
_Paragraph = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1500)]


class _QuestionDraft(BaseModel):
    # Strict servers need the schema to forbid extra fields, but we accept a reply that has some.
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class ReasoningDraft(_QuestionDraft):
    # A schema's title is sent to the model, so changing it would discard cached replies.
    model_config = ConfigDict(title="Reasoning")

    thinking: _Paragraph
    cue: Annotated[list[_Phrase], Field(min_length=1, max_length=6)]


class Distractors(_QuestionDraft):
    distractors: list[_Phrase]


class Guess(_QuestionDraft):
    choice: str

    @property
    def place(self) -> int:
        return ascii_uppercase.index(self.choice)


class SubCategory(_QuestionDraft):
    sub_category: str


class _Point(_QuestionDraft):
    name: _Phrase
    scoring_point: _Sentence
    note: _Sentence


class ReasoningRubricsDraft(_QuestionDraft):
    model_config = ConfigDict(title="Rubrics")

    rubrics: Annotated[list[_Point], Field(min_length=_RUBRICS, max_length=_RUBRICS)]


class _QuestionIdea(_QuestionDraft):
    model_config = ConfigDict(title="_Idea")

    question: _Sentence
    listen_for: _Sentence


IDEAS = IdeaForm(
    request=(
        "Propose one question for a benchmark of reasoning about audio. A person will look for an "
        "online video that suits it and cut a clip of at most 30 seconds. Answering must take "
        "several steps of reasoning from what is heard: the question's wording or a transcript "
        "alone must not be enough. Reply with one JSON object, with the `question` and, as "
        "`listen_for`, the kind of recording to look for and the audible cues that it must have."
    ),
    kind=_QuestionIdea,
    columns=(
        *("id", "url", "timestamp", "question", "answer", "rationale", "listen_for"),
        *("modality", "category", "sub-category", "language"),
    ),
)


def reasoning(row: QuestionRow) -> DraftRequest[ReasoningDraft]:
    request = (
        "Write `thinking`: a short paragraph that leads step by step from what is heard to the "
        "answer. Then write `cue`: the audible things that it rests on, a few words each."
    )
    facts = _facts(row) | {"Notes": row.rationale}
    return DraftRequest(ReasoningDraft, _prompt(facts, request, _EXAMPLE_REASONING), facts)


def is_yes_or_no(row: QuestionRow) -> bool:
    return row.answer.casefold().rstrip(".") in ("yes", "no")


def distractors(
    row: QuestionRow, count: int, heard: Mapping[str, str], failed: Sequence[Sequence[str]] = ()
) -> DraftRequest[Distractors]:
    """`heard` has the clip's caption and transcript. `failed` are options that were too easy."""
    count = 1 if is_yes_or_no(row) else count
    request = (
        f"Write `distractors`: exactly {count} wrong options. Each must tempt someone who has not "
        "listened closely, yet be clearly wrong, and differ in meaning from the others. Match the "
        "answer's length, form and detail, so that its wording does not give it away. No option "
        "may refer to another."
    )
    if heard:
        request += (
            " Take them from other things that are in the clip, as its caption and transcript "
            "tell. Machines wrote those, so where they disagree with the answer, trust the answer."
        )
    if failed:
        request += (
            " Somebody who did not hear the clip found the answer among these options, so write "
            f"others that are as likely as the answer: {json.dumps(failed, ensure_ascii=False)}"
        )

    def faults_of(draft: Distractors) -> Iterator[str]:
        seen = [_words(row.answer)]
        for option in draft.distractors:
            # The official scorer sees only an option's set of words.
            if _words(option) in seen:
                yield f"'{option}' has the same words as the answer or another option"
            seen.append(_words(option))

    example = {"distractors": _EXAMPLE_DISTRACTORS[:count]}
    inputs = [row.question, row.answer, count, *heard.values()]
    prompt = _prompt({**_facts(row), **heard}, request, example)
    return DraftRequest(_distractors(count), prompt, inputs, faults_of)


def guess(question: str, options: Sequence[str]) -> DraftRequest[Guess]:
    text = (
        "This question is about an audio clip that you cannot hear. Choose the option that is most "
        "likely right. Reply with one JSON object whose `choice` is its letter."
    )
    lettered = (f"{ascii_uppercase[place]}. {option}" for place, option in enumerate(options))
    prompt = Prompt(("\n".join([text, "", question, *lettered]),))
    return DraftRequest(_guess(len(options)), prompt, [question, options])


def sub_category(row: QuestionRow, terms: Mapping[str, Term]) -> DraftRequest[SubCategory]:
    listed = "\n".join(f"- {name}: {term.about}" for name, term in terms.items())
    request = f"Give as `sub_category` the skill that this question tests most:\n{listed}"
    prompt = _prompt(_facts(row), request)
    return DraftRequest(_sub_category(tuple(terms)), prompt, [row.question, row.answer])


def rubrics(row: QuestionRow) -> DraftRequest[ReasoningRubricsDraft]:
    request = (
        f"Write `rubrics`: {_RUBRICS} criteria for grading someone's reasoning, in order from "
        "noticing the cues to reaching the answer. Each has a short `name` of its own, a "
        "`scoring_point` that says what earns its one point, and a `note` on the ability that it "
        "tests. Each must be decidable from the written reasoning alone."
    )

    def faults_of(draft: ReasoningRubricsDraft) -> Iterator[str]:
        if len({column_key(point.name) for point in draft.rubrics}) < _RUBRICS:
            yield "two rubrics have the same name"

    facts = _facts(row) | {"Cues": "; ".join(row.cue or ())}
    return DraftRequest(
        ReasoningRubricsDraft,
        _prompt(facts, request, {"rubrics": _EXAMPLE_RUBRICS}),
        facts,
        faults_of,
    )


@cache
def _distractors(count: int) -> type[Distractors]:
    sized = Annotated[list[_Phrase], Field(min_length=count, max_length=count)]
    return create_model("Distractors", __base__=Distractors, distractors=(sized, ...))


@cache
def _guess(options: int) -> type[Guess]:
    letter: Any = Literal[tuple(ascii_uppercase[:options])]
    return create_model("Guess", __base__=Guess, choice=(letter, ...))


@cache
def _sub_category(names: tuple[str, ...]) -> type[SubCategory]:
    one_of: Any = Literal[names]
    return create_model("SubCategory", __base__=SubCategory, sub_category=(one_of, ...))


def _facts(row: QuestionRow) -> dict[str, str | None]:
    return {"Question": row.question, "Answer": row.answer, "Reasoning": row.thinking}


def _prompt(facts: Mapping[str, str | None], request: str, example: object = None) -> Prompt:
    lines = [f"{heading}: {text}" for heading, text in facts.items() if text]
    shown = [_EXAMPLE, json.dumps(example)] if example else []
    return Prompt(
        ("\n".join([request, *shown, "", "Now for this question.", *lines]),), system=_ROLE
    )


def _words(option: str) -> object:
    spaced = "".join(character if character.isalnum() else " " for character in option.lower())
    return set(spaced.split()) or option
