"""What questions and instructions call the sounds of a scene."""

import re

from earmark.language.wording import Wording

_ARTICLE = re.compile(r"\A(?:an?|the) (?=\w)", re.IGNORECASE)


def label_name(label: str, wording: Wording, is_synthesised: bool = False) -> str:
    """The label as it can follow "the": `A_dog` becomes `dog`. The manifest's `names` come first.

    A synthesised sound has its name in the phrase `label_NAME`.
    """
    for spelling in (label, label.replace(" ", "_")):
        if wording.has_name(spelling):
            return wording.name(spelling)
    if is_synthesised:
        return wording.say(f"label_{label}")
    plain = _ARTICLE.sub("", label.replace("_", " "))
    return plain.lower() if plain[1:].islower() else plain
