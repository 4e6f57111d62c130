"""Guessing the right option of an edit's rubrics from their text, as a judge could."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.rubric import NONE_OF_THE_ABOVE
from earmark.core.digests import seeded_rank
from earmark.qa.shortcuts import cues
from earmark.qa.shortcuts.cues import Question
from earmark.qa.shortcuts.finder import Attempt, ItemAttempt, OptionAttempt

#: More rubrics than this are sampled.
_MOST_RUBRICS = 4000
_SLICE = re.compile(r"\[[^\[\]]*\](?=\s*>)")
_OPTION_CUES = {
    "an option's text": cues.texts,
    "an option's length": cues.lengths,
    "an option's words": cues.option_words,
    "an option's overlap with the question": cues.overlaps,
}


class Guessing(NamedTuple):
    cue: str
    attempt: Attempt
    #: Both are shares of all the rubrics. Where the cue says nothing, the guess is random.
    score: float
    chance: float


def rubric_questions(items: Sequence[Item]) -> list[Question]:
    """The rubrics without the times in their references, and without "None of the above"."""
    questions = []
    for item in sorted(items, key=lambda item: seeded_rank(0, item.id)):
        for id_, rubric in judged_rubrics(item).items():
            wrong = (each for each in rubric.wrong_choices if each != NONE_OF_THE_ABOVE)
            written = list(dict.fromkeys([rubric.right_choice, *wrong]))
            masked = [_SLICE.sub("", option) for option in written]
            options = masked if len(set(masked)) == len(masked) else written
            # The right option is stored first, but a judge gets them shuffled.
            shuffled = sorted(options, key=lambda option: seeded_rank(0, item.id, id_, option))
            if len(options) > 1:
                text = _SLICE.sub("", rubric.question)
                questions.append(Question(text, tuple(shuffled), options[0], item.group))
    return questions[:_MOST_RUBRICS]


def guessings(questions: Sequence[Question]) -> list[Guessing]:
    """How well each cue answers the rubrics of groups that it has not seen. The best is first."""
    found = []
    for cue, attempt in _attempts(questions):
        if attempt.is_possible:
            _, (score,) = attempt.results(0, np.random.default_rng(0))
            share = len(attempt.questions) / len(questions)
            gain = share * (float(score) - _chance(attempt.questions))
            found.append(Guessing(cue, attempt, _chance(questions) + gain, _chance(questions)))
    return sorted(found, key=lambda each: -each.score)


def _attempts(questions: Sequence[Question]) -> Iterator[tuple[str, Attempt]]:
    for cue, signs_of in _OPTION_CUES.items():
        yield cue, OptionAttempt(questions, signs_of(questions))
    signs = cues.question_words(questions)
    yield "the question's wording", ItemAttempt(questions, signs, are_distinct=True)


def _chance(questions: Sequence[Question]) -> float:
    return fmean(1 / len(question.options) for question in questions)
