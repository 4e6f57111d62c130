"""Word accuracy of a transcript, ignoring spelling variants and the way numbers are written."""

import re
from functools import cache
from typing import Any

import jiwer

# Whisper's normaliser deletes all text in brackets. We keep text in parentheses, because only marks
# such as [noise] and <unk> are not speech.
_PARENTHESES_AND_CURLY_APOSTROPHES = str.maketrans("()’", "  '")
_DIGIT_OR_CHINESE_CHARACTER = re.compile(r"[0-9\u3040-\u30ff\u3400-\u9fff]")


def normalised_words(text: str) -> list[str]:
    """Apply Whisper's English normalisation, and make each digit and Chinese character a word.

    Digits are separated because "1 2 3", "123" and "one, two, three" may all be the same speech.
    """
    text = _normaliser()(text.translate(_PARENTHESES_AND_CURLY_APOSTROPHES))
    words = _DIGIT_OR_CHINESE_CHARACTER.sub(r" \g<0> ", re.sub(r"\bone\b", "1", text)).split()
    return [word for word in words if word != "."]


def word_accuracy(reference: str, hypothesis: str) -> float:
    """Return 1 minus the word error rate.

    The result is at least 0, so that one very long reply cannot cost more than one item.
    """
    expected, heard = normalised_words(reference), normalised_words(hypothesis)
    if not expected or not heard:
        return float(expected == heard)
    return max(0.0, 1 - jiwer.wer(" ".join(expected), " ".join(heard)))


@cache
def _normaliser() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()
