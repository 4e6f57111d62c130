"""Word accuracy of a transcript, forgiving spelling and the way numbers are written."""

import re
from functools import cache
from typing import Any

import jiwer

# Whisper's normaliser deletes whatever stands in brackets. Only [noise] and <unk> are not speech.
_PARENTHESES_AND_CURLY_APOSTROPHES = str.maketrans("()’", "  '")
_DIGIT_OR_CHINESE_CHARACTER = re.compile(r"[0-9\u3040-\u30ff\u3400-\u9fff]")


def normalised_words(text: str) -> list[str]:
    """Whisper's English normalisation, then one word per digit and per Chinese character.

    Digits stand alone because "1 2 3", "123" and "one, two, three" may all be the same speech.
    """
    text = _normaliser()(text.translate(_PARENTHESES_AND_CURLY_APOSTROPHES))
    words = _DIGIT_OR_CHINESE_CHARACTER.sub(r" \g<0> ", re.sub(r"\bone\b", "1", text)).split()
    return [word for word in words if word != "."]


def word_accuracy(reference: str, hypothesis: str) -> float:
    """One minus the word error rate, and at least 0, so that one runaway reply costs one item."""
    expected, heard = normalised_words(reference), normalised_words(hypothesis)
    if not expected or not heard:
        return float(expected == heard)
    return max(0.0, 1 - jiwer.wer(" ".join(expected), " ".join(heard)))


@cache
def _normaliser() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer()
