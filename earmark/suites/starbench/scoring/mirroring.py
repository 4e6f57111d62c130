"""Finding the right answer when the left and right channels are swapped."""

import re

from earmark.benchmark.item import Item

_OTHER_SIDE = {"left": "right", "right": "left"}
_COMPARES_SIDES = re.compile(r"\b(?:further|farther|more)\b.*\b(?:left|right)\b", re.IGNORECASE)


def mirrored_answer(item: Item) -> str | None:
    """Return the other option that the mirrored scene makes true, or None if in doubt."""
    asked, answer = _words(item.question), _words(item.answer or "")
    if asked.count("left") == asked.count("right"):
        mirrored = [_OTHER_SIDE.get(word, word) for word in answer]
        others = [choice for choice in item.choices if _words(choice) == mirrored != answer]
    elif _COMPARES_SIDES.search(item.question):
        named = [each for each in item.choices if each.casefold() in item.question.casefold()]
        others = [each for each in named if each != item.answer] if item.answer in named else []
    else:
        return None
    return others[0] if len(others) == 1 else None


def _words(text: str) -> list[str]:
    """Numbers are dropped, because those of `Front-right (0-90)` change in the mirror image."""
    return re.findall(r"[^\W\d_]+", text.casefold())
