"""Whether a model's new replies differ from its stored ones by more than sampling explains."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from earmark.audio.decode import read_samples
from earmark.models.prompt import Reply

#: For each of two statistics, how often an unchanged model that samples is taken to have changed.
_FALSE_ALARMS = 0.01
_PERMUTATIONS = 20_000


class Reading(NamedTuple):
    """What a reply means, as far as the asker can tell."""

    answer: Hashable = None
    score: float = 0


#: Reads a reply to one request.
Reader = Callable[[Reply], Reading]


@dataclass(frozen=True)
class Utterance:
    """All of a reply that two replies are compared by."""

    words: tuple[str, ...]
    reading: Reading

    @classmethod
    def of(cls, reply: Reply, read: Reader | None) -> Self:
        words = f"{reply.thinking or ''} {reply.text}".split()
        if reply.audio:
            words.append(_samples_digest(Path(reply.audio)))
        return cls(tuple(words), read(reply) if read else Reading())

    def distance(self, other: Self) -> float:
        """It is 0 for equal replies. Other words, length and answer each add up to 1."""
        mine, theirs = set(self.words), set(other.words)
        unshared = len(mine ^ theirs) / len(mine | theirs) if mine | theirs else 0
        lengths = (len(self.words), len(other.words))
        uneven = 1 - min(lengths) / max(lengths) if max(lengths) else 0
        return unshared + uneven + (self.reading.answer != other.reading.answer)


def is_beyond_sampling(requests: Sequence[Sequence[Utterance]]) -> bool:
    """A permutation test. Each request has its stored reply first, and then its new ones.

    If the model is the same, the stored reply is like any other reply to its request. So it must
    be no further from the others than they are, and score neither more nor less.
    """
    generator = np.random.default_rng(0)
    observed, by_chance = np.zeros(2), np.zeros((_PERMUTATIONS, 2))
    for replies in requests:
        mean_score = fmean(reply.reading.score for reply in replies)
        standing = np.array(
            [(fmean(map(one.distance, replies)), one.reading.score - mean_score) for one in replies]
        )
        observed += standing[0]
        by_chance += standing[generator.integers(len(replies), size=_PERMUTATIONS)]
    as_extreme = np.abs(by_chance) >= np.abs(observed) - 1e-9
    return bool(as_extreme.mean(axis=0).min() < _FALSE_ALARMS)


def _samples_digest(path: Path) -> str:
    """Some programs write the time into a file, so equal clips can have unequal files."""
    samples, rate_hz = read_samples(path)
    return f"{rate_hz}:{sha256(samples.tobytes()).hexdigest()}"
