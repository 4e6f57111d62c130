"""Locating sounds in a scene with a background and overlaps, given what each sounds like alone.

The scene is divided by the dry sound. What remains is the path from the source to each ear, and the
other sounds fall away. The delay between the ears in its first peak gives the direction.
"""

from collections.abc import Sequence

import numpy as np
from scipy import fft, ndimage, signal

from earmark.audio.samples import Block, to_frames
from earmark.benchmark.witness import Hearing, Sound

#: The direct sound is the first peak with this share of the highest peak's energy.
_FIRST_PEAK_SHARE = 0.35
#: It must have this many times the usual energy of the path.
_LEAST_PROMINENCE = 30
_DIRECT_S, _SEARCHED_S = 0.0012, 0.015
_LONGEST_DELAY_S = 0.0009
#: A tone also fits one period later. If a second delay fits this well, neither is trusted.
_RIVAL_SHARE = 0.7
#: Delays up to the first are alike, and from the second on they differ. 10° are about 90 µs.
_ALIKE_US, _DIFFERENT_US = 50, 90
_SIDE_DB, _MIDDLE_DB = 2.0, 1.0
_WINDOW = 1024
#: Below about 700 Hz, the head casts hardly any shadow.
_LOWEST_BIN = 16
_EDGE_STEPS = 8


def hear_known_sounds(asks: str, choices: Sequence[str], sounds: Sequence[Sound]) -> Hearing:
    """`asks` is the kind of question, and a relation's side. The options have a fixed order."""
    (kind, *side), (scene, *dry) = asks.split(), sounds
    if kind == "trajectory":
        evidence, place = _movement(scene, dry[0])
    elif None in (delays_us := [_delay_us(scene, each) for each in dry]):
        evidence, place = "the direct sound has no clear delay", None
    else:
        lead_us = (delays_us[0] or 0) - (delays_us[1] or 0 if side else 0)
        evidence = f"the right ear leads by {' and '.join(f'{d:.0f}' for d in delays_us)} µs"
        towards = 0 if abs(lead_us) <= _ALIKE_US else int(np.sign(lead_us))
        places = (0, 1, 2) if not side else (0, 2, 1) if side == ["left"] else (1, 2, 0)
        place = None if _ALIKE_US < abs(lead_us) < _DIFFERENT_US else places[towards + 1]
    if place is None or place >= len(choices):
        return Hearing(evidence)
    return Hearing(evidence, choices[place], (choices[place],))


def _delay_us(scene: Sound, dry: Sound) -> float | None:
    """How much earlier the right ear gets the direct sound than the left one."""
    rate_hz, start = scene.rate_hz, _start_frame(scene, dry)
    margin = to_frames(4 * _SEARCHED_S, rate_hz)
    ears = np.pad(scene.samples, ((margin, margin), (0, 0)))[start:][
        : len(dry.samples) + 2 * margin
    ]
    size = fft.next_fast_len(2 * len(ears), real=True)
    heard, source = fft.rfft(ears, size, axis=0), fft.rfft(dry.samples[:, :1], size, axis=0)
    power = np.abs(source) ** 2
    # Where the source is weak beside all that is heard, dividing by it would only raise the noise.
    floor = ndimage.uniform_filter1d(np.abs(heard).mean(axis=1) ** 2, 64)[:, np.newaxis]
    floor *= 0.1 * power.sum() / floor.sum()
    paths = fft.irfft(heard * source.conj() / (power + floor + 1e-12), size, axis=0)[: 2 * margin]
    width = to_frames(_DIRECT_S, rate_hz)
    energies = ndimage.uniform_filter1d(np.square(paths).sum(axis=1), width // 2)
    if energies.max() < _LEAST_PROMINENCE * np.median(energies):
        return None
    first = int(np.argmax(energies >= _FIRST_PEAK_SHARE * energies.max()))
    left, right = paths[max(0, first - width // 2) : first + 3 * width // 2].T
    lags = signal.correlation_lags(len(left), len(right))
    is_possible = np.abs(lags) <= _LONGEST_DELAY_S * rate_hz
    fits = signal.correlate(left, right)[is_possible]
    is_peak = fits == ndimage.maximum_filter1d(fits, 3)
    if np.count_nonzero(is_peak & (fits > _RIVAL_SHARE * fits.max())) > 1:
        return None
    delay_us = float(1e6 * lags[is_possible][fits.argmax()] / rate_hz)
    # The ear that leads must not be clearly the softer one.
    balance_db = 10 * np.log10((right @ right + 1e-20) / (left @ left + 1e-20))
    return None if abs(balance_db) > _SIDE_DB and delay_us * balance_db <= 0 else delay_us


def _movement(scene: Sound, dry: Sound) -> tuple[str, int | None]:
    """The ears are compared in the first and the last quarter, where the sound is strongest."""
    ears = _powers(scene.samples[_start_frame(scene, dry) :][: len(dry.samples)])
    source = _powers(dry.samples[:, :1])[: len(ears), :, 0]
    balances_db = []
    for steps in (slice(len(source) // 4), slice(-(len(source) // 4), None)):
        own, heard = source[steps, _LOWEST_BIN:], ears[steps, _LOWEST_BIN:] + 1e-20
        is_strong = own >= np.quantile(own, 0.95)
        # Another sound only adds power, so the bins with the least excess are the sound's own.
        excess = heard.sum(axis=2)[is_strong] / own[is_strong]
        left, right = heard[is_strong][excess <= np.median(excess)].T
        balances_db.append(float(np.median(10 * np.log10(right / left))))
    start_db, end_db = balances_db
    evidence = f"the right ear goes from {start_db:+.1f} to {end_db:+.1f} dB against the left"
    if min(map(abs, balances_db)) >= _SIDE_DB:
        return evidence, 2 if start_db * end_db > 0 else 0 if end_db > 0 else 1
    return evidence, 2 if max(map(abs, balances_db)) <= _MIDDLE_DB else None


def _start_frame(scene: Sound, dry: Sound) -> int:
    """Where the scene's spectrogram is most like the sound's."""
    heard, own = (np.sqrt(_powers(each.samples).sum(axis=2)) for each in (scene, dry))
    usual = heard.mean(axis=0) + 1e-9
    heard, own = np.sqrt(heard / usual), np.sqrt(own / usual)
    # The silence around the sound counts too, or a steady sound would match anywhere within itself.
    own = np.pad(own, ((_EDGE_STEPS, _EDGE_STEPS), (0, 0)))
    heard = np.pad(heard - heard.mean(axis=0), ((_EDGE_STEPS, _EDGE_STEPS), (0, 0)))
    likeness = signal.fftconvolve(heard, (own - own.mean())[::-1], "valid", axes=0).sum(axis=1)
    return int(likeness.argmax()) * _WINDOW // 2


def _powers(samples: Block) -> Block:
    """Steps by frequencies by channels."""
    *_, spectra = signal.stft(samples, nperseg=_WINDOW, axis=0)
    powers: Block = np.abs(spectra).transpose(2, 0, 1) ** 2
    return powers
