"""Finding the order of three clips from the physics of a pass-by, or from the uncut recording."""

from collections.abc import Sequence

import numpy as np

from earmark.benchmark.witness import Hearing, Sound
from earmark.suites.starbench.taxonomy import order_text
from earmark.suites.starbench.witness.hearing import concluded, level_db, strongest_line

_LEAST_SLOPE_DB = 1
_DOPPLER_RATIOS = (1.02, 1.25)  # from about 3 to 38 m/s
_SLACK_HZ = 2
_MOST_MISFIT = 0.1  # of the energy of the clip


def hear_order(choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing | None:
    """Of four sounds, the first is the uncut recording."""
    if len(sounds) == 3:
        return _order_of_pass_by(sounds, choices)
    return _order_in_recording(sounds[0], sounds[1:], choices) if len(sounds) == 4 else None


def _order_of_pass_by(clips: Sequence[Sound], choices: Sequence[str]) -> Hearing:
    """A passing source grows louder at a raised pitch, and then fades at a lowered pitch."""
    closest = max(range(3), key=lambda index: level_db(clips[index].samples))
    slopes_db = {index: _slope_db(clips[index]) for index in range(3) if index != closest}
    going, coming = sorted(slopes_db, key=slopes_db.__getitem__)
    heard = (clips[coming], *_ends(clips[closest]), clips[going])
    high_hz, before_hz, after_hz, low_hz = (strongest_line(each)[0] for each in heard)
    is_pass = (
        min(slopes_db[coming], -slopes_db[going]) >= _LEAST_SLOPE_DB
        and _DOPPLER_RATIOS[0] * low_hz < high_hz < _DOPPLER_RATIOS[1] * low_hz
        and high_hz + _SLACK_HZ >= before_hz > after_hz >= low_hz - _SLACK_HZ
    )
    if not is_pass:
        return Hearing("no passing source is heard, and other kinds of order cannot be measured")
    evidence = (
        f"clip {coming + 1} swells at {high_hz:.0f} Hz, clip {closest + 1} glides down, "
        f"and clip {going + 1} fades at {low_hz:.0f} Hz"
    )
    return concluded(evidence, order_text((coming + 1, closest + 1, going + 1)), choices)


def _ends(clip: Sound) -> tuple[Sound, Sound]:
    frames = len(clip.samples)
    third = max(1, frames // 3)
    return clip.part(0, third), clip.part(frames - third, frames)


def _slope_db(clip: Sound) -> float:
    start, end = _ends(clip)
    return level_db(end.samples) - level_db(start.samples)


def _order_in_recording(uncut: Sound, clips: Sequence[Sound], choices: Sequence[str]) -> Hearing:
    starts_s = [_start_s(clip, uncut) for clip in clips]
    found = [start_s for start_s in starts_s if start_s is not None]
    if len(found) < len(clips):
        return Hearing("a clip is not found in the whole recording")
    order = tuple(sorted((1, 2, 3), key=lambda number: found[number - 1]))
    times = ", ".join(f"{start_s:.2f}" for start_s in found)
    return concluded(f"the clips start at {times} s of the whole", order_text(order), choices)


def _start_s(clip: Sound, uncut: Sound) -> float | None:
    """Where the clip differs least from the recording, if it is there at all."""
    from scipy import signal

    part, whole = (each.samples[:, 0].astype(np.float64) for each in (clip, uncut))
    if clip.rate_hz != uncut.rate_hz or len(part) > len(whole):
        return None
    energies, own = np.cumsum(np.pad(whole**2, (1, 0))), (part**2).sum()
    overlap = signal.correlate(whole, part, "valid", "fft")
    misfit = energies[len(part) :] - energies[: -len(part)] - 2 * overlap + own
    return int(misfit.argmin()) / uncut.rate_hz if misfit.min() < _MOST_MISFIT * own else None
