"""Showing a workbook's numbers, dates and times as a spreadsheet in English shows them."""

import calendar
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Self

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"(?:{_LITERAL}|[^;])*")
_NUMBER_TOKEN = re.compile(rf"{_LITERAL}|General|E[+-]0+|.", re.IGNORECASE)
_DATE_TOKEN = re.compile(rf"{_LITERAL}|AM/PM|y+|m+|d+|h+|s+|\.0+|.", re.IGNORECASE)
_FRACTION = re.compile(r"(?P<whole>[#0]+ +)?[#?0]+/(?:(?P<fixed>[1-9]\d*)|(?P<free>[#?0]+))")
_PLACEHOLDERS = ("0", "#", "?")
#: This built-in format stands for the short date of the user's own country.
_SHORT_DATE = "mm-dd-yy"
_EPOCH = datetime(1899, 12, 31)
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}


class ShownCell(str):
    """The text that a formatted cell shows."""

    #: What the cell holds if it is a time in a recording, without the rounding of its format.
    as_time: object

    @classmethod
    def of(cls, text: str, as_time: object) -> Self:
        cell = cls(text.strip())
        cell.as_time = as_time
        return cell


def shown(value: object, number_format: str) -> object:
    """The cell as it is shown. Text and empty cells are returned as they are."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float() if number_format in ("General", "@"):
            return float(f"{value:.15g}") if isinstance(value, float) else value
        case int() | float():
            return ShownCell.of(_number(value, number_format), value)
        case date() | time() | timedelta():
            pattern = "yyyy-mm-dd" if number_format == _SHORT_DATE else _sections(number_format)[0]
            text = _date(value, pattern)
            # Whoever typed 1:05 meant minutes and seconds, but the cell holds hours and minutes.
            is_as_typed = re.fullmatch(r"\d+:\d\d", text) and "s" not in pattern.lower()
            return ShownCell.of(text, text if is_as_typed else value)
    return value


def _sections(number_format: str) -> list[str]:
    """The patterns for positive numbers, negative numbers and zero, as far as they are given."""
    sections, position = [], 0
    while position <= len(number_format) and (match := _SECTION.match(number_format, position)):
        sections.append(match[0])
        position = match.end() + 1
    return sections


def _literal(token: str) -> str:
    if currency := re.fullmatch(r"\[\$([^-\]]*).*\]", token):
        return currency[1]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:]}.get(token[0], "")  # The rest is padding or colour.


def _number(value: float, number_format: str) -> str:
    sections = _sections(number_format)
    if re.search(r"\[[<>=]", number_format):  # We do not evaluate conditions.
        return f"{value:.15g}"
    index = 1 if value < 0 else 2 if value == 0 else 0
    pattern = sections[index] if index < len(sections) else sections[0]
    sign = "-" if value < 0 and len(sections) == 1 else ""
    if fraction := _FRACTION.fullmatch(pattern.replace("\\ ", " ")):
        return sign + _fraction(abs(value), fraction)
    tokens = _NUMBER_TOKEN.findall(pattern)
    amount = Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%")
    return sign + _with_digits(amount, tokens)


def _with_digits(amount: Decimal, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _PLACEHOLDERS]
    shown_tokens = [f"{amount:f}" if p.lower() == "general" else _literal(p) for p in tokens]
    if not places:
        return "".join(shown_tokens)
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole_places, decimal_places = (
        [i for i in places if i < point],
        [i for i in places if i > point],
    )
    for index, token in enumerate(tokens):
        if token == "," and index > places[0]:  # After the last digit, a comma means thousands.
            amount /= 1000 if index > places[-1] else 1
            shown_tokens[index] = ""
        elif token[:2].upper() in ("E+", "E-"):
            exponent = amount.adjusted() if amount else 0
            amount = amount.scaleb(-exponent)
            shown_tokens[index] = f"E{exponent:+0{len(token) - 1}}"
    step = Decimal(1).scaleb(-len(decimal_places))
    rounded = amount.quantize(step, ROUND_HALF_UP, Context(prec=500))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill([tokens[index] for index in whole_places].count("0"))
    if whole and "," in tokens[places[0] : places[-1]]:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    for index in reversed(whole_places):  # The first place takes all the digits that are left.
        taken = len(whole) if index == whole_places[0] else 1
        whole, shown_tokens[index] = whole[: len(whole) - taken], whole[len(whole) - taken :]
    decimals = decimals.rstrip("0")
    for position, index in enumerate(decimal_places):
        shown_tokens[index] = decimals[position : position + 1] or tokens[index].strip("#?")
    return whole + "".join(shown_tokens)


def _fraction(amount: float, pattern: re.Match[str]) -> str:
    whole = int(amount) if pattern["whole"] else 0
    if pattern["fixed"]:
        denominator = int(pattern["fixed"])
        numerator = round((amount - whole) * denominator)
    else:
        nearest = Fraction(amount - whole).limit_denominator(10 ** len(pattern["free"]) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    if pattern["whole"] and numerator in (0, denominator):
        return str(whole + numerator // denominator)
    return f"{whole or ''} {numerator}/{denominator}".strip()


def _date(value: date | time | timedelta, pattern: str) -> str:
    tokens = _DATE_TOKEN.findall(pattern)
    decimals = max((len(token) - 1 for token in tokens if token.startswith(".0")), default=0)
    elapsed_s = round(_since_epoch(value).total_seconds(), decimals)
    moment = _EPOCH + timedelta(seconds=elapsed_s)
    codes = [token.lower() for token in tokens]
    units = [code.strip("[")[0] for code in codes if re.fullmatch(r"\[?[ymdhs]+\]?", code)]
    texts, seen = [], 0
    for token, code in zip(tokens, codes, strict=True):
        if re.fullmatch(r"\[[hms]+\]", code):
            texts.append(f"{int(elapsed_s // _SECONDS_IN[code[1]]):0{len(code) - 2}}")
        elif re.fullmatch("[ymdhs]+", code):
            is_minute = units[seen - 1 : seen] == ["h"] or units[seen + 1 : seen + 2] == ["s"]
            texts.append(_field(moment, code, is_minute, "am/pm" in codes))
        elif code == "am/pm":
            texts.append("AM" if moment.hour < 12 else "PM")
        elif code.startswith(".0"):
            texts.append(f".{moment.microsecond:06}"[: len(code)])
        else:
            texts.append(_literal(token))
        seen += bool(re.fullmatch(r"\[?[ymdhs]+\]?", code))
    return "".join(texts)


def _since_epoch(value: date | time | timedelta) -> timedelta:
    match value:
        case timedelta():
            return value
        case time():
            return datetime.combine(_EPOCH, value) - _EPOCH
        case datetime():
            return value - _EPOCH
    return value - _EPOCH.date()


def _field(moment: datetime, code: str, is_minute: bool, is_12_hour: bool) -> str:
    if code[0] == "y":
        return str(moment.year)[-2 if len(code) <= 2 else 0 :]
    if code[0] in "md" and len(code) > 2:
        is_month = code[0] == "m"
        name = (
            calendar.month_name[moment.month] if is_month else calendar.day_name[moment.weekday()]
        )
        return name[:3] if len(code) == 3 else name
    numbers = {
        "m": moment.minute if is_minute else moment.month,
        "d": moment.day,
        "h": (moment.hour - 1) % 12 + 1 if is_12_hour else moment.hour,
        "s": moment.second,
    }
    return f"{numbers[code[0]]:0{len(code)}}"
