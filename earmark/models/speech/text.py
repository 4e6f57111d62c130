"""Prepare written text for speech synthesis."""

import html
import re
import textwrap
import unicodedata

_AMOUNT = r"(\d(?:[\d,]*\d)?(?:\.\d+)?(?: (?:thousand|million|billion))?)"
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_PLAIN_QUOTES = str.maketrans("‘’`“”", "'''\"\"")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Remove markup that word processors and quiz sites left in the text.
        (r"(?:<\?xml:namespace )?prefix = st1 (?:ns = \S+ )?/>?|</?[a-z]+ ?/?>|\[:[^\]]*\]", " "),
        (r"\bhttps?://", ""),
        # Remove blanks, bullets, and brackets whose content was deleted.
        (r"[_*#|~^•·●■◆★☆]+", " "),
        (r"[(\[][\s,.;]*[)\]]", " "),
        (r"(?<![\d-])(\d{1,4}(?::\d\d)?)(?:--?|–)(?=\d{1,4}\b(?!-))", r"\1 to "),
        (r"\s*(?:--+|—|\s-\s)\s*", ", "),
        (r"\s*&\s*", " and "),
        (r"\s+(?=[,.;:!?](?!\d))", ""),
        # Without its space, a full stop is read as "dot".
        (r"(?<=[a-z\d][.!?])(?=[A-Z])|(?<=[A-Za-z][,;])(?=\w)", " "),
        (r"(?:(?<=[,;:!?])|(?<=\w\w\.)),+|^\W*?,", ""),
    )
]


def for_speech(text: str) -> str:
    """Return the text as one line.

    A heading gets a full stop, so that the voice pauses after it.
    """
    text = unicodedata.normalize("NFKC", html.unescape(text)).translate(_PLAIN_QUOTES)
    text = re.sub(r"(?<=[\w,])[ \t]*\n[ \t]*(?=[a-z])", " ", text)  # a wrapped line
    lines = [line for line in map(_cleaned, text.splitlines()) if re.search(r"\w", line)]
    return " ".join(
        line if re.search(r"[,.;:!?。][\"')]*$", line) else f"{line}." for line in lines
    )


def in_parts(text: str, most_characters: int) -> list[str]:
    """Split the text into as few parts as possible, between sentences where possible."""
    parts: list[str] = []
    for sentence in re.split(r"(?<=[.!?])\s+", text):
        for words in textwrap.wrap(sentence, most_characters):
            if parts and len(parts[-1]) + len(words) < most_characters:
                parts[-1] += f" {words}"
            else:
                parts.append(words)
    return parts


def _cleaned(line: str) -> str:
    line = re.sub(rf"([$£€]) ?{_AMOUNT}", _money_in_words, line)
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    return " ".join(line.split())


def _money_in_words(found: re.Match[str]) -> str:
    return f"{found[2]} {_CURRENCIES[found[1]]}{'' if found[2] == '1' else 's'}"
