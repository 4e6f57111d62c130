"""How options are labelled in a prompt."""

import re
from collections.abc import Sequence
from string import ascii_uppercase


def option_labels(choices: Sequence[str]) -> tuple[str, ...]:
    """Letters, or numbers if the options are letters themselves, such as the notes B, A, D, C."""
    letters = tuple(ascii_uppercase[: len(choices)])
    bare = [re.sub(r"[\s().]", "", choice).upper() for choice in choices]
    would_confuse = any(
        text in letters and text != letter for text, letter in zip(bare, letters, strict=False)
    )
    if would_confuse or len(choices) > len(letters):
        return tuple(str(number) for number in range(1, len(choices) + 1))
    return letters
