"""Measuring the tempo from the samples: a witness for QA, and a model that makes a typical slip."""

from collections.abc import Sequence

import numpy as np

from earmark import plugin
from earmark_tempo.builder import QUESTION


def _tempo_bpm(sound: plugin.Sound) -> float | None:
    loud_s = np.flatnonzero(np.abs(sound.samples[:, 0]) > 0.1) / sound.rate_hz
    onsets_s = loud_s[np.diff(loud_s, prepend=-1) > 0.05]
    return 60 / float(np.median(np.diff(onsets_s))) if len(onsets_s) > 1 else None


def _nearest(tempo_bpm: float, choices: Sequence[str]) -> str:
    return min(choices, key=lambda choice: abs(int(choice) - tempo_bpm))


def _measure(
    question: str, choices: Sequence[str], sounds: Sequence[plugin.Sound]
) -> plugin.Hearing | None:
    if QUESTION not in question or (tempo_bpm := _tempo_bpm(sounds[0])) is None:
        return None
    choice = _nearest(tempo_bpm, choices)
    return plugin.Hearing(f"the clicks come at {tempo_bpm:.0f} bpm", choice, possible=(choice,))


WITNESS = plugin.Witness(covers=lambda item: item.task == "clicks", measure=_measure)


class HalfTime(plugin.BlockingModel):
    """Counts only every second click of a fast tempo, as people often do."""

    def compute(self, prompt: plugin.Prompt) -> plugin.Reply:
        if (tempo_bpm := _tempo_bpm(plugin.Sound(*prompt.audio[0].read()))) is None:
            return plugin.Reply(text="I hear no beat.")
        felt_bpm = tempo_bpm / 2 if tempo_bpm > 100 else tempo_bpm
        return plugin.Reply(text=prompt.reply_choosing(_nearest(felt_bpm, prompt.choices)))
