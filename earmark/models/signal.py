"""`signal`: a baseline that answers with the witnesses of the installed suites."""

import re
from collections.abc import Sequence

import numpy as np

from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.core.plugins import load_plugin, plugin_names
from earmark.models.model import BlockingModel, ModelSettings
from earmark.models.prompt import Prompt, Reply

_DECLINING = re.compile(r"\b(?:unable to determine|don't know)\b", re.IGNORECASE)


def listen(question: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing:
    """What the first witness that knows the question measures in the clips."""
    for name in plugin_names("witnesses"):
        witness: Witness = load_plugin("witnesses", name, "witness")
        if hearing := witness.listen(question, choices, sounds):
            return hearing
    return Hearing("this is nothing that plain signal processing can measure")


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
        choice = hearing.choice or next(filter(_DECLINING.search, choices), None)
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
