"""The conditions of `earmark vary`: their levels, their recipes, and when they are refused."""

import math
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from earmark.audio.codecs import MP3_KBPS, OPUS_KBPS, Coded
from earmark.audio.degradations import LowPass, PinkNoise, Reverberated, WithNoise
from earmark.audio.edits import Gain, Join, Layer, Mix, Span, converted, excerpt
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Shape, to_frames
from earmark.audio.synthesis import Noise, Silence
from earmark.benchmark.item import Item
from earmark.benchmark.traits import Traits
from earmark.benchmark.variants import CONDITIONS
from earmark.core.errors import InputError, suggestion
from earmark.curation.noise_stretches import NoiseStretches
from earmark.language.units import is_time
from earmark.qa.shortcuts.topics import (
    DAMAGE,
    LENGTH,
    LEVEL,
    NOISE,
    SPACE,
    SPECTRUM,
    TIMING,
    is_about,
)

_LIMITS = {
    "snr_db": (-40, 80),
    "rt60_s": (0.05, 10),
    "mp3_kbps": (MP3_KBPS[0], MP3_KBPS[-1]),
    "opus_kbps": (OPUS_KBPS[0], OPUS_KBPS[-1]),
    "lowpass_hz": (50, 96_000),
    "gain_db": (-90, 60),
    "position": (0, 1),
}
_NAMED_POSITIONS = {"start": 0, "middle": 0.5, "end": 1}
#: How far the long background of `position` lies below the clip.
_BACKGROUND_BELOW_DB = 20

_NAMES_A_TIME = re.compile(r"\d|\b(?:half|minute|(?:first|last) \w+ seconds)\b", re.IGNORECASE)
_QUALITY = (DAMAGE, "the question is about the quality of the sound")
_LEVEL = (LEVEL, "the question is about loudness or distance")
_LENGTH = (LENGTH, "the question is about how long something lasts")
_NOISE = (NOISE, "the question is about noise or silence")
#: The kinds of question whose answer a condition can change.
_CHANGES = {
    "snr_db": (_QUALITY, _NOISE),
    "rt60_s": ((SPACE, "the question is about a place or a distance"), _LEVEL, _LENGTH, _QUALITY),
    "mp3_kbps": (_QUALITY,),
    "opus_kbps": (_QUALITY,),
    "lowpass_hz": ((SPECTRUM, "the answer lies in the frequencies that are removed"), _QUALITY),
    "gain_db": (_LEVEL, _QUALITY),
    "position": ((TIMING, "the question is about time"), _LENGTH, _NOISE),
}


@dataclass(frozen=True)
class Background:
    """What `snr_db` adds, and what `position` puts the clip in."""

    #: "white", "pink", or the user's recordings by their names.
    noise: str | Mapping[str, Span]
    #: How much longer `position` makes a clip.
    added_s: float
    stretches: NoiseStretches

    def recipe(self, shape: Shape, generator: random.Random) -> tuple[Recipe, tuple[str, ...]]:
        """Noise of this shape, and the name of the recording that it comes from."""
        if isinstance(self.noise, str):
            kind = PinkNoise if self.noise == "pink" else Noise
            return kind(**shape._asdict(), rms_dbfs=-20, seed=generator.getrandbits(32)), ()
        name = generator.choice(sorted(self.noise))
        recording = converted(self.noise[name], shape.rate_hz, shape.channels)
        if (repeats := math.ceil(shape.frames / recording.shape.frames)) > 1:
            recording = Join(parts=(recording,) * repeats)
        start = self.stretches.start(recording, shape.frames, generator)
        return excerpt(recording, start, shape.frames), (name,)

    def frames_before(self, position: float, rate_hz: int) -> int:
        return to_frames(position * self.added_s, rate_hz)


def checked_levels(condition: str, given: Iterable[object]) -> Sequence[float]:
    if condition not in CONDITIONS:
        raise InputError(
            f"--by: unknown condition '{condition}'. {suggestion(condition, CONDITIONS)}"
        )
    names = _NAMED_POSITIONS if condition == "position" else {}
    lowest, highest = _LIMITS[condition]
    levels: list[float] = []
    for text in (str(each).strip().replace("−", "-") for each in given):
        try:
            level = float(names.get(text, text))
        except ValueError:
            level = math.nan
        if not lowest <= level <= highest:
            raise InputError(
                f"--by {condition}: '{text}' is not a number from {lowest:g} to {highest:g}. "
                "Separate the levels with commas, and leave out the unit."
            )
        if condition == "mp3_kbps" and level not in MP3_KBPS:
            raise InputError(f"--by mp3_kbps: MP3 offers only {', '.join(map(str, MP3_KBPS))}.")
        if condition == "opus_kbps" and level not in OPUS_KBPS:
            raise InputError(f"--by opus_kbps: '{text}' is not a whole number.")
        levels.append(int(level) if level.is_integer() else level)
    if not levels:
        raise InputError(f"--by {condition} has no levels. Write them as {condition}=A,B,C.")
    return list(dict.fromkeys(levels))


def refusal(condition: str, item: Item, traits: Traits) -> str | None:
    """Why the condition could change this item's answer, or None."""
    if traits.is_binaural and condition == "rt60_s":
        return "the answer lies in the differences between the ears"
    if traits.length_is_a_condition and condition == "position":
        return "the length of the clip and the position in it are part of the task"
    if traits.names_times and condition == "position":
        return "the question or the options name a time in the clip"
    if condition == "position" and item.kind == "number" and is_time(item.unit):
        return "the answer may be a moment in the clip"
    # A span is moved with its clip. That is not enough if the question names a time itself.
    if condition == "position" and item.kind == "span":
        if _NAMES_A_TIME.search(item.question):
            return "the question names a time or a part of the clip"
        return _NOISE[1] if is_about(item, NOISE) else None
    return next((why for topic, why in _CHANGES[condition] if is_about(item, topic)), None)


def varied_recipe(
    clip: Recipe, condition: str, level: float, background: Background, generator: random.Random
) -> tuple[Recipe, tuple[str, ...]]:
    """The clip under the condition, and the names of any other recordings in it.

    Raises ValueError if this clip cannot have that level.
    """
    match condition:
        case "snr_db":
            noise, names = background.recipe(clip.shape, generator)
            return WithNoise(of=clip, noise=noise, snr_db=level), names
        case "position":
            return _placed(clip, level, background, generator)
        case "rt60_s":
            return Reverberated(of=clip, rt60_s=level, seed=generator.getrandbits(32)), ()
        case "mp3_kbps" | "opus_kbps":
            return Coded(of=clip, codec=condition.removesuffix("_kbps"), kbps=level), ()
        case "lowpass_hz":
            return LowPass(of=clip, cutoff_hz=level), ()
        case _:
            return Gain(of=clip, gain_db=level), ()


def _placed(
    clip: Recipe, position: float, background: Background, generator: random.Random
) -> tuple[Recipe, tuple[str, ...]]:
    rate_hz, _, frames = clip.shape
    shape = clip.shape._replace(frames=frames + background.frames_before(1, rate_hz))
    layer = Layer(of=clip, start_frame=background.frames_before(position, rate_hz))
    padded = Mix(layers=(layer, Layer(of=Silence(**shape._asdict()))))
    noise, names = background.recipe(shape, generator)
    # The padding lowers the clip's mean power, but the background must not become quieter.
    snr_db = round(_BACKGROUND_BELOW_DB - 10 * math.log10(shape.frames / frames), 6)
    return WithNoise(of=padded, noise=noise, snr_db=snr_db), names
