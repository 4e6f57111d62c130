"""Plain signal processing that measures the answers of the perception and simulated items."""

from collections.abc import Sequence

from earmark.benchmark.item import Item
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.suites.starbench.details import ASKED_SOUND, AT_ONE_METRE, SceneDetails
from earmark.suites.starbench.taxonomy import PERCEPTION_TASKS, order_in
from earmark.suites.starbench.witness.known_sounds import hear_known_sounds
from earmark.suites.starbench.witness.orders import hear_order
from earmark.suites.starbench.witness.places import hear_places
from earmark.suites.starbench.witness.scenes import hear_scene
from earmark.suites.starbench.witness.tones import hear_tones

#: Marks a question that comes with the dry sounds that it is about.
_KNOWN = "\0"


def _is_procedural(item: Item) -> bool:
    is_simulated = item.task in PERCEPTION_TASKS or item.tags.get("origin") == "simulated"
    return is_simulated and bool(item.choices)


def _measure(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    if question.startswith(_KNOWN):
        return hear_known_sounds(question.removeprefix(_KNOWN), choices, sounds)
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
    names = sorted(item.references or ())
    return [name for name in names if name == AT_ONE_METRE or name.startswith(ASKED_SOUND)]


def _question(item: Item) -> str:
    asks = SceneDetails.of(item).asks
    return f"{_KNOWN}{asks}" if asks and _references(item) else item.question


WITNESS = Witness(
    covers=_is_procedural, measure=_measure, references=_references, question=_question
)
