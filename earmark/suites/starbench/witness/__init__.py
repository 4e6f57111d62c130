"""Plain signal processing that measures the answers of the perception and simulated items."""

from collections.abc import Sequence

from earmark.benchmark.item import Item
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.suites.starbench.details import AT_ONE_METRE
from earmark.suites.starbench.taxonomy import PERCEPTION_TASKS, order_in
from earmark.suites.starbench.witness.orders import hear_order
from earmark.suites.starbench.witness.places import hear_places
from earmark.suites.starbench.witness.scenes import hear_scene
from earmark.suites.starbench.witness.tones import hear_tones


def _is_procedural(item: Item) -> bool:
    is_simulated = item.task in PERCEPTION_TASKS or item.tags.get("origin") == "simulated"
    return is_simulated and bool(item.choices)


def _measure(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    channels = {sound.channels for sound in sounds}
    if any(map(order_in, choices)):
        return hear_order(choices, sounds)
    if channels == {1} and len(sounds) == 1:
        return hear_tones(question, choices, sounds[0])
    if channels != {2}:
        return None
    hearing = hear_places(question, choices, sounds)
    if hearing is None and len(sounds) == 1:
        return hear_scene(question, choices, sounds[0])
    return hearing


def _references(item: Item) -> list[str]:
    return [name for name in item.references or () if name == AT_ONE_METRE]


WITNESS = Witness(covers=_is_procedural, measure=_measure, references=_references)
