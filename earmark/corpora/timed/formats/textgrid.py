"""Praat's TextGrid, in its long and its short form."""

import math
import re
from collections.abc import Iterator

from earmark.corpora.timed.label_file import BESIDE, LabelFile

_NUMBER = re.compile(r"(?m)^(?:[ \t]*(?:xmin|xmax|number) ?= ?|)(-?\d[\d.]*(?:e[-+]?\d+)?)[ \t]*$")
_TIER = re.compile(
    r'"(?:IntervalTier|TextTier)"\s+(?:name ?= ?)?".*"\s+(?:xmin ?= ?)?\S+\s+(?:xmax ?= ?)?\S+\s+'
    r"(?:\w+: size ?= ?)?(\d+)"
)
_DAMAGED = "Open it in Praat, and save it again as a text file"


def read_textgrid(text: str, file: LabelFile) -> None:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    # The library reads no exponent, and needs a line break at the end.
    text = _NUMBER.sub(_without_exponent, text.strip()) + "\n"
    try:
        tiers = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
    except (PraatioException, ValueError, LookupError, AttributeError):
        file.problems.append((1, f"this is not a complete TextGrid. {_DAMAGED}"))
        return
    headers = list(_TIER.finditer(text))
    if len(headers) != len(tiers):
        file.problems.append((1, f"the start of a tier is damaged. {_DAMAGED}"))
    entry = file.entry(BESIDE, 1)
    for tier, header in zip(tiers, headers, strict=False):
        times = list(_times_after(header, text, len(tier["entries"]) * 2))
        step = 2 if tier["class"] == "IntervalTier" else 1
        if not len(times) // step >= len(tier["entries"]) == int(header[1]):
            line = text.count("\n", 0, header.start()) + 1
            found = (
                f"the tier '{tier['name']}' does not have the {header[1]} entries that it states"
            )
            file.problems.append((line, f"{found}. {_DAMAGED}"))
            continue
        entry.unlabelled += [(0, tier["xmin"]), (tier["xmax"], math.inf)]
        for number, (*given, label) in enumerate(tier["entries"]):
            line, sign = times[number * step]
            # The library drops a minus sign.
            times_s = sign * abs(float(given[0])), float(given[-1])
            if label:
                name = tier["name"] or ("" if step == 2 else "points")
                file.add(BESIDE, line, times_s, label, name)


def _without_exponent(number: re.Match[str]) -> str:
    is_plain = "e" not in number[1]
    return number[0] if is_plain else number[0].replace(number[1], f"{float(number[1]):.9f}")


def _times_after(header: re.Match[str], text: str, most: int) -> Iterator[tuple[int, int]]:
    """The line number and the sign of each time in a tier, which the library does not report."""
    line, position = text.count("\n", 0, header.end()) + 1, header.end()
    for _, number in zip(range(most), _NUMBER.finditer(text, position), strict=False):
        line, position = line + text.count("\n", position, number.start()), number.start()
        yield line, -1 if number[1].startswith("-") else 1
