"""Clearly different sounds for the demos, made of tones and noise."""

import random
from collections.abc import Callable, Iterable

from earmark.audio.edits import Fade, Layer, Mix
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.synthesis import Noise, Silence, Tone

RATE_HZ = 16000


def _frames(seconds: float) -> int:
    return to_frames(seconds, RATE_HZ)


def _tone(
    frequency_hz: float, duration_s: float, peak_dbfs: float, decay_s: float = 0.01
) -> Recipe:
    frames = _frames(duration_s)
    tone = Tone(rate_hz=RATE_HZ, frames=frames, frequency_hz=frequency_hz, peak_dbfs=peak_dbfs)
    return Fade(of=tone, in_frames=_frames(0.01), out_frames=_frames(decay_s))


def _mixed(duration_s: float, events: Iterable[tuple[float, Recipe]]) -> Recipe:
    background = Layer(of=Silence(rate_hz=RATE_HZ, frames=_frames(duration_s)))
    layers = (Layer(of=recipe, start_frame=_frames(start_s)) for start_s, recipe in events)
    fitting = (layer for layer in layers if layer.end_frame <= background.end_frame)
    return Mix(layers=(background, *fitting))


def _every(period_s: float, duration_s: float) -> list[float]:
    return [step * period_s for step in range(int(duration_s / period_s) + 1)]


def _alarm(duration_s: float, generator: random.Random) -> Recipe:
    beep = _tone(generator.randrange(1800, 2400), 0.15, -20)
    starts_s = _every(generator.uniform(0.3, 0.5), duration_s)
    return _mixed(duration_s, ((start_s, beep) for start_s in starts_s))


def _chimes(duration_s: float, generator: random.Random) -> Recipe:
    pentatonic_hz = (523, 587, 659, 784, 880, 1047)
    notes = (
        (start_s, _tone(generator.choice(pentatonic_hz), 0.9, -20, decay_s=0.85))
        for start_s in _every(generator.uniform(0.4, 0.6), duration_s)
    )
    return _mixed(duration_s, notes)


def _hum(duration_s: float, generator: random.Random) -> Recipe:
    fundamental_hz = generator.randrange(90, 130)
    partials = (_tone(fundamental_hz * n, duration_s, -16 - 4 * n) for n in range(1, 5))
    return _mixed(duration_s, ((0, partial) for partial in partials))


def _waves(duration_s: float, generator: random.Random) -> Recipe:
    swell_s = min(duration_s, generator.uniform(3, 5))

    def swell() -> Recipe:
        frames = _frames(swell_s)
        noise = Noise(rate_hz=RATE_HZ, frames=frames, rms_dbfs=-30, seed=generator.getrandbits(32))
        return Fade(of=noise, in_frames=frames // 3, out_frames=frames // 2)

    return _mixed(duration_s, ((start_s, swell()) for start_s in _every(swell_s * 0.8, duration_s)))


#: For each label, a function that makes the sound from a duration and a random generator.
SOUNDS: dict[str, Callable[[float, random.Random], Recipe]] = {
    "alarm": _alarm,
    "chimes": _chimes,
    "hum": _hum,
    "waves": _waves,
}
