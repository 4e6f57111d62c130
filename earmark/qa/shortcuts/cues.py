"""Cues: what can be known about an item without listening to it.

An *option cue* gives each option some signs, such as "the longest option". An *item cue* gives the
whole item some signs, such as "a length over 3 s". The shortcut finder learns which signs go with
the answer.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from earmark.qa.wording import quoted, words

Signs = list[str]

#: An option's text is a class, such as "Yes" or "jazz", if this many items offer it.
LEAST_OFFERS = 5

_MOST_THRESHOLDS = 11
_MOST_CLIPS = 4
_NUMBER = re.compile(r"(?:(?<!\w)-)?(?:\d+(?::\d\d)+|\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_VALUE_OF_WORD = {word: n for n, word in enumerate(_NUMBER_WORDS)} | {"once": 1, "twice": 2}
_ORDINALS = ("", "second ", "third ", "fourth ", "fifth ")


@dataclass(frozen=True)
class Question:
    """A multiple-choice item as the shortcut finder sees it."""

    text: str
    #: Without the options that only let a model decline.
    options: tuple[str, ...]
    answer: str
    group: str


#: Takes a task's questions. For each, it yields the signs of each option, or nothing.
OptionCue = Callable[[Sequence[Question]], Iterator[list[Signs]]]


def positions(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    lists = Counter(question.options for question in questions)
    for question in questions:
        # If most items have the same list, a position is just a constant answer.
        is_usual = 2 * lists[question.options] > len(questions)
        yield [] if is_usual else [[f"option {n + 1}"] for n in range(len(question.options))]


def texts(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    for question in questions:
        yield [[quoted(option.strip())] for option in question.options]


def lengths(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    for options in _unusual_options(questions):
        yield _ranks([len(each.strip()) for each in options], "shortest option", "longest option")


def numeric_ranks(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    for options in _unusual_options(questions):
        numbers = [number for option in options if (number := _number_in(option)) is not None]
        are_numbers = len(numbers) == len(options)
        yield _ranks(numbers, "smallest number", "largest number") if are_numbers else []


def option_words(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    """The words of options that are not classes. `texts` covers those that are."""
    offers = Counter(option for question in questions for option in question.options)
    for question in questions:
        yield [
            [f"an option with the word {quoted(word)}" for word in sorted(set(words(option)))]
            if offers[option] < LEAST_OFFERS
            else []
            for option in question.options
        ]


def overlaps(questions: Sequence[Question]) -> Iterator[list[Signs]]:
    wordings = Counter((question.text, frozenset(question.options)) for question in questions)
    for question in questions:
        asked = set(words(question.text))
        shared = [len(asked.intersection(words(option))) for option in question.options]
        is_usual = 2 * wordings[question.text, frozenset(question.options)] > len(questions)
        yield [
            [
                f"the option that shares the {extreme} words with the question"
                for extreme, limit in (("most", max(shared)), ("fewest", min(shared)))
                if count == limit and not is_usual
            ]
            for count in shared
        ]


def question_words(questions: Sequence[Question]) -> list[Signs]:
    return [
        [f"the word {quoted(word)} in the question" for word in sorted(set(words(question.text)))]
        for question in questions
    ]


def amounts(values: Sequence[Sequence[float]], noun: str, unit: str) -> list[Signs]:
    """The signs of a measurement, given its value for each clip of each item.

    They say which quantiles a clip's value exceeds, and which of two clips has the greater value.
    """
    known = [value for each in values for value in each[:_MOST_CLIPS]]
    shares = np.linspace(0, 1, _MOST_THRESHOLDS + 2)[:-1]
    thresholds = sorted(set(np.quantile(known, shares, method="lower"))) if known else []
    signs = []
    for each in values:
        clips = list(enumerate(each[:_MOST_CLIPS], 1))
        signs.append(
            [
                f"a {noun} {'over' if value > limit else 'of at most'} {limit:g} {unit}"
                + (f" in clip {number}" if len(clips) > 1 else "")
                for number, value in clips
                for limit in thresholds
            ]
            + [
                f"a {'greater' if one > other else 'smaller'} {noun} in clip {first} than in "
                f"clip {second}"
                for (first, one), (second, other) in combinations(clips, 2)
                if one != other
            ]
        )
    return signs


def _unusual_options(questions: Sequence[Question]) -> Iterator[tuple[str, ...]]:
    """Each question's options, or none if most questions have them, in whatever order."""
    sets: Mapping[frozenset[str], int] = Counter(frozenset(each.options) for each in questions)
    for question in questions:
        yield () if 2 * sets[frozenset(question.options)] > len(questions) else question.options


def _ranks(values: Sequence[float], least: str, greatest: str) -> list[Signs]:
    """Name each value by its rank. Equal values have the same rank."""
    distinct = sorted(set(values))

    def name(rank: int) -> str:
        if rank == len(distinct) - 1:
            return f"the {greatest}"
        return f"the {_ORDINALS[rank] if rank < len(_ORDINALS) else f'{rank + 1}th '}{least}"

    return [[name(distinct.index(value))] for value in values]


def _number_in(option: str) -> float | None:
    """The option's first number, in digits, as a time such as 1:05, or as an English word."""
    if match := _NUMBER.search(option):
        parts = match[0].replace(",", "").split(":")
        return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts[-3:])))
    return next((_VALUE_OF_WORD[word] for word in words(option) if word in _VALUE_OF_WORD), None)
