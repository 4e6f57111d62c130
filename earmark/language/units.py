"""The units in which questions about sound are answered."""

from fractions import Fraction
from typing import NamedTuple

import regex


class Unit(NamedTuple):
    #: Only units of one dimension can be converted into each other.
    dimension: str
    size: Fraction


#: For each dimension, the size of each unit and the pattern of its names.
_UNITS = {
    "time": {
        "1": "s|secs?|seconds?|秒钟?",
        "1/1000": "ms|msecs?|milliseconds?|毫秒",
        "1/1000000": "[μu]s|microseconds?",
        "60": "mins?|minutes?|分钟?",
        "3600": "h|hrs?|hours?|小时",
    },
    "frequency": {"1": "hz|hertz|赫兹", "1000": "khz|kilohertz"},
    "level": {"1": "db(?: ?(?:fs|spl|hl)|a)?|decibels?|分贝"},
    "tempo": {"1": "bpm|beats? (?:per|a) minute|beats/min"},
    "speaking rate": {"1": "wpm|words? (?:per|a) minute"},
    "interval": {"1": "semitones?|half[ -]steps?", "12": "octaves?", "1/100": "cents?"},
    "angle": {"1": "°|deg|degrees?|度"},
    "share": {"1": "%|percent|per cent"},
    "length": {
        "1": "m|met(?:er|re)s?|米",
        "1/100": "cm|centimet(?:er|re)s?",
        "1/1000": "mm|millimet(?:er|re)s?",
        "1000": "km|kilomet(?:er|re)s?",
        "0.3048": "ft|foot|feet",
        "1609.344": "miles?",
    },
    "speed": {"1": "m/s", "5/18": "km/h|kph", "0.44704": "mph"},
    "mass": {"1": "g|grams?", "1000": "kg|kilograms?"},
}
_BY_PATTERN = {
    names: Unit(dimension, Fraction(size))
    for dimension, units in _UNITS.items()
    for size, names in units.items()
}
UNIT_NAMES = "|".join(_BY_PATTERN)
SECOND = Unit("time", Fraction(1))


def unit_named(name: str) -> Unit | None:
    """None for any other word, such as "barks"."""
    units = (u for names, u in _BY_PATTERN.items() if regex.fullmatch(f"(?i){names}", name))
    return next(units, None) if name else None


def is_time(name: str | None) -> bool:
    return (unit := unit_named(name or "")) is not None and unit.dimension == SECOND.dimension
