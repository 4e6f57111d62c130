"""Prepare written text for speech synthesis."""

import html
import re
import textwrap
import unicodedata

from earmark.language.transcript_words import UNKNOWN, language_of
from earmark.models.speech.english import in_words

_PLAIN_QUOTES = str.maketrans("‘’`“”", "'''\"\"")
#: An attribute needs a value, because "x<y and z>1" is not markup.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*'|[^\s<>]+))*\s*/?>"""
_BLOCK_TAG = re.compile(rf"</?(?:h[1-6]|p|div|li|[ou]l|br|tr|td|title){_ATTRIBUTES}", re.IGNORECASE)
#: Markup that web pages, word processors and quiz sites left in the text.
_MARKUP = re.compile(
    rf"(?:<\?xml:namespace )?prefix = st1 (?:ns = \S+ )?/>?|</?[a-zA-Z][\w:]*{_ATTRIBUTES}"
    r"|\[:[^\]]*\]|\bhttps?://"
)
#: NFKC would turn 1½ into 11/2, and 10² into 102.
_NOT_A_RAISED_DIGIT = re.compile(r"[^¼-¾⅐-⅞⁰¹²³⁴-⁹⁻]+")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Remove blanks, bullets, and brackets whose content was deleted.
        (r"[_*#|~^•·●■◆★☆]+", " "),
        (r"[(\[][\s,.;]*[)\]]", " "),
        # An engine runs the words around an ellipsis together.
        (r"\.{3,}\s*(?=[a-z])", ", "),
        (r"\.{3,}", "."),
        (r"\s*(?:--+|—|\s-\s)\s*", ", "),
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
    text = _NOT_A_RAISED_DIGIT.sub(
        lambda m: unicodedata.normalize("NFKC", m[0]), html.unescape(text)
    )
    text = _MARKUP.sub(" ", _BLOCK_TAG.sub("\n\n", text.translate(_PLAIN_QUOTES)))
    text = re.sub(r"(?<=[\w,])[ \t]*\n[ \t]*(?=[a-z])", " ", text)  # a wrapped line
    # A short text with a sign or an accent may have no known language.
    written = (
        map(in_words, text.splitlines())
        if language_of(text) in ("en", UNKNOWN)
        else text.splitlines()
    )
    lines = [line for line in map(_cleaned, written) if re.search(r"\w", line)]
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
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    return " ".join(line.split())
