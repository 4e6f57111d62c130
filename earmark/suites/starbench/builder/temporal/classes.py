"""Finding a recording's temporal class from its label or description."""

import re

from earmark.suites.starbench.taxonomy import TEMPORAL_CLASSES, TemporalCode

# The first class that matches wins.
_KEYWORDS: dict[TemporalCode, str] = {
    "OSM": r"pass(es|ing)?[ -]?by|passes|passing|(drive|fly|flie|goe|go)\w*[ -]?(by|past|over)"
    r"|approach\w*|doppler",
    "ETC": r"shatter\w*|smash\w*|crash\w*|explo[ds]\w*|fireworks?|bounc\w*|thunder\w*|splash\w*",
    "ISSE": r"fill\w*|pour\w*|boil\w*|drain\w*|inflat\w*|deflat\w*|sizzl\w*|frying|flush\w*",
    "TAO": r"microwave|printer|drill\w*|blender|vacuum\w*|(chain)?saw(ing)?|camera|typewriter"
    r"|engine start\w*|tools?|machine|toaster",
    "DSS": r"doors?|dishes|cook\w*|wash\w*|brush\w*|shower\w*|footsteps|keys|drawers?|cupboard",
}


def class_named(label: str | None) -> TemporalCode | None:
    """The class whose code or name the label is."""
    for code, kind in TEMPORAL_CLASSES.items():
        if _letters(label or "") in (_letters(code), _letters(kind.name)):
            return code
    return None


def class_suggested(description: str) -> TemporalCode | None:
    words = description.replace("_", " ").casefold()
    matching = (
        code for code, pattern in _KEYWORDS.items() if re.search(rf"\b(?:{pattern})\b", words)
    )
    return next(matching, None)


def _letters(text: str) -> str:
    return re.sub(r"\band\b|[^a-z]", "", text.casefold().replace("_", " "))
