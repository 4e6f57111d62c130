"""A track is one instrument's recording, with its level over time.

A band is a set of tracks that may play together: the stems of one song, or all the loops.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.audio.edits import Gain, Join, excerpt
from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import to_amplitude, to_frames
from earmark.builders.builder import PlanContext
from earmark.builders.scenes.stems import measure_sounds, softened
from earmark.suites.mmae.builder.materials import Material

#: Levels are measured, and excerpts start, in steps of this length.
STEP_S = 0.5

_CACHE_KIND = "track/1"
_RMS_DBFS, _PEAK_DBFS = -30, -13
#: An instrument rests while it is this far below its loudest step.
_RESTING_DB = -20
_SILENT_DBFS = -60


@dataclass(frozen=True)
class Track:
    material: Material
    #: The recording, repeated if it is a loop that is shorter than a clip.
    recipe: Recipe
    #: The root mean square and the peak of each step.
    rms: Sequence[float]
    peaks: Sequence[float]

    def plays(self, steps: range) -> bool:
        """Whether the instrument is heard in at least half of these steps."""
        least = max(self.rms) * to_amplitude(_RESTING_DB)
        heard = sum(rms >= least for rms in self.rms[steps.start : steps.stop])
        return steps.stop <= len(self.rms) and 2 * heard >= len(steps)

    def cut(self, steps: range, levelled_over: range) -> Recipe:
        """These steps, with a gain that makes every instrument about equally loud."""
        span = slice(levelled_over.start, levelled_over.stop)
        rms, peak = np.sqrt(np.mean(np.square(self.rms[span]))), max(self.peaks[span])
        gain_db = min(_RMS_DBFS - 20 * np.log10(rms), _PEAK_DBFS - 20 * np.log10(peak))
        step = to_frames(STEP_S, self.recipe.shape.rate_hz)
        sound = softened(excerpt(self.recipe, steps.start * step, len(steps) * step))
        return Gain(of=sound, gain_db=round(float(gain_db), 1))


def prepare_bands(
    materials: Sequence[Material], clip_s: float, context: PlanContext
) -> dict[str, list[Track]]:
    """Return the tracks of each song by its name. The loops are one more band, named ""."""
    labels = defaultdict(set)
    for material in materials:
        labels[material.song].add(material.label)
    bands = defaultdict(list)
    for material, (rms, peaks) in measure_sounds(materials, _levels, None, _CACHE_KIND, context):
        if material.song and len(labels[material.song]) > 1:
            bands[material.song].append(Track(material, material.recipe, rms, peaks))
        else:
            bands[""].append(_looped(Track(material, material.recipe, rms, peaks), clip_s))
    return dict(bands)


def _looped(once: Track, clip_s: float) -> Track:
    """Repeat the whole recording, so that a loop keeps its beat."""
    duration_s = once.recipe.shape.duration_s
    if duration_s >= 2 * clip_s:
        return once
    repeats = int(2 * clip_s / duration_s) + 1
    middles_s = (np.arange(int(repeats * duration_s / STEP_S)) + 0.5) * STEP_S
    steps = np.minimum(middles_s % duration_s // STEP_S, len(once.rms) - 1).astype(int)
    recipe = Join(parts=(softened(once.recipe),) * repeats)
    return Track(
        once.material, recipe, [once.rms[n] for n in steps], [max(once.peaks)] * len(steps)
    )


def _levels(job: tuple[Recipe, None, Locations]) -> list[list[float]] | str:
    """The root mean square and the peak of each whole step, or the reason why there are none."""
    recipe, _, locations = job
    wave, step = recipe.samples(locations)[:, 0], to_frames(STEP_S, recipe.shape.rate_hz)
    if len(wave) < step:
        return f"it is shorter than {STEP_S} s"
    steps = wave[: len(wave) // step * step].reshape(-1, step)
    if (rms := steps.std(axis=1)).max() < to_amplitude(_SILENT_DBFS):
        return "it is silent"
    peaks = np.abs(steps).max(axis=1)
    peaks[-1] = np.abs(wave[-2 * step :]).max()  # a loop also plays the rest after the last step
    return [rms.tolist(), peaks.tolist()]
