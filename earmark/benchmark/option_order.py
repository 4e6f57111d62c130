"""Options whose meaning depends on the other options, and so on their order."""

import re
from collections.abc import Sequence

_LABEL = r"\(?[A-H]\)?"
_REFERS_TO_EARLIER = re.compile(
    r"\b(?:all|none|both|neither|any|either)\b(?: \w+){0,3} (?:above|preceding|previous ones)\W*$"
    r"|\b(?:the|(?:all|none|both|neither)(?: of)?) above\b(?! (?:-|ground|sea))"
    r"|\b(?:all|none|both|neither)\b.*\b(?:above (?:is|are)|above[- ]mentioned|mentioned above)\b"
    r"|以上|上述",
    re.IGNORECASE,
)
_REFERS_TO_THE_REST = re.compile(
    r"^\W*(?:all|none|neither|both) of (?:these|them)\W*$", re.IGNORECASE
)
_REFERS_TO_LATER = re.compile(
    r"\b(?:all|none|both|neither) of the (?:following|below)\b", re.IGNORECASE
)
_REFERS_BY_LABEL = re.compile(
    rf"^\W*(?i:both |neither |either |only |options? )*{_LABEL}(?:, ?{_LABEL})*,? ?"
    rf"(?i:and|or|nor|&|和|与) ?{_LABEL}(?i: only| (?:is|are)(?: \w+){{1,2}})?\W*$"
    rf"|\b(?i:option|choice)s? {_LABEL}(?!\w)"
)
# "3 times and above" and "3次以上" are quantities.
_QUANTITY = re.compile(r"\d.{0,6}以上|[一二两三四五六七八九十].?以上|\b(?:and|or) above")


def points_at_others(choice: str) -> bool:
    return _refers_to_earlier(choice) or bool(
        _REFERS_TO_LATER.search(choice) or _REFERS_BY_LABEL.search(choice)
    )


def order_dependent_options(choices: Sequence[str]) -> list[str]:
    """The options that name others by their place or letter. "None of these" does not."""
    return [
        choice
        for position, choice in enumerate(choices)
        if (_refers_to_earlier(choice) and not _REFERS_TO_THE_REST.search(choice))
        or _fixes_the_order(position, choices)
    ]


def movable_options(choices: Sequence[str]) -> int:
    """How many of the first options can change places while every option keeps its meaning."""
    if any(_fixes_the_order(position, choices) for position in range(len(choices))):
        return 0
    return next((i for i, choice in enumerate(choices) if _refers_to_earlier(choice)), len(choices))


def _refers_to_earlier(choice: str) -> bool:
    refers = _REFERS_TO_EARLIER.search(choice) or _REFERS_TO_THE_REST.search(choice)
    return bool(refers) and not _QUANTITY.search(choice)


def _fixes_the_order(position: int, choices: Sequence[str]) -> bool:
    choice = choices[position]
    if not (match := _REFERS_BY_LABEL.search(choice)):
        return bool(_REFERS_TO_LATER.search(choice))
    # Letters that name no other option are musical notes or spelling, such as "D and A" for DNA.
    named = {ord(letter) - ord("A") for letter in re.findall(r"\b[A-H]\b", match[0])}
    return named <= set(range(len(choices))) - {position}
