"""A witness measures the answer of a procedural item from its samples, not from its recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.audio.samples import Block
from earmark.benchmark.item import Item


class Sound(NamedTuple):
    #: Floats, frames by channels.
    samples: Block
    rate_hz: int

    @property
    def channels(self) -> int:
        return int(self.samples.shape[1])

    def part(self, start: int, end: int) -> "Sound":
        return Sound(self.samples[max(0, start) : end], self.rate_hz)


@dataclass(frozen=True)
class Hearing:
    """What was measured, and which options agree with it."""

    evidence: str
    #: The likeliest option, which may be a guess.
    choice: str | None = None
    #: The options that the measurement allows. Empty if it proves nothing.
    possible: tuple[str, ...] = ()

    def contradicts(self, answer: str | None) -> bool:
        return bool(self.possible) and answer not in self.possible


@dataclass(frozen=True)
class Witness:
    #: Whether QA should compare the item's answer with what is measured.
    covers: Callable[[Item], bool]
    #: Takes a question, its options and its clips. Returns None for a question that it does not
    #: know.
    measure: Callable[[str, Sequence[str], Sequence[Sound]], Hearing | None]
    #: The names of an item's references that QA gives to `measure`, after the clips that are heard.
    references: Callable[[Item], Sequence[str]] = lambda _: ()
    #: What QA gives to `measure` as the question. Use it if a manifest may reword the question.
    question: Callable[[Item], str] = lambda item: item.question

    def listen(
        self, question: str, choices: Sequence[str], sounds: Sequence[Sound]
    ) -> Hearing | None:
        """`measure`, after checking that the clips have valid samples."""
        if not all(sound.samples.size and np.isfinite(sound.samples).all() for sound in sounds):
            return Hearing("a clip is empty, or holds samples that are not numbers")
        return self.measure(question, choices, sounds)
