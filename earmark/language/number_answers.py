"""The kind `number`: `within_tolerance`.

A reply is right if it gives one value, which differs from the answer by no more than the tolerance.
The tolerance is absolute, as in `0.5` or `50 ms`, or a share of the answer, as in `5%`. Without
one, the values must be equal. Units are converted, and a bare number is in the item's unit. A
range, a bound such as "over 5" and a list of values are not answers.
"""

from fractions import Fraction

import regex

from earmark.language.quantities import Quantity, find_quantities, in_digits, with_decimal_points
from earmark.language.short_answers import exact_match
from earmark.language.units import UNIT_NAMES, Unit, unit_named

_BOUND_BEFORE = regex.compile(
    r"(?:[<>≤≥≠]=?|\b(?:than|least|most|over|under|above|below|up to|not|no|n't(?: be)?))\W?$",
    regex.IGNORECASE,
)
_BOUND_AFTER = regex.compile(r"\+(?! ?[\d/-])|(?: \w+)? or (?:more|less|fewer)", regex.IGNORECASE)
_NOTHING = regex.compile(r"\W*(?:none|never)\W*", regex.IGNORECASE)
_LARGEST_FOREIGN_NUMBER = 20


def within_tolerance(answer: Fraction, value: Fraction, tolerance: Fraction) -> float:
    return float(abs(value - answer) <= tolerance)


def parse_number(answer: str, unit: str | None = None) -> Fraction:
    """The value of an answer, in the unit. Raises ValueError unless it is exactly one number."""
    text, wanted = _prepared(answer), unit_named(unit or "")
    found = find_quantities(text)
    if len(found) != 1 or not regex.fullmatch(
        r"[$€£]?\n[\p{L} ./]*", f"{text[: found[0].start]}\n{text[found[0].end :]}"
    ):
        raise ValueError(f"'{answer:.60}' is not one number; write it like 3, -2.5 or 440 Hz")
    if unit and (own := found[0].unit) and own.dimension != (wanted and wanted.dimension):
        raise ValueError(f"'{answer:.60}' cannot be converted to the unit {unit}; correct one")
    return found[0].value_in(wanted)


def written_unit(answer: str) -> str | None:
    """The unit at the end of an answer, if it is one that can be converted."""
    text = _prepared(answer)
    if name := regex.search(rf"(?i)(?<=\d ?)(?:{UNIT_NAMES})(?=\.?$)", text):
        return name[0]
    return "s" if regex.search(r"\d:\d\d", text) else None


def parse_tolerance(tolerance: str | None, answer: Fraction, unit: str | None = None) -> Fraction:
    """The largest accepted difference, in the unit. Raises ValueError if it is unreadable."""
    text = regex.sub(r"^(?:±|\+/?-) ?", "", (tolerance or "0").strip())
    share = regex.fullmatch(r"(.*?) ?(?:[%％]|percent)", text)
    try:
        value = parse_number(share[1] if share else text, unit or None)
    except ValueError:
        value = None
    if value is None or value < 0 or (not share and not unit and written_unit(text)):
        raise ValueError(
            f"the tolerance '{tolerance}' does not fit the answer; write a number in the answer's "
            "unit, such as 0.5, or a share, such as 5%"
        )
    return abs(answer) * value / 100 if share else value


def read_number(reply: str, unit: str | None = None, question: str = "") -> Fraction | None:
    """The one value that the reply gives, in the unit."""
    text, wanted = _prepared(reply), unit_named(unit or "")
    if not (found := find_quantities(text)):
        return _in_other_words(text)
    asked = {(each.value, each.unit) for each in find_quantities(_prepared(question))}
    fitting = _fitting(found, wanted)
    # In "In clip 2, I hear 3 barks", the 2 only repeats the question. In "2 or 3" it does not.
    if not regex.search(r"\d ?(?:[-~,]|to|or|and) ?\d", text):
        fitting = [each for each in fitting if (each.value, each.unit) not in asked] or fitting
    values = {each.value_in(wanted) for each in fitting}
    if len(values) != 1 or any(_is_bound(each, text) for each in fitting):
        return None
    return values.pop()


def _prepared(text: str) -> str:
    text = with_decimal_points(in_digits(regex.sub(r"(?i)\b(?:the|this|which|no) one\b", "", text)))
    return regex.sub(r"(?<=\b[1-9]\d{0,2}(?: \d{3}){0,5}) (?=\d{3}\b)", ",", text).strip()


def _fitting(found: list[Quantity], unit: Unit | None) -> list[Quantity]:
    bare = [each for each in found if not each.unit]
    if unit is None:
        return bare or found
    return [each for each in found if each.unit and each.unit.dimension == unit.dimension] or bare


def _is_bound(quantity: Quantity, text: str) -> bool:
    before = text[max(0, quantity.start - 20) : quantity.start]
    return bool(_BOUND_BEFORE.search(before) or _BOUND_AFTER.match(text, quantity.end))


def _in_other_words(text: str) -> Fraction | None:
    """A count in another language, or "none"."""
    if _NOTHING.fullmatch(text):
        return Fraction()
    word = regex.sub(r"[次个個回声聲人位]\W*$", "", text)
    counts = range(_LARGEST_FOREIGN_NUMBER + 1) if word and len(word.split()) == 1 else ()
    return next((Fraction(count) for count in counts if exact_match(str(count), word)), None)
