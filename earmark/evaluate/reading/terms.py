"""Text as a list of terms, in which different spellings of the same words are equal.

"The dogs bark three times" and "dog barking, 3 times" have the same terms.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from text_to_num import text2num  # type: ignore[import-untyped]

from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.words import CJK, LANGUAGES, LETTER, WORDS
from earmark.language.number_words import spellings

#: The term at the end of a sentence, so that no option is found across two sentences.
_STOP = "."

_TOKEN = lazy_pattern(
    # A minus sign belongs to the number, but the dash in "2-4" or "2 -4" does not.
    rf"(?P<digits>(?:(?<![^\s(\[=:\"'{CJK}])(?<!\d )-)?"
    # "2,5" may be a decimal, but "2,5,1" is a list.
    r"(?:(?<![\d,])\d+,\d\d?(?![\d]|[,.]\d)|\d+(?:(?:[.:/^]|[, ](?=\d{3}(?!\d)))\d+)*\+?"
    r"|(?<![\w.])\.\d+))"
    r"|(?P<chinese>[〇零一二两兩三四五六七八九十百千]+(?=[次回秒位名種种つで]|[^\w]|$)"
    r"|[二两兩三四五六七八九十]+(?=[个個人]))"
    rf"|(?P<word>[^\W\d_{CJK}]+(?:'[a-z]+)?[#♯♭+]*|[{CJK}%<>](?<!->))"
    rf"|(?P<stop>[.!?](?!{LETTER})|\n)"
)
_THOUSANDS = lazy_pattern(r"-?\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?")
_DECIMAL = lazy_pattern(r"-?\d*\.\d+")
_ENDING = lazy_pattern(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e|(?<=ia)n)$")
_DOUBLED_CONSONANT = lazy_pattern(r"(?<=\w{2})([b-df-hj-np-tv-z])\1$")
_ACCENT = lazy_pattern(r"(?<=[a-z])[\u0300-\u036f]+")
_LONGEST_NUMBER_WORDS = 12

_SAME_AS = {
    "once": "1 time",
    "twice": "2 time",
    "thrice": "3 time",
    "bpm": "beat per minute",
    "%": "percent",
    "hz": "hertz",
    "db": "decibel",
    "maj": "major",
}
_UNITS = {"s": "second", "sec": "second", "secs": "second", "ms": "millisecond", "min": "minute"}
#: Numbers in another language that are also English words or articles.
_NOT_NUMBERS = lazy_pattern(r"once|elf|seize|cent|null|un[aeo]?|ein(?:e[mnrs]?)?")
#: Words that make the number beside them part of another number.
_PARTS_OF_NUMBERS = frozenset(
    {"hundred", "thousand", "million", "billion", "dozen", "point"}
    | {"half", "third", "thirds", "quarter", "quarters"}
)
_ONE_AS_PRONOUN = lazy_pattern(
    r"\b(?:the|this|that|which|no|each|every|any|\w+est|last|first|other|right|correct|likely) one$"
    r"|\bat once$",
    re.IGNORECASE,
)
_NOT_A_COUNT_AFTER = lazy_pattern(
    r"one (?:of|another|can|could|might|would)\b|once (?:the|a|it|again)\b"
)


class Term(NamedTuple):
    text: str
    start: int
    end: int
    is_number: bool = False


def find_terms(text: str) -> list[Term]:
    return [term for term in _all_terms(text) if not _is_small(term, text)]


@lru_cache(maxsize=4096)
def terms_of(text: str) -> tuple[str, ...]:
    """The terms of a short text, such as an option, without their positions."""
    return tuple(term.text for term in find_terms(text) if term.text != _STOP)


def is_number(term: str) -> bool:
    return term.lstrip("-")[:1].isdigit()


def _all_terms(text: str) -> Iterator[Term]:
    tokens = list(_TOKEN.finditer(text))
    index, number_end = 0, -2
    while index < len(tokens):
        token = tokens[index]
        number, length = _number_at(tokens, index, text)
        start, end = token.start(), tokens[index + length - 1].end()
        word = token[0].casefold()
        if number is not None:
            yield Term(number, start, end, is_number=True)
            number_end = end
        elif token["stop"]:
            yield Term(_STOP, start, end)
        elif word == "min" and text[start - 1 : start] == ":":  # as in the chord "A:min"
            yield Term("minor", start, end)
        elif word in _UNITS and start - number_end <= 1:
            yield Term(_stem(_UNITS[word]), start, end)
        elif word in _SAME_AS and not _is_no_count(text, start, end):
            for part in _SAME_AS[word].split():
                yield Term(_stem(part), start, end, is_number(part))
        else:
            yield Term(_stem(word), start, end, is_number=word in ("one", "once"))
        index += length


def _number_at(tokens: list[re.Match[str]], index: int, text: str) -> tuple[str | None, int]:
    """The number that starts at this token, if any, and how many tokens it has."""
    first = tokens[index]
    is_word = first[0].casefold() in _number_words() and (first["chinese"] or first[0] < "\u2e80")
    if not (first["digits"] or is_word):
        return None, 1
    run = _number_run(tokens[index : index + _LONGEST_NUMBER_WORDS], text)
    if _PARTS_OF_NUMBERS.intersection(run[1:]):
        try:
            return str(text2num(" ".join(run), "en")), len(run)
        except ValueError:  # "Two and a half" gets a term that no whole number has.
            return " ".join(_numbers().get(word, word) for word in run), len(run)
    if first["digits"]:
        return _plain_digits(first[0]), 1
    for length in range(len(run), 0, -1):
        if number := _numbers().get(" ".join(run[:length])):
            is_count = length > 1 or not _is_no_count(text, *first.span())
            return (number, length) if is_count else (None, 1)
    return None, 1


def _number_run(tokens: list[re.Match[str]], text: str) -> list[str]:
    """The words, from the first token on, that may belong to one number."""
    run = [tokens[0][0].casefold()]
    for before, token in pairwise(tokens):
        word = token[0].casefold()
        joints = (" ", ", ") if run[-1] in ("thousand", "million") else (" ", "-")
        is_part = word in _number_words() or word in _PARTS_OF_NUMBERS or word in ("and", "a")
        if not is_part or text[before.end() : token.start()] not in joints:
            break
        run.append(word)
    while run[-1] in ("and", "a"):
        run.pop()
    return run


def _is_no_count(text: str, start: int, end: int) -> bool:
    return bool(
        _ONE_AS_PRONOUN.search(text, max(0, start - 20), end)
        or _NOT_A_COUNT_AFTER.match(text[start : end + 10].lower())
    )


def _plain_digits(digits: str) -> str:
    if _THOUSANDS.fullmatch(digits):
        digits = re.sub("[, ]", "", digits)
    if _DECIMAL.fullmatch(digits):
        return re.sub(r"^(-?)\.", r"\g<1>0.", digits).rstrip("0").removesuffix(".")
    return digits


@cache
def _numbers() -> dict[str, str]:
    """The digits for each number word up to a hundred, in every language."""
    return {
        words: str(number)
        for language in (*LANGUAGES, "zh_Hant")
        for number in range(101)
        for spelling in spellings(number, language)
        if not _NOT_NUMBERS.fullmatch(words := spelling.casefold().replace("-", " "))
    }


@cache
def _number_words() -> frozenset[str]:
    return frozenset(word for words in _numbers() for word in words.split())


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    stem = _ENDING.sub("", re.sub(r"(?<=\w{2})ies$", "y", word.removesuffix("'s")))
    return _DOUBLED_CONSONANT.sub(r"\1", stem).replace("♯", "#")


def _is_small(term: Term, text: str) -> bool:
    written = text[term.start : term.end]
    if written == "A":  # It may be a note, or the name of a speaker.
        following = text[term.end : term.end + 12]
        if not re.match(" [a-zA-Z]", following) or WORDS.musical_keys.match(following, 1):
            return False
    return bool(WORDS.small_words.fullmatch(written))
