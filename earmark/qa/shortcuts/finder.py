"""Trying to answer a task from one cue, and testing whether the result is more than luck.

A ridge regression learns the answer from the cue's signs, cross-validated by group. The same is
done for many shuffles of the answers. Each shuffle is one more output of the same regression, so
a whole batch of them needs only one fit for each fold.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.qa.shortcuts.cues import LEAST_OFFERS, Question, Signs
from earmark.qa.wording import quoted

Array = NDArray[Any]

#: With fewer questions, a cue could hardly be significant. It would only make the correction for
#: the number of tests stricter.
LEAST_QUESTIONS = 10

_FOLDS = 5
_RIDGE_PENALTY = 2
_LEAST_USES_OF_A_SIGN = 4
_MOST_SIGNS = 200
_MOST_CLASSES = 30
_ENOUGH_INDEPENDENT_QUESTIONS = 20
_FIRST_BATCH = 40
_MOST_VALUES_IN_A_BATCH = 2_000_000
_MOST_SHUFFLES = 100_000
#: The cue is significant if fewer shuffles than this do as well as the real answers.
_SHUFFLES_THAT_REFUTE = 3
#: The test compares squared errors, which vary less than scores. But a finding reports the score,
#: so that must also beat this share of the shuffles.
_SHARE_OF_SCORES_TO_BEAT = 0.99


@dataclass(frozen=True)
class Shortcut:
    questions: int
    #: The share of the questions that the cue answers correctly, in groups that it has not seen.
    score: float
    #: The score when the cue says nothing about the answer.
    chance: float
    #: The p-value is at most this. It is not yet corrected for the number of tests.
    p_value: float
    #: A sentence about the sign that reveals the most.
    example: str


class Attempt(ABC):
    """One cue, tried on one task."""

    questions: Sequence[Question]
    #: The names of the signs, which are the columns of `features`.
    signs: Sequence[str]
    features: Array
    #: The number of the group of each row of `features`.
    groups: Array

    @property
    def is_possible(self) -> bool:
        return len(self.questions) >= LEAST_QUESTIONS and bool(self.signs)

    @abstractmethod
    def results(self, shuffles: int, random: np.random.Generator) -> tuple[Array, Array]:
        """The squared error and the score for each shuffle, or for the real answers if 0."""

    @abstractmethod
    def example(self) -> str: ...

    @abstractmethod
    def chance(self, shuffled_score: float) -> float: ...

    def shortcut(self, alpha: float) -> Shortcut | None:
        """The permutation test. It stops as soon as a p-value of `alpha` is out of reach."""
        random = np.random.default_rng(0)
        (error,), (score,) = self.results(0, random)
        wanted = min(math.ceil(_SHUFFLES_THAT_REFUTE / alpha) - 1, _MOST_SHUFFLES)
        largest_batch = max(_FIRST_BATCH, _MOST_VALUES_IN_A_BATCH // self._values_per_shuffle)
        scores: list[float] = []
        as_good = 0
        while len(scores) < wanted:
            batch = min(max(_FIRST_BATCH, 3 * len(scores)), largest_batch, wanted - len(scores))
            errors, new_scores = self.results(batch, random)
            scores += new_scores.tolist()
            as_good += int(np.count_nonzero(errors <= error * (1 + 1e-5)))
            if as_good >= _SHUFFLES_THAT_REFUTE:
                return None
        if score <= np.quantile(scores, _SHARE_OF_SCORES_TO_BEAT):
            return None
        p_value = (as_good + 1) / (wanted + 1)
        chance = self.chance(float(np.mean(scores)))
        return Shortcut(len(self.questions), float(score), chance, p_value, self.example())

    @property
    def _values_per_shuffle(self) -> int:
        return len(self.features)

    def _predicted(self, targets: Array) -> Array:
        """Predict each row of `targets` from the rows of other groups."""
        from sklearn.linear_model import Ridge
        from sklearn.model_selection import GroupKFold

        outputs = targets.reshape(len(targets), -1).astype(np.float32)
        predicted = np.empty_like(outputs)
        folds = GroupKFold(min(_FOLDS, self.groups.max() + 1))
        for seen, unseen in folds.split(outputs, groups=self.groups):
            model = Ridge(_RIDGE_PENALTY).fit(self.features[seen], outputs[seen])
            predicted[unseen] = model.predict(self.features[unseen]).reshape(len(unseen), -1)
        return predicted.reshape(targets.shape)


class OptionAttempt(Attempt):
    """Scores each option by its signs. A shuffle makes a random option the answer."""

    def __init__(self, questions: Sequence[Question], signs: Iterable[list[Signs]]) -> None:
        telling = [_without_shared(each) for each in signs]
        self.signs = _common_signs(option for each in telling for option in each)
        common = set(self.signs)
        used = [
            (question, each)
            for question, each in zip(questions, telling, strict=True)
            if any(common.intersection(option) for option in each)
        ]
        self.questions = [question for question, _ in used]
        self.features = _one_hot([option for _, each in used for option in each], self.signs)
        rows = [(question, option) for question in self.questions for option in question.options]
        sizes = np.array([len(question.options) for question in self.questions], dtype=int)
        self._question_of = np.repeat(np.arange(len(sizes)), sizes)
        self._starts = np.cumsum(sizes) - sizes
        self._chances = 1 / sizes[self._question_of]
        self._is_answer = np.array([option == question.answer for question, option in rows])
        self.groups = _group_numbers(self.questions)[self._question_of]
        # Items with the same group and answer are shuffled alike, as they are not independent.
        self._lots = _numbered(
            (group, question.answer, option)
            for group, (question, option) in zip(self.groups.tolist(), rows, strict=True)
        )

    def results(self, shuffles: int, random: np.random.Generator) -> tuple[Array, Array]:
        if shuffles:
            answers = self._choices(random.random((self._lots.max() + 1, shuffles))[self._lots])
        else:
            answers = self._is_answer[:, np.newaxis]
        targets = answers - self._chances[:, np.newaxis]
        predicted = self._predicted(targets)
        hits = (self._choices(predicted.round(5)) * answers).sum(axis=0)
        return np.square(predicted - targets).sum(axis=0), hits / len(self.questions)

    def chance(self, shuffled_score: float) -> float:
        return float(self._chances[self._starts].mean())

    def example(self) -> str:
        uses, hits = self.features.sum(axis=0), self._is_answer @ self.features
        excess = (hits - self._chances @ self.features) / np.sqrt(uses)
        best = int(excess.argmax() if 2 * excess.max() > -excess.min() else excess.argmin())
        return f"{self.signs[best]} is right {hits[best]:,.0f} times out of {uses[best]:,.0f}"

    def _choices(self, values: Array) -> Array:
        """1 for each question's best option. Options that are equally good share it."""
        is_best = values == np.maximum.reduceat(values, self._starts)[self._question_of]
        ties = np.add.reduceat(is_best, self._starts, dtype=np.float32)
        shares: Array = is_best / ties[self._question_of]
        return shares


class ItemAttempt(Attempt):
    """Predicts the class of the answer from the item's signs.

    A shuffle gives each item's signs the options and the answer of another item. So a task whose
    answers are merely unbalanced gives no finding here.
    """

    def __init__(
        self, questions: Sequence[Question], signs: Sequence[Signs], are_distinct: bool = False
    ) -> None:
        """`are_distinct` says that a group's questions ask different things, as rubrics do."""
        groups = _group_numbers(questions)
        # A group's items resemble each other, so we take one for each group and answer. If that
        # leaves too few, we take all, and shuffle only within each group.
        firsts = {(groups[n], each.answer): n for n, each in reversed(list(enumerate(questions)))}
        are_enough = len(firsts) >= min(_ENOUGH_INDEPENDENT_QUESTIONS, len(questions))
        is_thinned = are_enough and not are_distinct
        numbers = sorted(firsts.values()) if is_thinned else list(range(len(questions)))
        self.questions = [questions[number] for number in numbers]
        self.groups = _group_numbers(self.questions)
        self._blocks = np.zeros_like(self.groups) if are_enough else self.groups
        used = [signs[number] for number in numbers]
        everywhere = set.intersection(*map(set, used)) if used else set()
        self.signs = _common_signs([s for s in each if s not in everywhere] for each in used)
        self.features = _one_hot(used, self.signs)
        offered = _classes(self.questions)
        answers = [
            [names[question.options.index(question.answer)]]
            for question, names in zip(self.questions, offered, strict=True)
        ]
        self._names = sorted({name for each in offered for name in each})
        self._offered = _one_hot(offered, self._names).astype(bool)
        self._answers = _one_hot(answers, self._names)

    def results(self, shuffles: int, random: np.random.Generator) -> tuple[Array, Array]:
        order = np.arange(len(self.questions))[:, np.newaxis].repeat(max(shuffles, 1), axis=1)
        if shuffles:
            lots = self._blocks[:, np.newaxis] + random.random(order.shape)
            order[np.argsort(self._blocks, kind="stable")] = np.argsort(lots, axis=0)
        answers, offered = self._answers[order], self._offered[order]
        # An answer counts by how much it exceeds its chance among the item's own options.
        targets = answers - offered / offered.sum(axis=2, keepdims=True, dtype=np.float32)
        predicted = self._predicted(targets)
        chosen = np.where(offered, predicted, -np.inf).argmax(axis=2)
        scores = (chosen == answers.argmax(axis=2)).mean(axis=0)
        return np.square((predicted - targets) * offered).sum(axis=(0, 2)), scores

    def chance(self, shuffled_score: float) -> float:
        return shuffled_score

    def example(self) -> str:
        uses, hits = self.features.sum(axis=0), self.features.T @ self._answers
        expected = np.outer(uses, self._answers.mean(axis=0))
        excess = (hits - expected) / np.sqrt(expected + 1)
        sign, answer = np.unravel_index(excess.argmax(), excess.shape)
        return (
            f"{hits[sign, answer]:,.0f} of the {uses[sign]:,.0f} items with {self.signs[sign]} "
            f"have {self._names[answer]} as their answer"
        )

    @property
    def _values_per_shuffle(self) -> int:
        return int(self._answers.size)


def _classes(questions: Sequence[Question]) -> list[list[str]]:
    """Name each option by its text if many items offer it, and otherwise by its position."""
    offers = Counter(option for question in questions for option in question.options)
    common = {text for text, count in offers.most_common(_MOST_CLASSES) if count >= LEAST_OFFERS}
    return [
        [quoted(text) if text in common else f"option {n}" for n, text in enumerate(q.options, 1)]
        for q in questions
    ]


def _without_shared(signs: list[Signs]) -> list[Signs]:
    """A sign that all of a question's options have cannot help to choose among them."""
    shared = set.intersection(*map(set, signs)) if signs else set()
    return [[sign for sign in option if sign not in shared] for option in signs]


def _common_signs(rows: Iterable[Signs]) -> list[str]:
    uses = Counter(sign for row in rows for sign in row)
    return [sign for sign, n in uses.most_common(_MOST_SIGNS) if n >= _LEAST_USES_OF_A_SIGN]


def _one_hot(rows: Sequence[Signs], names: Sequence[str]) -> Array:
    columns = {name: column for column, name in enumerate(names)}
    matrix = np.zeros((len(rows), len(names)), np.float32)
    for number, row in enumerate(rows):
        matrix[number, [columns[name] for name in row if name in columns]] = 1
    return matrix


def _numbered(things: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(thing, len(numbers)) for thing in things], dtype=int)


def _group_numbers(questions: Sequence[Question]) -> Array:
    """If all questions have the same group, such as one speaker, each counts as its own."""
    numbers = _numbered(question.group for question in questions)
    return numbers if numbers.any() else np.arange(len(questions))
