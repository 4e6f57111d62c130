"""The word errors of a transcript, ignoring case, punctuation and the way numbers are written."""

from itertools import groupby
from typing import NamedTuple

from earmark.language.spoken_numbers import spelled_out
from earmark.language.transcript_words import language_of, words_of


class WordErrors(NamedTuple):
    #: Substitutions, deletions and insertions.
    errors: int
    #: The words of the reference. In a script without spaces, a character is a word.
    words: int

    @property
    def accuracy(self) -> float:
        """It is at least 0, so that one very long reply cannot cost more than one item."""
        return max(0.0, 1 - self.errors / self.words) if self.words else float(not self.errors)


def word_errors(reference: str, hypothesis: str) -> WordErrors:
    import jiwer

    language = language_of(reference)
    expected, heard = words_of(reference, language), words_of(hypothesis, language)
    expected = spelled_out(expected, heard, language)
    heard = _with_same_initials(spelled_out(heard, expected, language), expected)
    if not expected or not heard:
        return WordErrors(len(expected) + len(heard), len(expected))
    found = jiwer.process_words(" ".join(expected), " ".join(heard))
    return WordErrors(found.substitutions + found.deletions + found.insertions, len(expected))


def word_accuracy(reference: str, hypothesis: str) -> float:
    """One minus the word error rate."""
    return word_errors(reference, hypothesis).accuracy


def _with_same_initials(heard: list[str], expected: list[str]) -> list[str]:
    """The heard words, with "CO" as one word or as two letters, as the reference has it."""
    known = set(expected)
    spelled = {"".join(run) for is_letter, run in groupby(expected, _is_letter) if is_letter}
    words: list[str] = []
    for is_letter, group in groupby(heard, _is_letter):
        run = list(group)
        if is_letter:
            words += [joined] if (joined := "".join(run)) in known - spelled else run
        else:
            for word in run:
                words += list(word) if word in spelled and word not in known else [word]
    return words


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii() and word.isalpha()
