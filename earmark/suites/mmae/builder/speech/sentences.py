"""English sentences, and the edits of their words.

A sentence has one word in each slot. No word that an instruction names is said twice, so the name
is enough to find it.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from earmark.suites.mmae.builder.operations import ADDITION, REMOVAL, REPLACEMENT

#: The slots in the order spoken. The words are common, and none sounds like another word.
_WORDS = {
    "opening": ("the", "my"),
    "quality": ("young", "happy", "busy", "clever", "friendly", "nervous", "hungry", "famous"),
    "person": ("teacher", "farmer", "doctor", "student", "driver", "singer", "lawyer", "soldier"),
    "manner": ("quickly", "slowly", "carefully", "finally", "quietly", "suddenly", "proudly"),
    "verb": ("carried", "found", "opened", "painted", "bought", "dropped", "lifted", "cleaned"),
    "article": ("the",),
    "colour": ("green", "yellow", "purple", "black", "brown", "pink", "orange"),
    "thing": ("basket", "bottle", "suitcase", "box", "umbrella", "bucket", "cabinet", "envelope"),
    "place": ("in the garden", "at the station", "near the river", "behind the school", "at home"),
}
#: The sentence is still correct without these.
_OPTIONAL = ("quality", "manner", "colour")
_REPLACEABLE = (*_OPTIONAL, "person", "verb", "thing")
#: How to identify a word without saying it.
_CLUES = {"colour": "the word that names a colour", "person": "the word that names a person"}


@dataclass(frozen=True)
class Sentence:
    #: By slot. An empty slot has "".
    words: dict[str, str]

    @classmethod
    def drawn(cls, generator: random.Random) -> Self:
        return cls({slot: generator.choice(words) for slot, words in _WORDS.items()})

    @property
    def text(self) -> str:
        return f"{' '.join(filter(None, self.words.values())).capitalize()}."

    def with_word(self, slot: str, word: str) -> Self:
        return replace(self, words=self.words | {slot: word})

    def words_after(self, slot: str) -> str:
        """The next words, as many as are needed to mark one place. "the" alone marks several."""
        slots = list(self.words)
        later = [word for each in slots[slots.index(slot) + 1 :] if (word := self.words[each])]
        return " ".join(later[: 2 if later[0] == "the" else 1])


@dataclass(frozen=True)
class WordEdit:
    before: Sentence
    after: Sentence
    #: One for each turn.
    instructions: Sequence[str]
    operations: Sequence[str]

    @property
    def changed_slots(self) -> list[str]:
        return [slot for slot, word in self.before.words.items() if self.after.words[slot] != word]


def deletion(sentence: Sentence, generator: random.Random) -> WordEdit:
    return _deleted(sentence, [generator.choice(_OPTIONAL)])


def double_deletion(sentence: Sentence, generator: random.Random) -> WordEdit:
    return _deleted(sentence, sorted(generator.sample(_OPTIONAL, 2), key=_OPTIONAL.index))


def insertion(sentence: Sentence, generator: random.Random) -> WordEdit:
    return _inserted(sentence, generator.choice(_OPTIONAL))


def replacement(sentence: Sentence, generator: random.Random) -> WordEdit:
    slot = generator.choice(_REPLACEABLE)
    return _replaced(sentence, slot, f'the word "{sentence.words[slot]}"', generator)


def replacement_by_clue(sentence: Sentence, generator: random.Random) -> WordEdit:
    slot, clue = generator.choice(list(_CLUES.items()))
    return _replaced(sentence, slot, clue, generator)


def deletion_and_replacement(sentence: Sentence, generator: random.Random) -> WordEdit:
    first = deletion(sentence, generator)
    slot = generator.choice([each for each in _REPLACEABLE if each not in first.changed_slots])
    second = _replaced(first.after, slot, f'the word "{sentence.words[slot]}"', generator)
    instruction = f"{first.instructions[0]} Also, r{second.instructions[0][1:]}"
    return WordEdit(sentence, second.after, [instruction], [REMOVAL, REPLACEMENT])


def insertion_then_replacement(sentence: Sentence, generator: random.Random) -> WordEdit:
    """The second turn finds its word through the first turn."""
    slot = generator.choice(_OPTIONAL)
    first, slots = _inserted(sentence, slot), list(_WORDS)
    clue = "the word that comes directly after the inserted one"
    second = _replaced(sentence, slots[slots.index(slot) + 1], clue, generator)
    instructions = [*first.instructions, f"Now r{second.instructions[0][1:]}"]
    return WordEdit(first.before, second.after, instructions, [ADDITION, REPLACEMENT])


def _deleted(sentence: Sentence, slots: Sequence[str]) -> WordEdit:
    after = replace(sentence, words=sentence.words | dict.fromkeys(slots, ""))
    named = " and ".join(f'the word "{sentence.words[slot]}"' for slot in slots)
    return WordEdit(sentence, after, [f"Delete {named} from what is said."], [REMOVAL])


def _inserted(whole: Sentence, slot: str) -> WordEdit:
    instruction = (
        f'Insert the word "{whole.words[slot]}" directly before "{whole.words_after(slot)}", '
        "in the same voice."
    )
    return WordEdit(whole.with_word(slot, ""), whole, [instruction], [ADDITION])


def _replaced(sentence: Sentence, slot: str, old_text: str, generator: random.Random) -> WordEdit:
    new = generator.choice([word for word in _WORDS[slot] if word != sentence.words[slot]])
    instruction = f'Replace {old_text} with "{new}", in the same voice.'
    return WordEdit(sentence, sentence.with_word(slot, new), [instruction], [REPLACEMENT])


#: For each kind of edit, its complexity and the function that writes it.
WORD_EDITS: dict[str, tuple[str, Callable[[Sentence, random.Random], WordEdit]]] = {
    "delete": ("single", deletion),
    "insert": ("single", insertion),
    "replace": ("single", replacement),
    "delete-two": ("multi-part", double_deletion),
    "replace-by-clue": ("multi-hop", replacement_by_clue),
    "delete-and-replace": ("multi-instruction", deletion_and_replacement),
    "insert-then-replace": ("multi-round", insertion_then_replacement),
}
