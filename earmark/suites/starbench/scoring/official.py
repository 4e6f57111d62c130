"""How STAR-Bench's published evaluator reads a reply, reproduced with its faults."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

_CUE = r"(?:<answer>|correct option is|answer is|answer|solution|choice|option|答案是|选项是)"
_LEAST_WORDS_FOR_TEXT = 3


def official_letter(reply: str, choices: Sequence[str]) -> str | None:
    """Return the chosen letter as it was written. A lower-case letter never counts as right."""
    letters = ascii_uppercase[: len(choices)]
    bracketed, bare = rf"[(<\[{{]\s*([{letters}])\s*[)>\]}}]", rf"\b([{letters}])\b"
    for form in (bracketed, bare):
        if cued := re.findall(rf"{_CUE}\s*+[:：]*+\s*+{form}", reply, re.IGNORECASE):
            return str(cued[-1])
    if in_brackets := re.findall(bracketed, reply):
        return str(in_brackets[-1])
    if len(reply.split()) >= _LEAST_WORDS_FOR_TEXT:
        quoted = [
            (match.start(), letter)
            for letter, choice in zip(letters, choices, strict=False)
            for match in re.finditer(
                rf"(?<![A-Za-z]){re.escape(choice)}(?![A-Za-z])", reply, re.IGNORECASE
            )
        ]
        if quoted:
            return max(quoted)[1]
    alone = re.findall(bare, reply)
    return str(alone[-1]) if alone else None
