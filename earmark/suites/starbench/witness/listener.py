"""The listener as a function, for checks, and as a model, for runs."""

from collections.abc import Sequence

import numpy as np

from earmark.models.model import BlockingModel, ModelSettings
from earmark.models.prompt import Prompt, Reply
from earmark.suites.starbench.taxonomy import order_in
from earmark.suites.starbench.witness.hearing import Hearing, Sound, options_saying
from earmark.suites.starbench.witness.orders import hear_order
from earmark.suites.starbench.witness.places import hear_places
from earmark.suites.starbench.witness.scenes import hear_scene
from earmark.suites.starbench.witness.tones import hear_tones

_DECLINING = r"unable to determine|don't know"


def listen(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing:
    """Measure what the question asks about. `Hearing.contradicts(key)` is then proof of a fault.

    Args:
        sounds: The item's clips in the order heard, such as `Sound(*read_samples(path))`.
    """
    hearing, channels = None, {sound.channels for sound in sounds}
    if not all(sound.samples.size and np.isfinite(sound.samples).all() for sound in sounds):
        return Hearing("a clip is empty, or holds samples that are not numbers")
    if any(map(order_in, choices)):
        hearing = hear_order(choices, sounds)
    elif channels == {1} and len(sounds) == 1:
        hearing = hear_tones(question, choices, sounds[0])
    elif channels == {2}:
        hearing = hear_places(question, choices, sounds)
        if hearing is None and len(sounds) == 1:
            hearing = hear_scene(question, choices, sounds[0])
    return hearing or Hearing("this is nothing that plain signal processing can measure")


class SignalListener(BlockingModel):
    IS_FREE = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        self._heard: dict[object, Hearing] = {}

    def compute(self, prompt: Prompt) -> Reply:
        lines = prompt.text.split("\n")
        question = "\n".join(line for line in lines if not line.endswith(prompt.choices))
        choices = tuple(sorted(prompt.choices))  # so that a rotation changes nothing
        key = (question, choices, prompt.audio)
        if key not in self._heard:
            self._heard[key] = listen(question, choices, _sounds(prompt))
        hearing = self._heard[key]
        choice = hearing.choice or next(iter(options_saying(_DECLINING, choices)), None)
        text = prompt.reply_choosing(choice) if choice else "I cannot tell."
        return Reply(text=text, thinking=hearing.evidence)


def _sounds(prompt: Prompt) -> list[Sound]:
    """With ears that were played one after the other put together again."""
    sounds = [Sound(*part.read()) for part in prompt.audio]
    pairs = list(zip(sounds[::2], sounds[1::2], strict=False))
    are_ears = "left ear" in prompt.text and 2 * len(pairs) == len(sounds)
    if are_ears and all(a.channels == 1 and a.samples.shape == b.samples.shape for a, b in pairs):
        return [Sound(np.hstack([a.samples, b.samples]), a.rate_hz) for a, b in pairs]
    return sounds
