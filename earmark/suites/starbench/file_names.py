"""Reading the stimulus of a published perception item, which is given only in its file names."""

import re
from collections.abc import Sequence

from earmark.audio.geometry import Position
from earmark.benchmark.item import Tag

_TONE = re.compile(r"(\d+)Hz_(-?\d+)dBHL_[12]")
_PAIR = re.compile(r"level([1-6])_\d+(Hz|dBHL|ms)_")
_PLACE = re.compile(r"_r(\d+(?:\.\d+)?)m_az(-?\d+)_el(-?\d+)")
_LEVELS = {
    "Hz": ("difference_cents", (0, 50, 100, 200, 400, 1200)),
    "dBHL": ("difference_db", (0, 4, 8, 12, 24, 48)),
    "ms": ("difference_percent", (0, 20, 50, 100, 150, 200)),
}


def tags_in_names(task: str, stems: Sequence[str]) -> dict[str, Tag]:
    """Return the same tags as the builder gives, so that the report can draw the same curves."""
    if stems and (tone := _TONE.fullmatch(stems[0])):
        return {"frequency_hz": int(tone[1]), "level_db_hl": int(tone[2])}
    if stems and (pair := _PAIR.match(stems[0])):
        tag, differences = _LEVELS[pair[2]]
        return {tag: differences[int(pair[1]) - 1]}
    places = [
        Position(int(found[2]), int(found[3]), float(found[1]))
        for found in map(_PLACE.search, stems)
        if found
    ]
    attribute = task.rpartition("_")[2]
    field = next((name for name in Position._fields if name.startswith(f"{attribute}_")), None)
    if field is None or len(places) not in (1, 2):
        return {}
    values = [getattr(place, field) for place in places]
    if len(values) == 1:
        return {field: _plain(values[0])}
    apart = abs(values[0] - values[1])
    apart = min(apart, 360 - apart) if attribute == "azimuth" else apart
    return {f"difference_{field.rpartition('_')[2]}": _plain(apart)}


def _plain(number: float) -> Tag:
    return int(number) if number == int(number) else round(number, 3)
