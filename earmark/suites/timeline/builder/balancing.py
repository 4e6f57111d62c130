"""Choosing the facts and their options so that guessing gains nothing.

A guesser sees some *conditions*: the task, the question, its label and the clip's length. It
could learn that, under a condition, options with some sign are right more often than chance. So we
keep an account of that excess for each condition and sign, and take no item that lets it grow.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earmark.suites.timeline.builder.facts import Fact, Options, Scene, Subject

#: An account may be off by so many items, and by this share of the times that its sign is offered.
_LEEWAY_ITEMS = 1.0
_LEEWAY_SHARE = 0.02

_Account = tuple[object, str]


class Candidate(NamedTuple):
    scene: Scene
    subject: Subject
    fact: Fact

    @property
    def conditions(self) -> Sequence[object]:
        asked, length_ms = self.fact.asked, self.scene.slot.length_ms
        by_label = (asked.kind, (asked.kind, length_ms)) if asked else ()
        return None, length_ms, *by_label, *filter(None, [self.fact.phrase])


class Choice(NamedTuple):
    candidate: Candidate
    options: Options


class Ledger:
    def __init__(self) -> None:
        self._excess: dict[_Account, float] = defaultdict(float)
        self._offers: Counter[_Account] = Counter()

    def add(self, choice: Choice) -> None:
        for account, change in _changes(choice):
            self._excess[account] += change
            self._offers[account] += 1

    def best(
        self, candidates: Sequence[Candidate], *, must: bool = False, may_shorten: bool = False
    ) -> Choice | None:
        """Of the choices that keep the balance, the one with most options that does most for it.

        With `must`, the least harmful one is taken if none keeps it. Without `may_shorten`, only
        each candidate's longest lists of options count.
        """
        rated = [
            (rating, choice)
            for candidate in candidates
            for choice in (Choice(candidate, options) for options in candidate.fact.option_lists)
            if may_shorten or len(choice.options) == max(map(len, candidate.fact.option_lists))
            if (rating := self._rating(choice, must)) is not None
        ]
        return min(rated, key=lambda each: each[0])[1] if rated else None

    def _rating(self, choice: Choice, must: bool) -> tuple[int, float] | None:
        growth = 0.0
        for account, change in _changes(choice):
            before = self._excess.get(account, 0.0)
            limit = _LEEWAY_ITEMS + _LEEWAY_SHARE * self._offers[account] + 1e-6
            if not must and abs(before + change) > max(limit, abs(before)):
                return None
            growth += before * change
        return -len(choice.options), round(growth, 6)


def _changes(choice: Choice) -> Iterator[tuple[_Account, float]]:
    by_sign: dict[str, float] = defaultdict(float)
    answer, chance = choice.candidate.fact.answer, 1 / len(choice.options)
    for text, signs in choice.options:
        for sign in signs:
            by_sign[sign] += (text == answer) - chance
    for condition in choice.candidate.conditions:
        for sign, change in by_sign.items():
            yield (condition, sign), change


def balanced(
    excerpts: Iterator[Sequence[Candidate]], ledger: Ledger, wanted: int
) -> tuple[list[Choice], int]:
    """Take at most one candidate of each excerpt. Also return how many excerpts gave none.

    An excerpt that does not fit at first may fit later. More are looked at only while needed,
    and items with fewer options come last.
    """
    chosen: list[Choice] = []
    waiting: list[Sequence[Candidate]] = []

    def take(candidates: Sequence[Candidate], may_shorten: bool = False) -> bool:
        if len(chosen) < wanted and (choice := ledger.best(candidates, may_shorten=may_shorten)):
            ledger.add(choice)
            chosen.append(choice)
            return True
        return False

    def try_again(may_shorten: bool = False) -> None:
        count = -1
        while count < len(chosen) < wanted:
            count = len(chosen)
            waiting[:] = [each for each in waiting if not take(each, may_shorten)]

    next_try = wanted
    while len(chosen) < wanted and (candidates := next(excerpts, None)) is not None:
        if candidates and not take(candidates):
            waiting.append(candidates)
        if len(waiting) >= next_try:
            try_again()
            next_try = 2 * max(len(waiting), wanted)
    try_again()
    try_again(may_shorten=True)
    return chosen, len(waiting) if len(chosen) < wanted else 0
