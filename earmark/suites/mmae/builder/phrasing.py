"""Putting one item's instructions and rubrics into words. The phrases are in `../wording`."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from earmark.builders.scenes.naming import label_name
from earmark.language.wording import Phrasebook, Wording
from earmark.suites.mmae.builder.materials import Material

PHRASEBOOK = Phrasebook(Path(__file__).parents[1] / "wording")


@dataclass(frozen=True)
class Phrasing:
    wording: Wording
    #: It decides nothing else, so other words never give other audio.
    generator: random.Random

    def say(self, phrase: str, /, **fields: object) -> str:
        texts = {n: f"{v:g}" if isinstance(v, float) else v for n, v in fields.items()}
        return self.wording.say(phrase, self.generator, **texts)

    def sentence(self, phrase: str, /, **fields: object) -> str:
        return capitalised(self.say(phrase, **fields))

    def following(self, phrase: str, sentence: str) -> str:
        """The sentence after an opening such as "Also,"."""
        return self.sentence(phrase, request=sentence[0].lower() + sentence[1:])

    def listed(self, texts: Iterable[str]) -> str:
        return self.wording.joined("and", texts)

    def label(self, material: Material) -> str | None:
        """What to call a recording's sound, or None if its label describes nothing."""
        if not (material.is_named or self.wording.has_name(material.label)):
            return None
        return label_name(material.label, self.wording, is_synthesised=material.source is None)


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
