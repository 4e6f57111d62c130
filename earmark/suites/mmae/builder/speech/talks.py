"""A talk: a few seconds of real speech, with the times of its words and of its speakers' turns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from earmark.audio.edits import Join
from earmark.audio.recipe import Recipe
from earmark.builders.pieces import Piece
from earmark.suites.mmae.builder.speech.aligning import Word

#: A silence of this length ends a phrase, and a longer one a sentence that has no punctuation.
PAUSE_S, _SENTENCE_PAUSE_S = 0.2, 0.5

_SENTENCE_END, _PHRASE_END = re.compile(r"[.?!。？！]\W*$"), re.compile(r"[,;:，；：、]\W*$")
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) (?=[\u3000-\u9fff])")


class Turn(NamedTuple):
    speaker: str
    start_s: float
    end_s: float


class Words(tuple[Word, ...]):
    """Words that are said one after the other."""

    __slots__ = ()

    @property
    def text(self) -> str:
        """Without the punctuation at either end. Capitals throughout are made small."""
        text = re.sub(r"^\W+|\W+$", "", " ".join(word.text for word in self))
        return _SPACE_IN_CHINESE.sub("", text.lower() if text.isupper() and len(text) > 3 else text)

    @property
    def times_s(self) -> tuple[float, float]:
        return self[0].start_s, self[-1].end_s


@dataclass(frozen=True)
class Talk:
    recipe: Recipe
    words: Sequence[Word]
    turns: Sequence[Turn]
    pieces: Sequence[Piece]

    @property
    def duration_s(self) -> float:
        return self.recipe.shape.duration_s

    @cached_property
    def sentences(self) -> list[Words]:
        has_marks = any(_SENTENCE_END.search(word.text) for word in self.words)
        return self._divided([_SENTENCE_END], math.inf if has_marks else _SENTENCE_PAUSE_S)

    @cached_property
    def phrases(self) -> list[Words]:
        return self._divided([_SENTENCE_END, _PHRASE_END], PAUSE_S)

    def is_said_once(self, words: Words) -> bool:
        wanted = [Words([word]).text.casefold() for word in words]
        if len(wanted) == 1:  # "greeting" is also heard in "greetings"
            [own] = wanted
            return sum(own in each or (len(each) > 3 and each in own) for each in self._plain) == 1
        places = range(len(self._plain))
        return sum(self._plain[n : n + len(wanted)] == wanted for n in places) == 1

    def says_part_of(self, words: Words) -> bool:
        """Whether it has half of these words or more, anywhere."""
        return 2 * sum(Words([w]).text.casefold() in self._plain for w in words) >= len(words)

    def followed_by(self, other: "Talk") -> "Talk":
        shift_s = self.duration_s
        words = [Word(text, a + shift_s, b + shift_s) for text, a, b in other.words]
        turns = [Turn(speaker, a + shift_s, b + shift_s) for speaker, a, b in other.turns]
        recipe, pieces = Join(parts=(self.recipe, other.recipe)), (*self.pieces, *other.pieces)
        return Talk(recipe, [*self.words, *words], [*self.turns, *turns], pieces)

    @cached_property
    def _plain(self) -> list[str]:
        return [Words([word]).text.casefold() for word in self.words]

    def _divided(self, endings: Sequence[re.Pattern[str]], pause_s: float) -> list[Words]:
        runs = [list(self.words[:1])]
        for before, word in pairwise(self.words):
            is_new_turn = any(
                before.start_s < turn.start_s <= word.start_s + 0.01 for turn in self.turns
            )
            if (
                is_new_turn
                or word.start_s - before.end_s >= pause_s
                or any(ending.search(before.text) for ending in endings)
            ):
                runs.append([])
            runs[-1].append(word)
        return [Words(run) for run in runs if run]
