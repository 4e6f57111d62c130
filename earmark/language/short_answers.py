"""The kind `open`: `exact_match` and `token_f1`.

Two answers match if they have the same words in the same order. Letter case, punctuation, English
articles and British spelling do not count. Letters, signs and the order do. A number counts as its
value, in digits or in words. Two fractions must be the same, because 3/4 and 6/8 are two metres.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex

from earmark.language.number_words import NumberKind, spellings
from earmark.language.quantities import NUMBER, in_digits, plain_signs, value_of
from earmark.language.transcript_words import UNSPACED, language_of, words_of

_TOKEN = regex.compile(
    rf"(?P<code>\d+(?:\.\d+){{2,}}|\d{{100,}})|{NUMBER}"
    rf"|(?P<word>[{UNSPACED}&&[\p{{L}}\p{{M}}]]|[[\p{{L}}\p{{M}}]--{UNSPACED}]+(?:'[a-z]+)?)"
    r"|[[\p{S}#%/@]--[`|]]|(?<=\d ?)[*:](?= ?\d)|(?<=\b[A-Z]{1,2})-(?!\w| \w)",
    regex.VERSION1,
)
_SAME_AS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        (r"-+>|=>|→", ","),
        (r"(?<=\b[A-Ga-g])[#♯]", " sharp "),
        (r"(?<=\b[A-G])b(?=m?\d*\b)|♭", " flat "),
        (r"(?<=\b[A-G]|sharp |flat )M(?=\d)", "maj"),  # CM7 and Cm7 are two chords
        (r"(?<=\d) ?- ?(?=\d)|(?<=\d) ?~ ?(?=\d)", " to "),
        (r"\$ ?(\d(?:[\d,.]*\d)?)", r"\1 dollars"),
        (r"%|\bper cent\b", " percent "),
        (r"&", " and "),
        # The letter is no article in "A minor", "A or B", "A B" and "vitamin A tablets".
        (
            r"(?:^\W*A|\ba) (?=\w\w)"
            r"(?!(?i:major|minor|sharp|flat|and|or|then|to|is|before|after)\b)",
            "",
        ),
        (r"(?i)\b(?:an|the) (?=\w)", ""),
    )
]
#: The language of one word cannot be guessed, so these are tried too.
_LANGUAGES = ("en", "de", "fr", "es", "zh_Hant")
_ALSO_ENGLISH = {"once", "elf", "seize", "cent", "null", "mille", "dos", "hut"}


def exact_match(answer: str, reply: str) -> float:
    wanted, said = _compared(answer, reply)
    return float(bool(said) and said == wanted)


def token_f1(answer: str, reply: str) -> float:
    wanted, said = _compared(answer, reply)
    shared = (Counter(wanted) & Counter(said)).total()
    return 2 * shared / (len(wanted) + len(said)) if shared else 0.0


@lru_cache(maxsize=4096)
def comparable(text: str) -> tuple[str, ...]:
    """A value that is equal for the usual spellings of one answer."""
    return _tokens(in_digits(text), language_of(text), keeps_fractions=True) or (text,)


def _compared(answer: str, reply: str) -> tuple[Sequence[str], Sequence[str]]:
    language = language_of(answer)
    first, second = in_digits(answer), in_digits(reply)
    keeps_fractions = all(regex.search(r"\d/\d", text) for text in (first, second))
    wanted, said = (_tokens(text, language, keeps_fractions) for text in (first, second))
    if not wanted:  # The answer is only punctuation.
        return answer.split(), reply.split()
    if wanted != said and (_spells(answer, reply) or _spells(reply, answer)):
        return wanted, wanted
    return wanted, said


@lru_cache(maxsize=4096)
def _tokens(text: str, language: str, keeps_fractions: bool = False) -> tuple[str, ...]:
    for pattern, replacement in _SAME_AS:
        text = pattern.sub(replacement, text)
    return tuple(
        token
        for match in _TOKEN.finditer(text)
        for token in _as_compared(match, language, keeps_fractions)
    )


def _as_compared(match: regex.Match[str], language: str, keeps_fractions: bool) -> Iterator[str]:
    if word := match["word"]:
        # A transcript leaves out words such as "hmm", which here may be the answer.
        yield from _words(word, language) or [word.casefold()]
    elif match["clock"]:
        yield f"{value_of(match)} on the clock"
    elif match["decimal"] or (_is_in_lowest_terms(match) and not keeps_fractions):
        yield str(value_of(match))
    else:
        yield match[0]


def _is_in_lowest_terms(match: regex.Match[str]) -> bool:
    """Any other fraction is no way to write a number: the metre 4/4 is not 1."""
    return bool(match["above"]) and math.gcd(int(match["above"]), int(match["below"])) == 1


@lru_cache(maxsize=65536)
def _words(word: str, language: str) -> list[str]:
    return words_of(word, language)


def _spells(with_digits: str, with_words: str) -> bool:
    """Whether the texts are the same if their one number is a year, an ordinal or not English."""
    text, other = plain_signs(with_digits), plain_signs(with_words)
    number = regex.fullmatch(r"(\D*)(\d{1,9})(st|nd|rd|th)?(\D*)", text)
    if not number or regex.search(r"\d", other) or regex.search(r"[-.]$", number[1]):
        return False
    kinds: list[NumberKind] = ["ordinal"] if number[3] else ["cardinal", "year"]
    said = _tokens(other, "")
    return any(
        _tokens(f"{number[1]} {words} {number[4]}", "") == said
        for language in filter(None, dict.fromkeys([language_of(other), *_LANGUAGES]))
        for kind in kinds
        for words in spellings(int(number[2]), language, kind)
        if words not in _ALSO_ENGLISH
    )
