"""Replacing the numerals in a transcript by the words that were spoken.

"1905" may have been "nineteen oh five" or "one nine zero five". The other transcript decides: a
numeral is right if any way to say it is what stands there.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

import regex

from earmark.language.number_words import NumberKind, spellings
from earmark.language.transcript_words import NUMERAL, UNKNOWN, words_of

#: These are tried too, because the language of a short text is only a guess.
_OTHER_LANGUAGES = (
    "en",
    "de",
    "fr",
    "es",
    "pt",
    "it",
    "nl",
    "pl",
    "tr",
    "id",
    "vi",
    "zh_Hant",
    "uk",
)
_MOST_DIGITS_OF_A_NUMBER = 15
_THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*")
_DECIMAL_POINTS = {
    "en": "point",
    "de": "komma",
    "fr": "virgule",
    "es": "coma",
    "zh": "点",
    "ja": "点",
}
_PERCENT = {
    "en": ("{} percent", "{} per cent"),
    "de": ("{} prozent",),
    "fr": ("{} pour cent",),
    "es": ("{} por ciento",),
    "zh": ("百分之{}",),
    "ja": ("{} パーセント",),
}
_CURRENCIES = {"$": ("dollar", "cent"), "€": ("euro", "cent"), "£": ("pound", "pence")}


def spelled_out(words: Sequence[str], other: Sequence[str], language: str) -> list[str]:
    """The words, with each numeral said in the way that fits the other transcript best."""
    other_text, spelled = f" {' '.join(other)} ", list[str]()

    @cache
    def said(numeral: str, before: tuple[str, ...], after: tuple[str, ...]) -> list[str]:
        return _best_way(_ways_to_say(numeral, language), before, after, other_text).split()

    for index, word in enumerate(words):
        if NUMERAL.fullmatch(word):
            spelled += said(word, tuple(spelled[-1:]), tuple(words[index + 1 : index + 2]))
        else:
            spelled.append(word)
    return spelled


def _best_way(ways: Sequence[str], before: Sequence[str], after: Sequence[str], other: str) -> str:
    def fit(way: str) -> tuple[int, int]:
        neighbours = ([*before, way], [way, *after], [*before, way, *after])
        return sum(f" {' '.join(words)} " in other for words in neighbours), len(way.split())

    return max((way for way in ways if f" {way} " in other), key=fit, default=ways[0])


@lru_cache(maxsize=4096)
def _ways_to_say(numeral: str, language: str) -> tuple[str, ...]:
    """As words of the transcript's language, with the most usual way first."""
    languages = filter(None, dict.fromkeys([language, *_OTHER_LANGUAGES]))
    # The rules of English would take the Portuguese "um" for a filler, and so read 10 as "zero".
    ways = (
        " ".join(words_of(way, language if each == language else UNKNOWN))
        for each in languages
        for way in _said(numeral, each)
    )
    return (*dict.fromkeys(filter(None, ways)), numeral)


def _said(numeral: str, language: str) -> Iterator[str]:
    if not (match := NUMERAL.fullmatch(numeral)):
        return
    digits, ending = match["digits"], match["ending"]
    if ending in ("st", "nd", "rd", "th"):
        yield from _whole(digits.replace(",", ""), language, ["ordinal"])
        return
    for amount in _amounts(digits, language):
        if ending == "%":
            yield from (form.format(amount) for form in _PERCENT.get(language, ("{}",)))
        elif ending == "s":  # "the 1990s"
            yield regex.sub("y$", "ie", amount) + "s"
        elif match["currency"]:
            yield from _money(amount, digits, *_CURRENCIES[match["currency"]])
        else:
            yield amount


def _money(amount: str, digits: str, unit: str, small_unit: str) -> Iterator[str]:
    yield from (f"{amount} {unit}s", f"{amount} {unit}", amount)
    if parts := regex.fullmatch(r"(\d{1,9})\.(\d\d)", digits):
        whole, cents = (spellings(int(part), "en")[0] for part in parts.groups())
        endings = (
            ("",)
            if parts[2] == "00"
            else (cents, f"{cents} {small_unit}s", f"and {cents} {small_unit}s")
        )
        yield from (f"{whole} {unit}{s} {ending}" for s in ("s", "") for ending in endings)


def _amounts(digits: str, language: str) -> Iterator[str]:
    groups = regex.split("[.,:]", digits)
    if len(groups) == 1 or (_THOUSANDS.fullmatch(digits) and (language != "en" or "," in digits)):
        yield from _whole("".join(groups), language, ["cardinal", "year", "ordinal"])
    if len(groups) == 2:
        point = "" if ":" in digits else _DECIMAL_POINTS.get(language, "")
        firsts = _whole(groups[0], language, ["cardinal"])
        seconds = [
            *_digit_by_digit(groups[1], language),
            *_whole(groups[1], language, ["cardinal"]),
        ]
        for first, joint, second in product(firsts, (point, ""), seconds):
            yield f"{first} {joint} {second}"
        if not groups[1].strip("0"):  # "7:00"
            yield from (f"{first} {word}" for first in firsts for word in ("", "o'clock"))
    if len(groups) > 1:
        yield " ".join(_whole(group, language, ["cardinal"])[0] for group in groups)


def _whole(digits: str, language: str, kinds: Sequence[NumberKind]) -> list[str]:
    one_by_one = _digit_by_digit(digits, language)
    if len(digits) > _MOST_DIGITS_OF_A_NUMBER:
        return one_by_one
    ways = [way for kind in kinds for way in spellings(int(digits), language, kind)]
    if language == "en":
        ways += [
            regex.sub(r"(hundred|thousand) (?!\w+ hundred|thousand|million)", r"\1 and ", way)
            for way in ways
        ]
        ways += [regex.sub("^one (?=hundred|thousand|[mb]illion)", "a ", way) for way in ways]
        if len(digits) == 3 and digits[1] != "0":  # "room two fifteen"
            ways.append(
                f"{spellings(int(digits[0]), 'en')[0]} {spellings(int(digits[1:]), 'en')[0]}"
            )
    return [*one_by_one, *ways] if digits.startswith("0") else [*ways, *one_by_one]


def _digit_by_digit(digits: str, language: str) -> list[str]:
    said = " ".join(spellings(int(digit), language)[0] for digit in digits)
    return [said, said.replace("zero", "oh").replace("〇", "零"), said.replace("一", "幺")]
