"""Splitting a transcript in any language into the words that are compared."""

import unicodedata
from functools import cache
from typing import Any

import regex

#: A number in digits, with the signs that are spoken with it.
NUMERAL = regex.compile(
    r"(?P<currency>[$€£])?(?P<digits>[0-9]+(?:[.,:][0-9]+)*)(?P<ending>%|(?:st|nd|rd|th|s)\b)?"
)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = r"[\p{L}\p{M}]"
_WORD = regex.compile(
    rf"{NUMERAL.pattern}|[{UNSPACED}&&{_LETTER}]|〇|[{_LETTER}--{UNSPACED}]+", regex.VERSION1
)
#: Marks such as [noise] and <unk> are not speech. Text in parentheses is.
_NOT_SPEECH = regex.compile(r"\[[^\]]*\]|<[^>]*>")
_INVISIBLE = regex.compile(r"[\p{Cf}--\u200b]|\u0640|(?<=i)\u0307", regex.VERSION1)

#: The language whose number words are tried first for a script.
_LANGUAGE_OF_SCRIPT = {
    "Hiragana": "ja",
    "Katakana": "ja",
    "Han": "zh",
    "Hangul": "ko",
    "Thai": "th",
    "Lao": "lo",
    "Khmer": "km",
    "Myanmar": "my",
    "Devanagari": "hi",
    "Tamil": "ta",
    "Arabic": "ar",
    "Hebrew": "he",
    "Cyrillic": "ru",
    "Greek": "el",
}
_COMMON_WORDS = {
    "en": "the and of to is it that you he she they we this with for are not have his her at on",
    "de": "der das und ist nicht ich ein eine zu mit auf wir sie um",
    "fr": "le les et est une des je il pas dans nous vous",
    "es": "el los las y es una que por con del hay tengo",
    "pt": "os um uma não com é ele eu tenho",
    "it": "gli che è di non sono per della",
    "nl": "het een ik niet van zijn en",
    "pl": "jest nie się na że mam",
    "tr": "bir ve bu için var",
    "id": "yang dan ini itu saya tidak ada",
    "vi": "và là của không tôi có",
}
UNKNOWN = ""


def language_of(text: str) -> str:
    """A guess from the script and the most common words. Plain letters are taken for English."""
    letters = regex.findall(r"\p{L}", text)
    if 10 * len(regex.findall(r"[\p{L}--\p{Latin}]", text, regex.VERSION1)) > len(letters):
        found = (
            code
            for name, code in _LANGUAGE_OF_SCRIPT.items()
            if regex.search(rf"\p{{{name}}}", text)
        )
        return next(found, UNKNOWN)
    words = _plain_words(text)
    counts = {
        code: sum(map(set(common.split()).__contains__, words))
        for code, common in _COMMON_WORDS.items()
    }
    commonest = max(counts, key=counts.__getitem__)
    if counts[commonest]:
        return commonest
    is_plain = all(map(str.isascii, letters))
    return "en" if is_plain else UNKNOWN


def words_of(text: str, language: str) -> list[str]:
    """Lower-case words with their vowel and tone marks. Numbers stay as they were written."""
    text = _NOT_SPEECH.sub(" ", unicodedata.normalize("NFKC", text))
    text = regex.sub(r"\d", lambda digit: str(int(digit[0])), text)
    return _english_words(text) if language == "en" else _plain_words(text)


def _plain_words(text: str) -> list[str]:
    return [word[0] for word in _WORD.finditer(_INVISIBLE.sub("", text.casefold()))]


def _english_words(text: str) -> list[str]:
    """Whisper's rules for contractions, titles, fillers and spelling, between the numerals.

    They would also drop the marks of other scripts, so those words are left out of them too.
    """
    text = text.translate(str.maketrans("()’", "  '")).lower()
    words, position = [], 0
    for kept in regex.finditer(rf"{NUMERAL.pattern}|[^\p{{Latin}}\P{{L}}]{_LETTER}*", text):
        words += _plain_words(_english_normaliser()(text[position : kept.start()]))
        words += _plain_words(kept[0])
        position = kept.end()
    return words + _plain_words(_english_normaliser()(text[position:]))


@cache
def _english_normaliser() -> Any:
    from whisper_normalizer.english import EnglishTextNormalizer

    normaliser: Any = EnglishTextNormalizer()
    # It would turn "nine billion" into one word. We spell digits out instead.
    normaliser.standardize_numbers = str
    return normaliser
