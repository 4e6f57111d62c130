"""What is wrong with an editing item's rubrics.

These messages, and those of `reference_faults`, are also sent to the model that drafts rubrics.
Rewording one changes that prompt, so cached replies to it are no longer used.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from earmark.benchmark.rubrics.audio_references import reference_faults, references_in
from earmark.benchmark.rubrics.rubric import (
    CATEGORIES,
    CONSISTENCY,
    FOLLOWING,
    NONE_OF_THE_ABOVE,
    RubricQuestion,
)

_QUOTED_OR_BRACKETED = re.compile(r'"[^"]*"|“[^”]*”|<[^<>]*>|\([^()]*\)')
_SECOND_QUESTION = re.compile(
    r"\?.*\w.*\?|\band,? (?:also )?(?:is|are|does|do|has|have|was|were|can|how|what) \w",
    re.IGNORECASE | re.DOTALL,
)
_REFERENCE = re.compile(r"<[^<>]*>")
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
#: Two questions that differ only in these words ask the same thing.
_FILLERS = {
    *("a", "an", "the", "is", "are", "be", "can", "does", "do", "there", "it", "in", "of", "any"),
    *("still", "clearly", "really", "now", "heard", "hear", "audible", "you", "one", "clip"),
}


def rubric_faults(
    rubrics: Sequence[RubricQuestion],
    input_durations_s: Sequence[float | None],
    needs_consistency: bool = True,
) -> Iterator[str]:
    """Every fault of one item's rubrics."""
    numbered = list(enumerate(rubrics, 1))
    for number, rubric in numbered:
        faults = (*reference_faults(rubric, input_durations_s), *_wording_faults(rubric))
        yield from (f"rubric {number}: {fault}" for fault in faults)
    for (first, one), (second, other) in combinations(numbered, 2):
        if _gist(one) == _gist(other):
            yield f"rubric {second} asks the same as rubric {first}; drop one"
    needed = [FOLLOWING, CONSISTENCY] if needs_consistency else [FOLLOWING]
    for category in needed:
        if all(rubric.category != category for rubric in rubrics):
            yield f"no rubric has the category {category}; add one"


def _wording_faults(rubric: RubricQuestion) -> Iterator[str]:
    if rubric.category not in CATEGORIES:
        yield f"its category must be {' or '.join(CATEGORIES)}, not '{rubric.category}'"
    if _SECOND_QUESTION.search(_QUOTED_OR_BRACKETED.sub("_", rubric.question)):
        yield "it asks about more than one property; split it"
    right, *wrong = (" ".join(_words(choice)) or choice.strip() for choice in rubric.choices)
    none = " ".join(_words(NONE_OF_THE_ABOVE))
    if right in wrong:
        yield "its right choice is among the wrong ones"
    elif len(set(wrong)) < len(wrong):
        yield "a wrong choice is listed twice"
    if "" in (right, *wrong):
        yield "a choice is empty"
    if not set(wrong) - {none}:
        yield f"it needs a wrong choice besides '{NONE_OF_THE_ABOVE}'"
    if none in (right, *wrong[:-1]):
        yield f"'{NONE_OF_THE_ABOVE}' must be the last wrong choice, since the others are shuffled"


def _gist(rubric: RubricQuestion) -> object:
    """What the question asks. The same words about another part of the audio are a new question."""
    words = set(_words(_REFERENCE.sub(" ", rubric.question))) - _FILLERS
    return words, set(references_in(rubric))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
