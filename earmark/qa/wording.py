"""Comparing and quoting the text of items."""

import re
import unicodedata
from collections.abc import Iterable

# Chinese and Japanese have no spaces, so each character is a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_LONGEST_QUOTE = 120
_MOST_NAMED = 5


def words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def holds_phrase(text: str, phrase: str) -> bool:
    """Whether the text has the phrase's words in a row."""
    wanted = " ".join(words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words(text))} "


def quoted(text: str) -> str:
    """In quotes, shortened in the middle, and with invisible characters written as escapes."""
    if len(text) > _LONGEST_QUOTE:
        text = f"{text[: _LONGEST_QUOTE // 2]}…{text[-_LONGEST_QUOTE // 2 :]}"
    return repr(text)


def some_of(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
