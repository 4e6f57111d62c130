"""How numbers are spoken in each language, from the Unicode CLDR's rules."""

from contextlib import suppress
from functools import cache
from typing import Literal

from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import RbnfError

NumberKind = Literal["cardinal", "ordinal", "year"]


@cache
def spellings(number: int, language: str, kind: NumberKind = "cardinal") -> tuple[str, ...]:
    """Every way to say the number, such as each gender's form. The usual way comes first."""
    with suppress(RbnfError, ValueError, ArithmeticError, RecursionError):  # no rule covers it
        spelled = _engine(language).format_number(number, FormatPurpose[kind.upper()])
        forms = (spelled.text, *sorted(spelled.text_by_ruleset.values()))
        return tuple(dict.fromkeys(form.replace("\u200b", "") for form in forms if form))
    return ()


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)
