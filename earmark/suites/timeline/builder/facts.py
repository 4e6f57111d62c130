"""A fact is a question that one excerpt answers, before its options and its wording are chosen."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from earmark.plugin import SPEECH, Wording
from earmark.suites.timeline.builder.excerpt import Excerpt, Rule, Track, require
from earmark.suites.timeline.builder.naming import Name, Names, Vocabulary
from earmark.suites.timeline.builder.source import Slot, Source
from earmark.suites.timeline.builder.spans import Span

#: The labels that a question is about. It tells apart the facts of one excerpt.
Subject = tuple[str, ...]

_LISTS_TRIED = 6


class Option(NamedTuple):
    text: str
    #: What a guesser could learn to prefer, such as a label or a rank. Each is kept at chance.
    signs: tuple[str, ...]


Options = tuple[Option, ...]


@dataclass(frozen=True, kw_only=True)
class Fact:
    #: The right option's text.
    answer: str
    #: The lists that could be offered. Each has the answer, and is in the order to show.
    option_lists: Sequence[Options]
    #: The fields that the item has when it is asked without options.
    open_fields: Mapping[str, Any]
    #: The sound or speaker that the question names, if there is one.
    asked: Name | None = None
    #: The other fields of the question's template.
    fields: Mapping[str, object] = field(default_factory=dict)
    #: By label, the stretches that give the answer.
    evidence: Mapping[str, Sequence[Span]] = field(default_factory=dict)
    is_about_speakers: bool = False
    #: The names of the speakers in the options.
    offered: Sequence[Name] = ()
    #: Whether the options have no natural order.
    is_shuffled: bool = False
    #: Whether an option of the last build is still wrong, given that the answer is the same.
    is_wrong: Callable[[Option], bool] = lambda _: True
    names_times: bool = False
    #: A phrase that is added to the question when it has no options.
    open_hint: str | None = None
    #: The phrase of the question, if it is not one of the task's two usual ones.
    phrase: str | None = None


@dataclass(frozen=True)
class Scene:
    """An excerpt, with all that a task needs in order to ask about it."""

    source: Source
    slot: Slot
    excerpt: Excerpt
    vocabulary: Vocabulary
    wording: Wording
    generator: random.Random

    @cached_property
    def names(self) -> Names:
        return Names(self.excerpt, self.vocabulary, self.wording)

    def track(self, subject: Subject) -> Track:
        """The subject may come from the last build, since when its label may have gone."""
        require(subject[0] in self.excerpt.tracks, Rule.BRIEF)
        return self.excerpt.tracks[subject[0]]

    def is_absent(self, label: str) -> bool:
        """Whether the labels prove that this sound of the corpus is not heard."""
        is_spoken = label.casefold() == SPEECH and self.excerpt.speakers
        is_known = self.source.has_sounds_labelled and label in self.vocabulary.names
        return is_known and not is_spoken and label not in self.excerpt.nearby

    def absent_sounds(self, count: int) -> list[str]:
        """Sounds that are not heard. Those from elsewhere in the recording come first."""
        own = self.generator.sample(self.source.sounds, len(self.source.sounds))
        drawn = dict.fromkeys([*own, *self.vocabulary.draw(2 * count, self.generator)])
        return [label for label in drawn if self.is_absent(label)][:count]

    def sound_options(self, answer: str, wrong: Sequence[str], size: int) -> dict[str, Any]:
        """The fields of a fact whose options are sounds. `wrong` are heard in the excerpt."""
        absent, names = self.absent_sounds(2 * size), self.vocabulary.names
        require(wrong or absent, Rule.NO_OPTIONS)

        def lists() -> Iterator[Options]:
            for attempt in range(_LISTS_TRIED):
                heard = self.generator.sample(wrong, len(wrong))
                others = heard + self.generator.sample(absent, len(absent))
                # The last lists are shorter, for when the other sounds are hardly ever right.
                most = max(1, size - 1 - max(0, attempt + 3 - _LISTS_TRIED))
                labels = [answer, *sorted(others[:most])]
                yield tuple(Option(names[label], (label,)) for label in labels)

        return {
            "answer": names[answer],
            "option_lists": list(dict.fromkeys(lists())),
            "is_shuffled": True,
            "is_wrong": lambda option: option.signs[0] in wrong or self.is_absent(option.signs[0]),
        }


def in_order(texts: Sequence[str], signs: Sequence[str] | None = None) -> Options:
    """Options in a fixed order, whose rank a guesser could learn as well as their `signs`."""
    return tuple(
        Option(text, (sign, f"{rank} of {len(texts)}"))
        for rank, (text, sign) in enumerate(zip(texts, signs or texts, strict=True), 1)
    )


def open_text(answer: str, *others: str) -> dict[str, Any]:
    different = tuple(other for other in dict.fromkeys(others) if other != answer)
    return {"answer_kind": "open", "answer": answer, "other_answers": different or None}


def open_number(number: object, **fields: str) -> dict[str, Any]:
    return {"answer_kind": "number", "answer": str(number), **fields}
