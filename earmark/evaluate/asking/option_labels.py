"""How options are labelled in a prompt."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

_OWN_LETTER = re.compile(r"\s*(?:[(\[]([A-Za-z])[)\]][.:]?\s*|([A-Za-z])[.):]\s+)(\S.*)", re.DOTALL)


def own_letters(choices: Sequence[str]) -> tuple[str, ...]:
    """The letters of options such as "(A) dog" and "(B) cat", in any order. Others have none."""
    found = [match for choice in choices if (match := _OWN_LETTER.fullmatch(choice))]
    letters = tuple((match[1] or match[2]).upper() for match in found)
    is_lettered = len(choices) > 1 and "".join(sorted(letters)) == ascii_uppercase[: len(choices)]
    return letters if is_lettered else ()


def without_own_letters(choices: Sequence[str]) -> Sequence[str]:
    return [_OWN_LETTER.sub(r"\3", each) for each in choices] if own_letters(choices) else choices


def labelled_options(choices: Sequence[str]) -> list[str]:
    """Each option with exactly one label, such as "A. dog"."""
    pairs = zip(option_labels(choices), without_own_letters(choices), strict=True)
    return [f"{label}. {choice}" for label, choice in pairs]


def option_labels(choices: Sequence[str]) -> tuple[str, ...]:
    """Letters, or numbers if the options are letters themselves, such as the notes B, A, D, C."""
    letters = tuple(ascii_uppercase[: len(choices)])
    bare = [re.sub(r"[\s().]", "", choice).upper() for choice in without_own_letters(choices)]
    would_confuse = any(
        text in letters and text != letter for text, letter in zip(bare, letters, strict=False)
    )
    if would_confuse or len(choices) > len(letters):
        return tuple(str(number) for number in range(1, len(choices) + 1))
    return letters
