"""The sentences that a speech engine reads, and the edits of their words.

A line of a sentence file is a *frame*. In it, `(a|b)` is one of these words, and `[a|b]` may also
be left out. In a frame without such marks, any longer word may be deleted or replaced.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from earmark.core.errors import InputError, listing
from earmark.core.text import read_text
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.details import ADDITION, REMOVAL, REPLACEMENT

BUILT_IN = Path(__file__).with_name("sentences.txt")

_WORD = r"[\w'-]+"
_TOKEN = re.compile(
    rf"(?:\[(?P<optional>{_WORD}(?:\|{_WORD})*)\]|\((?P<choice>{_WORD}(?:\|{_WORD})+)\))"
    r"(?P<mark>\W*)"
)
_NEED = "sentences with longer words that are said only once"
_LEAST_WORDS, _LEAST_LETTERS = 5, 4


class Slot(NamedTuple):
    words: tuple[str, ...]
    #: The punctuation after it.
    mark: str = ""
    is_optional: bool = False
    #: Words that may replace it although it is never drawn as one of them.
    others: tuple[str, ...] = ()

    @property
    def replacements(self) -> tuple[str, ...]:
        return self.words + self.others


Frame = tuple[Slot, ...]


def read_frames(path: Path) -> list[Frame]:
    frames, problems = [], []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (tokens := line.split()) or line.lstrip().startswith("#"):
            continue
        frames.append(frame := tuple(map(_slot, tokens)))
        if any(re.search(r"[|\[\]]", token) and not _TOKEN.fullmatch(token) for token in tokens):
            problems.append(f"line {number}: write choices as (a|b) or [a|b], without spaces")
        elif len(frame) < _LEAST_WORDS:
            problems.append(f"line {number}: it needs at least {_LEAST_WORDS} words")
    if problems or not frames:
        headline = f"{path} must have one English sentence on each line"
        raise InputError(listing(headline, problems or ["it has none"]))
    words = sorted(
        {w for f in frames for s in f[1:] for w in s.words if _is_long(w) and w.islower()}
    )
    return [_with_choices(frame, words) for frame in frames]


def _slot(token: str) -> Slot:
    if marked := _TOKEN.fullmatch(token):
        words = (marked["optional"] or marked["choice"]).split("|")
        return Slot(tuple(words), marked["mark"], bool(marked["optional"]))
    word = re.sub(r"\W+$", "", token)
    return Slot((word,), token.removeprefix(word))


def _is_long(word: str) -> bool:
    return word.isalpha() and len(word) >= _LEAST_LETTERS


def _with_choices(frame: Frame, words: Sequence[str]) -> Frame:
    """Let the longer words of a frame without marks be deleted, or replaced by any of `words`."""
    if any(slot.is_optional or slot.words[1:] for slot in frame):
        return frame
    return frame[0], *(
        slot._replace(is_optional=True, others=tuple(words)) if _is_long(slot.words[0]) else slot
        for slot in frame[1:]
    )


@dataclass(frozen=True)
class Sentence:
    frame: Frame
    #: One for each slot. An empty slot has "".
    words: tuple[str, ...]

    @classmethod
    def drawn(cls, frame: Frame, draw: random.Random) -> Self:
        return cls(frame, tuple(draw.choice(slot.words) for slot in frame))

    @property
    def text(self) -> str:
        tokens = (
            f" {word}" * bool(word) + slot.mark
            for word, slot in zip(self.words, self.frame, strict=True)
        )
        return "".join(tokens).strip()

    def with_word(self, slot: int, word: str) -> Self:
        return replace(self, words=(*self.words[:slot], word, *self.words[slot + 1 :]))

    def has(self, words: str) -> int:
        """How often it has these words in a row."""
        own, wanted = " ".join(self.words).casefold().split(), words.casefold().split()
        return sum(own[n : n + len(wanted)] == wanted for n in range(len(own)))

    def words_after(self, slot: int) -> str:
        """The next words, as many as are needed to mark one place."""
        later = [word for word in self.words[slot + 1 :] if word]
        for count in range(1, len(later) + 1):
            if self.has(words := " ".join(later[:count])) == 1 and len(words) >= _LEAST_LETTERS:
                return words
        raise Unfit(_NEED)


@dataclass(frozen=True)
class WordEdit:
    before: Sentence
    after: Sentence
    #: One for each turn.
    instructions: Sequence[str]
    operations: Sequence[str]

    @property
    def changed_slots(self) -> list[int]:
        pairs = zip(self.before.words, self.after.words, strict=True)
        return [slot for slot, (old, new) in enumerate(pairs) if old != new]


class WordEditor(NamedTuple):
    draw: random.Random
    phrasing: Phrasing

    def deletion(self, sentence: Sentence, count: int = 1) -> WordEdit:
        slots, after = self._slots(sentence, lambda slot: slot.is_optional, count), sentence
        for slot in slots:
            after = after.with_word(slot, "")
        words = self.phrasing.listed(self._quoted(sentence.words[slot]) for slot in slots)
        phrase = "delete_words" if count > 1 else "delete_word"
        return WordEdit(sentence, after, [self.phrasing.sentence(phrase, words=words)], [REMOVAL])

    def insertion(self, whole: Sentence) -> WordEdit:
        [slot] = self._slots(whole, lambda slot: slot.is_optional and not slot.mark)
        before = whole.with_word(slot, "")
        new, following = map(self._quoted, (whole.words[slot], before.words_after(slot)))
        instruction = self.phrasing.sentence("insert_word", new=new, following=following)
        return WordEdit(before, whole, [instruction], [ADDITION])

    def replacement(self, sentence: Sentence) -> WordEdit:
        [slot] = self._slots(sentence, lambda slot: len(slot.replacements) > 1)
        return self._replaced(sentence, slot, self._quoted(sentence.words[slot]))

    def replacement_by_clue(self, sentence: Sentence) -> WordEdit:
        [slot] = self._slots(sentence, lambda slot: len(slot.replacements) > 1)
        following = self._quoted(sentence.words_after(slot))
        return self._replaced(sentence, slot, self.phrasing.say("word_before", words=following))

    def deletion_and_replacement(self, sentence: Sentence) -> WordEdit:
        first = self.deletion(sentence)
        second = self.replacement(first.after)
        if second.after.has(sentence.words[first.changed_slots[0]]):
            raise Unfit(_NEED)
        also = self.phrasing.following("also", second.instructions[0])
        instruction = self.phrasing.say("two_requests", first=first.instructions[0], second=also)
        return WordEdit(sentence, second.after, [instruction], [REMOVAL, REPLACEMENT])

    def insertion_then_replacement(self, sentence: Sentence) -> WordEdit:
        """The second turn finds its word through the first turn."""
        first = self.insertion(sentence)
        slot = first.changed_slots[0] + 1
        if sentence.has(sentence.words[slot]) != 1:
            raise Unfit(_NEED)
        second = self._replaced(sentence, slot, self.phrasing.say("word_after_the_new_one"))
        instructions = [*first.instructions, self.phrasing.following("now", second.instructions[0])]
        return WordEdit(first.before, second.after, instructions, [ADDITION, REPLACEMENT])

    def _slots(
        self, sentence: Sentence, suits: Callable[[Slot], bool], count: int = 1
    ) -> list[int]:
        slots = [
            number
            for number, (slot, word) in enumerate(zip(sentence.frame, sentence.words, strict=True))
            if word and suits(slot) and sentence.has(word) == 1
        ]
        if len(slots) < count:
            raise Unfit(_NEED)
        return sorted(self.draw.sample(slots, count))

    def _replaced(self, sentence: Sentence, slot: int, old: str) -> WordEdit:
        if not (words := [w for w in sentence.frame[slot].replacements if not sentence.has(w)]):
            raise Unfit(_NEED)
        new = self.draw.choice(words)
        instruction = self.phrasing.sentence("replace_word", old=old, new=self._quoted(new))
        return WordEdit(sentence, sentence.with_word(slot, new), [instruction], [REPLACEMENT])

    def _quoted(self, text: str) -> str:
        return self.phrasing.say("quoted", text=text)


#: For each kind of edit, its complexity and the function that writes it.
WORD_EDITS: dict[str, tuple[str, Callable[[WordEditor, Sentence], WordEdit]]] = {
    "delete": ("single", WordEditor.deletion),
    "insert": ("single", WordEditor.insertion),
    "replace": ("single", WordEditor.replacement),
    "delete-two": ("multi-part", lambda editor, sentence: editor.deletion(sentence, 2)),
    "replace-by-clue": ("multi-hop", WordEditor.replacement_by_clue),
    "delete-and-replace": ("multi-instruction", WordEditor.deletion_and_replacement),
    "insert-then-replace": ("multi-round", WordEditor.insertion_then_replacement),
}
