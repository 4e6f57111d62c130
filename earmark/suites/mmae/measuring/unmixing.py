"""How loud each of some known stems is in a clip, and how much of the clip they leave unexplained.

The stems are mixed with free gains, and the mix's spectrogram is fitted to the clip's. Only
magnitudes are compared, so resampling, a lossy codec or a changed phase do little harm.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, next_fast_len, rfft
from scipy.optimize import nnls

from earmark.audio.samples import Block, to_amplitude, to_frames

#: The level of a stem that is not there at all.
ABSENT_DB = -60.0

RATE_HZ = 16000
_WINDOW, _HOP = 512, 256
_LOWEST_HZ, _HIGHEST_HZ = 60, 6000
_SHARE_OF_A_RATE_KEPT = 0.43  # resamplers and codecs roll off below half the rate
LONGEST_DELAY_S = 0.15  # an MP3 encoder's, at 8 kHz
#: A difference below this level, relative to the mix of the stems, hardly counts.
_NEGLIGIBLE_DB = -30
_ROUNDS = 8
_STRETCH_S = 0.5


class TimedSamples(NamedTuple):
    #: Frames by channels.
    samples: Block
    rate_hz: int
    start_s: float = 0

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz


@dataclass(frozen=True)
class Fit:
    #: The level of each stem in the clip, relative to the stem's own level.
    levels_db: dict[str, float]
    #: The level of what the stems do not explain, relative to the clip: overall, and in the worst
    #: half second.
    foreign_db: float
    worst_foreign_db: float


class Unmixing:
    """Compares one clip with its stems."""

    def __init__(self, clip: TimedSamples, stems: Mapping[str, TimedSamples]) -> None:
        self._placed = placed = {name: placed_wave(stem) for name, stem in stems.items()}
        self._wave = wave = placed_wave(clip)
        frames = max(len(each) for each in (wave, *placed.values()))
        band = slice(*(round(hz * _WINDOW / RATE_HZ) for hz in compared_range_hz(clip)))
        self._names = list(stems)
        is_stereo = all(stem.samples.shape[1] == 2 for stem in stems.values())

        def spectra(heard: TimedSamples, delay: int = 0) -> Block:
            """For a stereo scene, those of the two channels lie side by side."""
            sides = [heard._replace(samples=heard.samples[:, [n]]) for n in (0, -1)]
            waves = map(placed_wave, sides if is_stereo else [heard])
            return np.hstack([spectra_of(_moved_earlier(w, delay), frames)[:, band] for w in waves])

        self._stems = np.stack([spectra(stem) for stem in stems.values()])
        self._magnitudes = np.abs(self._stems)
        power = float(np.square(self._magnitudes).sum(axis=0).mean())
        self._negligible = max(power**0.5 * to_amplitude(_NEGLIGIBLE_DB), 1e-9)
        mixed = np.sum([_padded_or_cut(each, frames) for each in placed.values()], axis=0)
        # A delay found by correlation may be accidental, so it is used only if it improves the fit.
        versions = [
            np.abs(spectra(clip, delay))
            for delay in dict.fromkeys([0, _delay(_padded_or_cut(wave, frames), mixed)])
        ]
        fits = [self._fit(version, slice(None)) for version in versions]
        self.whole = min(fits, key=lambda fit: fit.foreign_db)
        self._clip = versions[fits.index(self.whole)]

    def within(self, start_s: float, end_s: float) -> Fit:
        first, last = (to_frames(time_s, RATE_HZ) // _HOP for time_s in (start_s, end_s))
        return self._fit(self._clip, slice(first, last + 1))

    def likeness(self, names: Iterable[str]) -> float:
        """The correlation between the clip's waveform and that of these stems, from 0 to 1."""
        frames = len(self._wave)
        mix = np.sum(
            [np.zeros(frames), *(_padded_or_cut(self._placed[n], frames) for n in names)], 0
        )
        wave = _padded_or_cut(_moved_earlier(self._wave, _delay(self._wave, mix)), frames)
        return float(abs((wave * mix).sum()) / np.sqrt((wave**2).sum() * (mix**2).sum() + 1e-20))

    def _fit(self, clip: Block, window: slice) -> Fit:
        clip, stems, magnitudes = clip[window], self._stems[:, window], self._magnitudes[:, window]
        # The weights compress levels as hearing does, so that a loud stem does not mask a soft one.
        weights = 1 / (clip + magnitudes.sum(axis=0) + self._negligible)
        gains = np.sqrt(least_squares(np.square(magnitudes), np.square(clip), weights**3))
        for _ in range(_ROUNDS):  # Gauss-Newton: each stem's part in the mix's magnitude
            mix = _mixed(stems, gains)
            parts = (stems * (mix.conj() / (np.abs(mix) + 1e-12))).real
            before, gains = gains, least_squares(parts, clip, weights)
            if np.abs(gains - before).max() < 0.002:
                break
        fitted = np.abs(_mixed(stems, gains))
        # Compress less here, or a codec's faint artefacts would count as foreign sound.
        weights = np.sqrt(weights)
        errors = (weights * np.square(clip - fitted)).sum(axis=1)
        totals = (weights * (np.square(np.maximum(clip, fitted)) + self._negligible**2)).sum(axis=1)
        stretch = np.ones(min(len(errors), to_frames(_STRETCH_S, RATE_HZ) // _HOP))
        shares = np.convolve(errors, stretch, "valid") / np.convolve(totals, stretch, "valid")
        levels_db = {name: decibels(gain**2) for name, gain in zip(self._names, gains, strict=True)}
        return Fit(levels_db, decibels(errors.sum() / totals.sum()), decibels(shares.max()))


def compared_range_hz(clip: TimedSamples) -> tuple[float, float]:
    return _LOWEST_HZ, min(_HIGHEST_HZ, _SHARE_OF_A_RATE_KEPT * clip.rate_hz)


def least_squares(columns: Block, wanted: Block, weights: Block) -> Block:
    """The factors, none negative, by which the columns best add up to what is wanted."""
    flat = columns.reshape(len(columns), -1).astype(np.float64)
    weighted = flat * weights.ravel()
    # BLAS is avoided, because its threads cost more than they save on sums this small.
    gram = np.einsum("in,jn->ij", weighted, flat)
    moments = np.einsum("in,n->i", weighted, wanted.ravel())
    root = np.linalg.cholesky(gram + np.eye(len(gram)) * (1e-9 * gram.max() + 1e-30))
    factors: Block = nnls(root.T, np.linalg.solve(root, moments), maxiter=1000)[0]
    return factors


def _mixed(stems: Block, gains: Block) -> Block:
    mix: Block = (stems * gains.astype(np.float32)[:, np.newaxis, np.newaxis]).sum(axis=0)
    return mix


def placed_wave(heard: TimedSamples) -> Block:
    wave = heard.samples.mean(axis=1, dtype=np.float32)
    if heard.rate_hz != RATE_HZ:
        wave = soxr.resample(wave, heard.rate_hz, RATE_HZ)
    return np.pad(wave, (to_frames(heard.start_s, RATE_HZ), 0))


def _padded_or_cut(wave: Block, frames: int) -> Block:
    return np.pad(wave[:frames], (0, max(0, frames - len(wave))))


def _moved_earlier(wave: Block, frames: int) -> Block:
    return wave[frames:] if frames >= 0 else np.pad(wave, (-frames, 0))


def spectra_of(wave: Block, frames: int, window: int = _WINDOW, hop: int = _HOP) -> Block:
    padded = np.pad(_padded_or_cut(wave, frames), window // 2)
    spectra: Block = rfft(
        sliding_window_view(padded, window)[::hop] * np.hanning(window).astype(np.float32)
    )
    return spectra


def _delay(wave: Block, reference: Block) -> int:
    """Find the delay in frames.

    The correlation is whitened so that a steady tone cannot mislead it.
    """
    most = to_frames(LONGEST_DELAY_S, RATE_HZ)
    size = next_fast_len(len(wave) + 2 * most, real=True)
    cross = rfft(wave, size) * rfft(reference, size).conj()
    correlation = irfft(cross / (np.abs(cross) + 1e-12) ** 0.8, size)
    return int(np.abs(np.roll(correlation, most)[: 2 * most + 1]).argmax()) - most


def decibels(power_ratio: float) -> float:
    return max(ABSENT_DB, float(10 * np.log10(power_ratio + 1e-12)))
