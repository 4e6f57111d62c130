"""AudioMarathon's published word accuracy, reproduced with its faults."""

import re

import jiwer

_MARKERS = ("spoken content:", "content:", "transcription:", "transcript:")
_HEADING = re.compile(rf"\A[\s*#]*(?:{'|'.join(_MARKERS)})", re.IGNORECASE)
_PUBLISHED_PUNCTUATION = str.maketrans('.!?,;:"()[]{}', " " * 13, "-'")


def without_heading(reply: str) -> str:
    """Remove the heading "Spoken Content:", which the published prompt asks a model to write."""
    return _HEADING.sub("", reply)


def published_word_accuracy(reference: str, reply: str) -> float | None:
    """The score can be below 0, does not normalise numbers, and is None for an empty transcript."""
    text = reply.lower()
    if marker := next((marker for marker in _MARKERS if marker in text), None):
        text = text.split(marker)[1]
    if not (text := text.partition("<sep>")[0].strip()):
        return None
    expected, heard = (
        " ".join(side.translate(_PUBLISHED_PUNCTUATION).split())
        for side in (reference.lower(), text)
    )
    return 1 - jiwer.wer(expected, heard) if expected and heard else 0.0
