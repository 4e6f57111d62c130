"""Finding the numbers in a text, with their exact values and their units."""

import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import regex
from text_to_num import alpha2digit  # type: ignore[import-untyped]

from earmark.language.units import SECOND, UNIT_NAMES, Unit, unit_named

_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
#: The pattern of a number in digits. A dash after another number, as in "2-3", is not its sign.
NUMBER = (
    r"(?P<sign>(?<![\p{Latin}\d%)\]-]|\d )[-+])?"
    r"(?:(?P<clock>\d{1,9}(?::\d\d){1,2}(?:\.\d{1,30}|(?<=:\d\d:\d\d),\d{3})?)(?![\d:])"
    r"|(?:(?P<whole>\d{1,30}) (?=[1-9]\d?/))?(?<![/.])(?P<above>\d{1,30})/(?P<below>[1-9]\d{0,30})"
    r"(?![\d/]|\.\d)"
    r"|(?<!\d)(?P<decimal>(?:(?<!\d[,.])[1-9]\d{0,2}(?:,\d{3}){1,9}(?!,?\d)(?:\.\d{1,99})?"
    r"|\d{1,99}(?:\.\d{1,99})?|(?<![\w.])\.\d{1,99})(?:[eE][-+]?\d\d?(?!\d))?)(?!\d))"
    rf"(?: (?P<scale>(?i:{'|'.join(_SCALES)}))\b)?"
)
_QUANTITY = regex.compile(
    rf"(?<![\p{{Latin}}\d#]|\d[.:/^]){NUMBER}(?![.:/^]\d|(?:st|nd|rd|th)\b)"
    rf"(?:[ -]?(?P<unit>(?i:{UNIT_NAMES}))(?![\p{{Latin}}/])|(?P<kilo>[kK])\b)?"
)
_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    r"|(?<!\d )(?:hundred|thousand|million|billion))\b"
)
_NUMBER_WORDS = regex.compile(
    rf"\b(?:a (?=hundred|thousand|[mb]illion))?{_WORD}"
    rf"(?:(?:[ -]| point |(?<=hundred|thousand|illion) and |(?<=thousand|illion), ){_WORD})*",
    regex.IGNORECASE,
)
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5}
_PART_IN_WORDS = regex.compile(
    rf"\b(?:(\d+) and (?:a|(\d))|(\d))[ -]({'|'.join(_PARTS)})s?\b(?! notes?)", regex.IGNORECASE
)
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_DASHES = str.maketrans("‐‑‒–—−⁄’", "------/'")


class Quantity(NamedTuple):
    value: Fraction
    unit: Unit | None
    #: Its place in the text.
    start: int
    end: int

    def value_in(self, unit: Unit | None) -> Fraction:
        """A number without a unit is taken to be in the wanted one."""
        return self.value * self.unit.size / unit.size if self.unit and unit else self.value


def plain_signs(text: str) -> str:
    """One way to write each digit, dash and fraction. NFKC alone would turn 1½ into 11/2."""
    text = regex.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = regex.sub(f"[{_SUPERSCRIPTS}]+", r"^\g<0>", text)
    text = regex.sub(r"(?<=\d)[\u2009\u202f](?=\d{3}(?!\d))", ",", text)
    text = regex.sub(r"\p{Cf}", "", unicodedata.normalize("NFKC", text)).translate(_DASHES)
    return regex.sub(r"\d", lambda digit: str(int(digit[0])), text)


def in_digits(text: str) -> str:
    """The text with plain signs, and with digits in place of English number words."""

    def digits(words: regex.Match[str]) -> str:
        spelled = regex.sub(r"^a ", "one ", words[0].lower().replace(",", ""))
        return str(alpha2digit(spelled.replace("-", " "), "en", threshold=0))

    def fraction(part: regex.Match[str]) -> str:
        return f"{part[1] or ''} {part[2] or part[3] or 1}/{_PARTS[part[4].lower()]}".strip()

    text = _PART_IN_WORDS.sub(fraction, _NUMBER_WORDS.sub(digits, plain_signs(text)))
    text = regex.sub(r"(?i)^\W*(?:a )?half(?: an?(?= )|\W*$)", "1/2", text)
    text = regex.sub(r"\b(\d+)m(?:in)? ?(?=\d[\d.]*s\b)", r"\1 min ", text)  # as in 1m30s
    text = regex.sub(r"(?i)\b(?:minus|negative) (?=\.?\d)", "-", text)
    return regex.sub(r"(?i)\btwice\b", "2 times", regex.sub(r"(?i)^\W*once\W*$", "1 time", text))


def value_of(number: regex.Match[str]) -> Fraction:
    """The value of a match of `NUMBER`. A clock time gives its seconds."""
    if number["clock"]:
        parts = reversed(number["clock"].replace(",", ".").split(":"))
        value = sum((Fraction(part) * 60**place for place, part in enumerate(parts)), Fraction())
    elif number["above"]:
        value = int(number["whole"] or 0) + Fraction(int(number["above"]), int(number["below"]))
    else:
        value = Fraction(number["decimal"].replace(",", ""))
    value *= _SCALES.get((number["scale"] or "").lower(), 1)
    return -value if number["sign"] == "-" else value


def with_decimal_points(text: str) -> str:
    """In "2,5" the comma is a decimal point. In "2,500", "2, 5" and "2,5,1" it is not."""
    return regex.sub(r"(?<![\d.,:])(\d+),(\d\d?|\d{4,}|(?<=\b0,)\d+)(?![,.:]?\d)", r"\1.\2", text)


def find_quantities(text: str) -> list[Quantity]:
    """Those in a text from `in_digits`. "1 min 30 s" is one, and "2-3 s" is two in seconds."""
    found: list[Quantity] = []
    for quantity in _single_quantities(text):
        last, unit = found[-1] if found else None, quantity.unit
        between = text[last.end : quantity.start] if last else ""
        if last and unit and last.unit and last.unit.dimension == unit.dimension == "time":
            is_remainder = 0 <= quantity.value_in(last.unit) < 1 and unit.size < last.unit.size
            if is_remainder and between.strip(" ,") in ("", "and"):
                total = last.value_in(unit) + quantity.value
                found[-1] = Quantity(total, unit, last.start, quantity.end)
                continue
        if last and not last.unit and between.strip() in ("-", "~", ",", "to", "and", "or"):
            found[-1] = last._replace(unit=unit)
        found.append(quantity)
    return found


def _single_quantities(text: str) -> Iterator[Quantity]:
    for match in _QUANTITY.finditer(text):
        unit = SECOND if match["clock"] else unit_named(match["unit"] or "")
        yield Quantity(value_of(match) * (1000 if match["kilo"] else 1), unit, *match.span())
