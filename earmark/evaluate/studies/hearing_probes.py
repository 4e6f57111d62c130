"""The hearing test's questions. Each has two options and needs one hearing ability."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earmark.audio.edits import Fade, Join
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Block, to_frames
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.models.prompt import Prompt

RATE_HZ = 16000
#: Many audio encoders hear this much and drop the rest.
WINDOW_S = 30

_CUE_S = 3
_SOUNDS = ("A steady beep", "A hissing noise")


@dataclass(frozen=True)
class Probe:
    name: str
    #: Completes "Does it hear ...?".
    faculty: str
    question: str
    choices: tuple[str, str]
    #: Makes the clips, given the index of the right option and the number of a variation.
    clips: Callable[[int, int], list[Block]]
    #: Whether a benchmark's prompt needs this ability.
    is_needed_by: Callable[[Prompt], bool]


def probes(long_clip_s: float) -> list[Probe]:
    """All the probes. The others are meaningful only if the model passes the first."""
    lead = Silence(rate_hz=RATE_HZ, frames=to_frames(long_clip_s - _CUE_S, RATE_HZ))
    return [
        Probe(
            "audio",
            "audio at all",
            "What is the sound in this recording?",
            _SOUNDS,
            lambda answer, variation: [_cue(answer, variation).samples()],
            lambda prompt: bool(prompt.audio),
        ),
        Probe(
            "long_clip",
            f"the end of a {long_clip_s:.0f} s clip",
            "This recording is silent until its last seconds. What is the sound at its end?",
            _SOUNDS,
            lambda answer, variation: [Join(parts=(lead, _cue(answer, variation))).samples()],
            lambda prompt: any(part.shape.duration_s > WINDOW_S + 0.5 for part in prompt.audio),
        ),
        Probe(
            "second_clip",
            "a second clip",
            "What is the sound in Audio 2?",
            _SOUNDS,
            # The first clip is the same for both answers, so it reveals nothing.
            lambda answer, variation: [
                _cue(variation % 2, variation + 9).samples(),
                _cue(answer, variation).samples(),
            ],
            lambda prompt: len(prompt.audio) > 1,
        ),
        Probe(
            "stereo",
            "left from right",
            "In which channel of this stereo recording is the sound?",
            ("Left", "Right"),
            lambda answer, variation: [
                _cue(variation % 2, variation).samples() * np.eye(2)[answer]
            ],
            lambda prompt: any(part.shape.channels > 1 for part in prompt.audio),
        ),
    ]


def _cue(answer: int, variation: int) -> Recipe:
    frames, ramp_frames = _CUE_S * RATE_HZ, RATE_HZ // 50
    beep = Tone(rate_hz=RATE_HZ, frames=frames, frequency_hz=440 + 70 * variation, peak_dbfs=-15)
    hiss = Noise(rate_hz=RATE_HZ, frames=frames, rms_dbfs=-18, seed=variation)
    return Fade(of=(beep, hiss)[answer], in_frames=ramp_frames, out_frames=ramp_frames)
