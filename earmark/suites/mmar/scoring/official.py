"""MMAR's published rule for a right answer, reproduced with its faults."""

import re
from collections.abc import Sequence


def official_match(reply: str, answer: str, choices: Sequence[str]) -> bool:
    """Whether the reply has all the answer's words, and none that only other options have."""
    said, wanted = _words(reply), _words(answer)
    forbidden = set[str]().union(*map(_words, choices)) - wanted
    return bool(said) and wanted <= said and said.isdisjoint(forbidden)


def explain_match(reply: str, answer: str, choices: Sequence[str]) -> str:
    """Why `official_match` accepts or rejects the reply."""
    said, wanted = _words(reply), _words(answer)
    if missing := sorted(wanted - said):
        return f"The official rule needs every word of the answer, and '{missing[0]}' is missing."
    for choice in choices:
        if foreign := sorted(said & _words(choice) - wanted):
            return f"The word '{foreign[0]}' belongs to another option, '{choice}'."
    return "The reply has all the words of the answer, and the official rule asks for no more."


def wrongly_accepted(answer: str, choices: Sequence[str]) -> list[str]:
    """Return the wrong options that the rule accepts because it ignores word order."""
    return [each for each in choices if each != answer and official_match(each, answer, choices)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
