"""Reading chat messages, the form in which editing requests and edited clips are published."""

import unicodedata
from typing import Any


def spoken_by(role: str, messages: object) -> list[tuple[str, list[str]]]:
    """The text and the paths of the clips in each turn that has that role."""
    contents = (each.get("content") for each in _labelled(messages, "role", role))
    return [
        (each, [])
        if isinstance(each, str)
        else (" ".join(_values(each, "text", "text")), _values(each, "audio", "audio_url"))
        for each in contents
    ]


def _values(content: object, kind: str, field: str) -> list[str]:
    found = filter(None, (part.get(field) for part in _labelled(content, "type", kind)))
    values = (each.get("url") if isinstance(each, dict) else each for each in found)
    return ["" if value is None else str(value) for value in values]


def _labelled(listed: object, field: str, label: str) -> list[dict[str, Any]]:
    """Return the objects in a list whose field has that label. Malformed entries are skipped."""
    entries = listed if isinstance(listed, list) else []
    objects = (each for each in entries if isinstance(each, dict))
    return [each for each in objects if _normalised(each.get(field)) == label]


def _normalised(label: object) -> str:
    return unicodedata.normalize("NFKC", str(label)).strip(" .").casefold()
