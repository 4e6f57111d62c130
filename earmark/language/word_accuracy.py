"""Word accuracy of a transcript, ignoring case, punctuation and the way numbers are written."""

from earmark.language.spoken_numbers import spelled_out
from earmark.language.transcript_words import language_of, words_of


def word_accuracy(reference: str, hypothesis: str) -> float:
    """Return 1 minus the word error rate. In a script without spaces, a character is a word.

    The result is at least 0, so that one very long reply cannot cost more than one item.
    """
    import jiwer

    language = language_of(reference)
    expected, heard = words_of(reference, language), words_of(hypothesis, language)
    expected = spelled_out(expected, heard, language)
    heard = spelled_out(heard, expected, language)
    if not expected or not heard:
        return float(expected == heard)
    return max(0.0, 1 - jiwer.wer(" ".join(expected), " ".join(heard)))
