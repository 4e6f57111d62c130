"""Parse and format times."""

import re
import unicodedata

_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?|\.\d+)\s*(?:s|secs?|seconds?)?", re.I)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?E[+-]\d\d?", re.I)
_THOUSANDS_OR_MILLISECONDS = re.compile(r"[1-9]\d{0,2},\d{3}")


def parse_seconds(text: str, *, decimal_comma: bool = False) -> float:
    """Read `83.5`, `83,5`, `83.5 s`, `1:23.5` or `00:01:23.5`. Other text raises ValueError."""
    text = unicodedata.normalize("NFKC", text).strip()
    if _SCIENTIFIC.fullmatch(text):
        return float(text.replace(",", "."))
    if not decimal_comma and _THOUSANDS_OR_MILLISECONDS.fullmatch(text):
        raise ValueError(
            f"'{text}' is ambiguous; write {text.replace(',', '')} or {text.replace(',', '.')}"
        )
    match = _CLOCK.fullmatch(text.replace(",", "."))
    if not match:
        raise ValueError(f"'{text}' is not a time; write seconds (83.5) or a clock time (1:23.5)")
    hours, minutes, seconds = match.groups()
    if (minutes and float(seconds) >= 60) or (hours and int(minutes) >= 60):
        raise ValueError(f"'{text}' is not a time; minutes and seconds stop at 59")
    return int(hours or 0) * 3600 + int(minutes or 0) * 60 + float(seconds)


def clock_time(seconds: float) -> str:
    """Format a time as `00:01:23`, with milliseconds only if they are not zero."""
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    whole = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
    return whole.rstrip("0").removesuffix(".")


def describe_duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"
