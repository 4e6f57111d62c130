"""Integrated loudness according to ITU-R BS.1770-4.

We do not use pyloudnorm. It needs the whole clip in memory and refuses clips shorter than 0.4 s.
Its results also differ from ours in the last digits, and recipes store gains computed from them.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Effect, Locations, Recipe
from earmark.audio.samples import Block, BlockCursor, Shape, to_amplitude, to_frames
from earmark.core.digests import digest_of
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map

#: Power is summed in steps of this length.
STEP_S = 0.1

_KIND = "loudness/1"
_RECIPES_PER_BATCH = 16
_STEPS_PER_WINDOW = 4
_STEPS_PER_READ = 100
_OFFSET_DB = -0.691
_SILENT_LUFS = -70
_RELATIVE_GATE_DB = -10


class Level(NamedTuple):
    #: Both are None for silence.
    loudness_lufs: float | None
    peak_dbfs: float | None


def measure_level(recipe: Recipe, locations: Locations) -> Level:
    """Measure loudness and peak level.

    All channels have the same weight. A sound that is shorter than the 0.4 s window is measured as
    one window.
    """
    return _level_of_blocks(recipe.blocks(locations), recipe.shape)


def level_of(samples: Block, rate_hz: int) -> Level:
    """`measure_level` for samples that are in memory."""
    return _level_of_blocks([samples], Shape(rate_hz, samples.shape[1], len(samples)))


def k_weighted(samples: Block, rate_hz: int) -> Block:
    """The samples with the standard's weighting of frequencies."""
    from scipy.signal import sosfilt

    weighted: Block = sosfilt(_k_weighting(rate_hz), samples, axis=0)
    return weighted


def power_at(loudness_lufs: float) -> float:
    """The mean square of K-weighted samples that have this loudness."""
    return 10 ** ((loudness_lufs - _OFFSET_DB) / 10)


class AtLoudness(Effect):
    """Brings a clip to a loudness that cannot be known before it is rendered."""

    STEP = "at_loudness/1"

    loudness_lufs: float

    def blocks(self, locations: Locations) -> Iterator[Block]:
        samples = self.of.samples(locations)
        found_lufs, _ = level_of(samples, self.shape.rate_hz)
        gain_db = 0 if found_lufs is None else round(self.loudness_lufs - found_lufs, 2)
        yield samples * to_amplitude(gain_db)


def _level_of_blocks(blocks: Iterable[Block], shape: Shape) -> Level:
    from scipy.signal import sosfilt

    rate_hz, channels, frames = shape
    step = to_frames(STEP_S, rate_hz)
    sections = _k_weighting(rate_hz)
    state = np.zeros((len(sections), 2, channels))
    cursor = BlockCursor(blocks)
    energies, peak = [], 0.0
    for _ in range(0, frames, step * _STEPS_PER_READ):
        block = cursor.take_as_float(step * _STEPS_PER_READ)
        peak = max(peak, float(np.abs(block).max()))
        weighted, state = sosfilt(sections, block, axis=0, zi=state)
        energies.append(np.add.reduceat((weighted**2).sum(axis=1), range(0, len(block), step)))
    by_step = np.concatenate(energies)
    if frames < step * _STEPS_PER_WINDOW:
        powers = by_step.sum(keepdims=True) / frames
    else:
        window = np.full(_STEPS_PER_WINDOW, 1 / (step * _STEPS_PER_WINDOW))
        powers = np.convolve(by_step[: frames // step], window, "valid")
    audible = powers[powers > power_at(_SILENT_LUFS)]
    if not audible.size:
        return Level(None, None)
    gated = audible[audible > audible.mean() * 10 ** (_RELATIVE_GATE_DB / 10)]
    return Level(_OFFSET_DB + 10 * math.log10(gated.mean()), 20 * math.log10(peak))


def measure_levels(
    recipes: Iterable[Recipe], locations: Locations, cache: Cache, workers: Workers
) -> dict[Recipe, Level]:
    """Measure each recipe, using the cache.

    A damaged source counts as silent here, and is reported when the clip is rendered.
    """
    jobs = (
        (recipe, {span.digest: locations[span.digest] for span in recipe.find(Span)})
        for recipe in dict.fromkeys(recipes)
    )
    results = cached_map(
        _measure,
        jobs,
        key_of=lambda job: digest_of(job[0].model_dump(mode="json")),
        kind=_KIND,
        cache=cache,
        workers=workers,
        activity="Measuring loudness",
        catch=UnreadableAudio,
        batch_size=_RECIPES_PER_BATCH,
    )
    return {
        recipe: Level(None, None) if isinstance(result, UnreadableAudio) else Level(*result)
        for (recipe, _), result in results
    }


def _measure(job: tuple[Recipe, Locations]) -> Level:
    return measure_level(*job)


def _k_weighting(rate_hz: int) -> Block:
    """Return the standard's shelf and high-pass filters, designed for this sample rate."""
    k, q = math.tan(math.pi * 38.13547 / rate_hz), 0.500327
    a0 = 1 + k / q + k**2
    sections = [[1, -2, 1, 1, 2 * (k**2 - 1) / a0, (1 - k / q + k**2) / a0]]
    if rate_hz > 2 * (shelf_hz := 1681.97445):
        k, q = math.tan(math.pi * shelf_hz / rate_hz), 0.707175
        high = to_amplitude(3.999844)
        band = high**0.499667 * k / q
        shelf = [high + band + k**2, 2 * (k**2 - high), high - band + k**2]
        shelf += [1 + k / q + k**2, 2 * (k**2 - 1), 1 - k / q + k**2]
        sections.append([coefficient / shelf[3] for coefficient in shelf])
    return np.array(sections)
