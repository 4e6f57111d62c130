"""Measuring a clip whose pitch or speed was changed by an unknown algorithm.

Two algorithms agree on how much power each note has at each moment, but not on the fine detail of
the spectrogram. So we fit the stems to the clip in bands of half a semitone, smoothed over time.
Unlike chroma, these bands keep octaves apart. Unlike a pitch tracker, they work for chords, for
noises and for sounds that overlap.
"""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter, uniform_filter1d
from scipy.stats import theilslopes

from earmark.audio.samples import Block, to_frames
from earmark.suites.mmae.measuring.unmixing import (
    LONGEST_DELAY_S,
    RATE_HZ,
    Fit,
    TimedSamples,
    compared_range_hz,
    decibels,
    least_squares,
    placed_wave,
    spectra_of,
)

_WINDOW, _HOP = 2048, 512
_HOPS_PER_FRAME = 2
_BANDS_PER_SEMITONE = 2
_CENTRES_HZ = 40 * 2 ** (np.arange(91 * _BANDS_PER_SEMITONE) / (12 * _BANDS_PER_SEMITONE))
#: Algorithms that repeat or drop short pieces move an attack by about this much.
_SMOOTHING_S = 0.05
#: Power below this share of the stems' mean power hardly counts.
_NEGLIGIBLE = 1e-2
_ROUNDS = 2
_STRETCH_S = 0.5
_MOST_SEMITONES = 12
#: Sound is not foreign if the stems have as much power within this many frames and bands.
_NEIGHBOURHOOD = (3, 3)
_SILENT_SHARE = 1e-4


class BandFitting:
    """Compares one clip with its stems, as `Unmixing` does, but without the fine detail."""

    def __init__(self, clip: TimedSamples, stems: Mapping[str, TimedSamples]) -> None:
        wave, placed = placed_wave(clip), [placed_wave(stem) for stem in stems.values()]
        frames = max(map(len, (wave, *placed)))
        self._band = slice(*np.searchsorted(_CENTRES_HZ, compared_range_hz(clip)))
        self._names = list(stems)
        self._stems = np.stack([_band_powers(each, frames) for each in placed])
        compared = self._stems[..., self._band]
        self._negligible = max(float(compared.sum(axis=0).mean()) * _NEGLIGIBLE, 1e-18)
        powers = _band_powers(wave, frames)[:, self._band]
        most = _frame_at(LONGEST_DELAY_S) + 1
        versions = [_moved(powers, steps, axis=0) for steps in range(-most, most + 1)]
        self._clip = min(versions, key=lambda each: self._fit(each, compared).foreign_db)
        self.whole = self._fit(self._clip, compared)

    def within(self, start_s: float, end_s: float) -> Fit:
        window = slice(_frame_at(start_s), _frame_at(end_s) + 1)
        return self._fit(self._clip[window], self._stems[:, window, self._band])

    def semitones_above(
        self, name: str, without: Sequence[str], start_s: float, end_s: float
    ) -> float:
        """How much higher the sound is in the clip than in the stem with this name.

        The stem is transposed step by step, and the best fit decides. `without` names the sound's
        other forms, which must not take part.
        """
        window = slice(_frame_at(start_s), _frame_at(end_s) + 1)
        stems = dict(zip(self._names, self._stems[:, window], strict=True))
        others = [stem for each, stem in stems.items() if each not in (name, *without)]
        others = [stem for stem in others if stem.any()]

        def misfit(steps: int) -> float:
            columns = np.stack([_moved(stems[name], steps, axis=1), *others])[..., self._band]
            _, fitted = self._mix(self._clip[window], columns)
            return float(self._errors(self._clip[window], fitted).sum())

        most = _MOST_SEMITONES * _BANDS_PER_SEMITONE
        return min(sorted(range(-most, most + 1), key=abs), key=misfit) / _BANDS_PER_SEMITONE

    def speed_against(self, names: Sequence[str]) -> float:
        """How many times as fast the clip is as the mix of these stems, by aligning the two."""
        import librosa

        mix = self._stems[[self._names.index(name) for name in names]].sum(axis=0)[:, self._band]
        sounding = [_without_silent_ends(powers) for powers in (self._clip, mix)]
        if min(map(len, sounding)) < 2:
            return 0
        clip, expected = (np.log(each / each.mean() + _NEGLIGIBLE).T for each in sounding)
        _, path = librosa.sequence.dtw(clip, expected)
        return float(theilslopes(path[:, 1], path[:, 0]).slope)

    def _mix(self, clip: Block, stems: Block) -> tuple[Block, Block]:
        """The stems' gains in power that fit best, and the mix that they give."""
        fitted = stems.sum(axis=0)
        for _ in range(_ROUNDS):  # The weights keep a loud stem from masking a soft one.
            total = clip + fitted + self._negligible
            gains = least_squares(stems, clip, 1 / (total * np.sqrt(total)))
            fitted = np.einsum("i,ijk->jk", gains.astype(np.float32), stems)
        return gains, fitted

    def _errors(self, clip: Block, fitted: Block) -> Block:
        errors: Block = np.square(self._loudness(clip) - self._loudness(fitted))
        return errors

    def _loudness(self, powers: Block) -> Block:
        return np.sqrt(np.sqrt(powers + self._negligible))

    def _fit(self, clip: Block, stems: Block) -> Fit:
        gains, fitted = self._mix(clip, stems)
        totals = np.square(self._loudness(np.maximum(clip, fitted))).sum(axis=1)
        nearby = maximum_filter(fitted, _NEIGHBOURHOOD)
        excess = self._errors(np.maximum(clip, nearby), nearby).sum(axis=1)
        excess_by_stretch, totals_by_stretch = (
            uniform_filter1d(each, _frame_at(_STRETCH_S)) for each in (excess, totals)
        )
        return Fit(
            levels_db=dict(zip(self._names, map(decibels, gains), strict=True)),
            foreign_db=decibels(self._errors(clip, fitted).sum() / totals.sum()),
            worst_foreign_db=decibels((excess_by_stretch / totals_by_stretch).max()),
        )


def _frame_at(time_s: float) -> int:
    return to_frames(time_s, RATE_HZ) // (_HOP * _HOPS_PER_FRAME)


def _band_powers(wave: Block, frames: int) -> Block:
    """Frames by bands."""
    powers = np.square(np.abs(spectra_of(wave, frames + _WINDOW, _WINDOW, _HOP))) @ _filters()
    smoothed: Block = gaussian_filter1d(powers, _SMOOTHING_S * RATE_HZ / _HOP, axis=0)
    return smoothed[::_HOPS_PER_FRAME]


@cache
def _filters() -> Block:
    """Triangular filters, as bins by bands. Low ones are widened to the distance between bins."""
    bins_hz = np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ)
    spacings_hz = np.gradient(_CENTRES_HZ)
    widths_hz = np.maximum(spacings_hz, bins_hz[1])
    triangles = np.maximum(0, 1 - np.abs(bins_hz[:, np.newaxis] - _CENTRES_HZ) / widths_hz)
    filters: Block = (triangles * spacings_hz / widths_hz).astype(np.float32)
    return filters


def _moved(powers: Block, steps: int, axis: int) -> Block:
    """Move along an axis, and fill the gap with zeros."""
    moved = np.roll(powers, steps, axis)
    moved.swapaxes(0, axis)[slice(steps) if steps >= 0 else slice(steps, None)] = 0
    return moved


def _without_silent_ends(powers: Block) -> Block:
    totals = powers.sum(axis=1)
    sounding = np.flatnonzero(totals > totals.mean() * _SILENT_SHARE)
    return powers[sounding[0] : sounding[-1] + 1] if len(sounding) else powers[:0]
