"""Words for the written forms that speech engines misread in English.

Each rule applies only where the form has one reading. All else is left to the engine.
"""

import re
import unicodedata
from collections.abc import Callable

from earmark.language.number_words import spellings

_AMOUNT = r"\d(?:[\d,]*\d)?(?:\.\d+)?"
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_SCALES = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion"}
_SCALE = r"(?i:bn|mn|[kmb]| (?:thousand|[mb]illion|trillion))\b"
_POWERS = {"2": "squared", "3": "cubed"}
_ROMAN = {
    tens + ones: 10 * len(tens) + value
    for tens in ("", "X", "XX", "XXX")
    for value, ones in enumerate(("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"))
    if tens + ones
}
_NUMERAL = "|".join(_ROMAN)
_NUMBERED = "War|Chapter|Part|Act|Scene|Volume|Book|Section|Phase|Stage|Type|Class|Level|Grade"
_RULERS = (
    "Henry|Edward|George|William|Charles|James|Richard|Louis|Elizabeth|Mary|Philip|Peter|Paul|John"
    "|Catherine|Frederick|Napoleon|Nicholas|Alexander|Benedict|Leo|Pius|Ramses|Wilhelm"
)
_BEFORE_A_NAME = {"Mr": "Mister", "Mrs": "Mrs", "Ms": "Miz", "Prof": "Professor", "Mt": "Mount"}
_AFTER_A_NAME = {"Jr": "Junior", "Sr": "Senior"}


def in_words(line: str) -> str:
    for pattern, replacement in _RULES:
        line = re.sub(pattern, replacement, line)
    return line


def _money(found: re.Match[str]) -> str:
    def scaled(amount: str, scale: str | None) -> str:
        word = (scale or "").strip().lower()
        return f"{amount} {_SCALES.get(word, word)}".strip()

    amount = scaled(found["low"], found["low_scale"])
    if found["high"]:
        amount += f" to {scaled(found['high'], found['high_scale'])}"
    country = f"{found['country']} " if found["country"] else ""
    return f"{amount} {country}{_CURRENCIES[found['sign']]}{'' if amount == '1' else 's'}"


def _fraction(found: re.Match[str]) -> str:
    above, below = map(int, re.split("[⁄/]", unicodedata.normalize("NFKC", found[2])))
    part = {2: "half", 4: "quarter"}.get(below) or spellings(below, "en", "ordinal")[0]
    words = f"{spellings(above, 'en')[0]} {part}s" if above > 1 else f"a {part}"
    return f"{found[1]} and {words}" if found[1] else words.replace("a ", "one ", above == 1)


def _power(found: re.Match[str]) -> str:
    power = unicodedata.normalize("NFKC", found[0]).lstrip("^").replace("−", "-")
    return " " + _POWERS.get(power, f"to the power of {power.replace('-', 'minus ')}")


def _range(found: re.Match[str]) -> str:
    is_phone_number = re.fullmatch(r"\d{3}-\d{3}[1-9]|\d{3}-0\d{3}|\d{3}-\d\d[1-9]0", found[0])
    return found[0] if is_phone_number else f"{found[1]} to {found[2]}"


def _ruler(found: re.Match[str]) -> str:
    return f"{found[1]} the {spellings(_ROMAN[found[2]], 'en', 'ordinal')[0]}"


_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (
        rf"(?:\b(?P<country>[A-Z]{{2,3}}))?(?P<sign>[$£€]) ?"
        rf"(?P<low>{_AMOUNT})(?P<low_scale>{_SCALE})?"
        rf"(?:[-–](?P=sign)?(?P<high>{_AMOUNT})(?P<high_scale>{_SCALE})?)?(?![\w¼-¾]|[.,]\d)",
        _money,
    ),
    (r"(?:(\d+) ?)?([¼-¾⅐-⅞])", _fraction),
    (r"\b(\d+) (1/[2348]|2/3|3/[48]|[57]/8)(?![\d/])", _fraction),
    # After a whole word, a raised digit marks a footnote.
    (r"(?:(?<=\d)|(?<=\b[a-z])|(?<=\b[ckm]m))(?:⁻?[⁰¹²³⁴-⁹]+|\^-?\d+)", _power),
    (r"(?<=\b[A-G])#", " sharp "),
    (r"#(?=\d)", "number "),
    (r"\bNo\. ?(?=\d)", "number "),
    (r"(?<![\w~])~ ?(?=\d)", "about "),
    (r"(?<=\d) ?\* ?(?=\d)", " times "),
    (r"(?<=\d) - (?=\d[\d.]* ?=)", " minus "),
    (r"(?<![\d-])(\d{1,4}(?::\d\d)?)(?:--?|[–~]| [-–] )(\d{1,4})\b(?!-)", _range),
    (r"\s+&\s+|(?<=[a-z])&(?=\w)", " and "),
    # "I" is a numeral only after "World War", because elsewhere it may be the speaker.
    (rf"\b({_NUMBERED}) (?!(?<!World War )I\b)({_NUMERAL})\b", lambda m: f"{m[1]} {_ROMAN[m[2]]}"),
    (rf"\b({_RULERS}) (?![IVX]\b)({_NUMERAL})\b", _ruler),
    # An engine ends the sentence at the full stop of a title.
    (rf"\b({'|'.join(_BEFORE_A_NAME)})\. ?(?=[A-Z]|and\b)", lambda m: f"{_BEFORE_A_NAME[m[1]]} "),
    (r"(^|\b[a-z]+ |[^\w ] ?)Dr\. ?(?=[A-Z])", r"\1Doctor "),  # but not "Elm Dr."
    (r"\b(Jr|Sr)\b(?:\.(?=,| [a-z]))?", lambda m: _AFTER_A_NAME[m[1]]),
    (r"\bvs\.? ", "versus "),
]
