"""Stems are the sounds that scenes are mixed from. Each is cut to where it sounds, and measured."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, TypeVar

import numpy as np

from earmark.audio.edits import Fade, Gain, Layer, Mix, excerpt
from earmark.audio.errors import UnreadableAudio
from earmark.audio.loudness import STEP_S, k_weighted, level_of, power_at
from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import Block, to_amplitude, to_frames
from earmark.benchmark.item import Event
from earmark.builders.builder import PlanContext
from earmark.core.digests import digest_of
from earmark.core.storage.cached_map import cached_map

#: `Stem.quantiles_hz` has the frequencies below which these shares of the power lie.
POWER_SHARES = (0.2, 0.35, 0.5, 0.65, 0.8)

_CACHE_KIND = "stem/3"
_ONSET_STEP_S = 0.02
_ONSET_DB, _TAIL_DB = -20, -30
_FADE_S = 0.01
#: A sound that is cut short dies away in this time.
_RELEASE_S = 0.12
_CROSSFADE_S = 0.5
_JOINED_LUFS = -30
_SPECTRUM_FRAMES = 1024


@dataclass(frozen=True)
class RawSound:
    """A recording or a synthesised sound, already at the scene's sample rate."""

    label: str
    recipe: Recipe
    #: Its path within the corpus. A synthesised sound has none.
    source: str | None = None


SoundT = TypeVar("SoundT", bound=RawSound)


@dataclass(frozen=True)
class Stem:
    label: str
    recipe: Recipe
    loudness_lufs: float
    peak_dbfs: float
    #: Its weighted power in each tenth of a second. The value 1 stands for `loudness_lufs`.
    powers: Block = field(compare=False, repr=False)
    quantiles_hz: tuple[float, ...] = ()
    sources: tuple[str, ...] = ()
    #: For a background that was joined from several recordings, where each of them lies.
    parts: tuple[Event, ...] = ()

    @property
    def duration_s(self) -> float:
        return self.recipe.shape.duration_s

    def at(self, loudness_lufs: float) -> Recipe:
        return Gain(of=self.recipe, gain_db=round(loudness_lufs - self.loudness_lufs, 1))


def make_stems(
    sounds: Iterable[SoundT],
    context: PlanContext,
    longest_s: float | None = None,
    longest_pause_s: float | None = None,
) -> dict[SoundT, Stem]:
    """Measure the sounds. Those that are silent or damaged are left out, with the reason.

    With `longest_s`, each is first cut to at most that length, from the moment when it sets in.
    With `longest_pause_s` too, it also ends where it pauses for longer than that.
    """
    stems = {}
    for sound, facts in measure_sounds(
        sounds, _measure, (longest_s, longest_pause_s), _CACHE_KIND, context
    ):
        cut = excerpt(sound.recipe, *facts["cut"]) if facts["cut"] else sound.recipe
        stems[sound] = Stem(
            sound.label,
            softened(cut, _RELEASE_S) if longest_s else cut,
            facts["loudness_lufs"],
            facts["peak_dbfs"],
            np.array(facts["powers"]),
            tuple(facts["quantiles_hz"]),
            (sound.source,) if sound.source else (),
        )
    return stems


def measure_sounds(
    sounds: Iterable[SoundT],
    measure: Callable[[tuple[Recipe, Any, Locations]], Any],
    setting: object,
    cache_kind: str,
    context: PlanContext,
) -> Iterator[tuple[SoundT, Any]]:
    """A sound is left out if it is damaged, or if `measure` returns a text with the reason."""
    services, distinct = context.services, list(dict.fromkeys(sounds))
    locations = services.sources.locations
    jobs = (
        (recipe, setting, {sha: locations[sha] for step in recipe.walk() for sha in step.files})
        for recipe in dict.fromkeys(sound.recipe for sound in distinct)
    )
    results = cached_map(
        measure,
        jobs,
        key_of=lambda job: digest_of([job[0].model_dump(mode="json"), setting]),
        kind=cache_kind,
        cache=services.cache,
        workers=services.workers,
        activity="Measuring stems",
        catch=UnreadableAudio,
        batch_size=16,
    )
    found = {recipe: result for (recipe, *_), result in results}
    for sound in distinct:
        if isinstance(result := found[sound.recipe], UnreadableAudio | str):
            reason = result if isinstance(result, str) else result.reason
            context.leave_out(sound.source or sound.label, reason, "unusable")
        else:
            yield sound, result


def softened(recipe: Recipe, out_s: float = _FADE_S) -> Recipe:
    """Add short fades, so that there is no click at either end."""
    rate_hz, _, frames = recipe.shape
    fade = min(to_frames(_FADE_S, rate_hz), frames // 2)
    fade_out = max(fade, min(to_frames(out_s, rate_hz), frames // 5))
    return Fade(of=recipe, in_frames=fade // 4, out_frames=fade_out)


def crossfade_frames(frames: int, next_frames: int, rate_hz: int) -> int:
    """By how much `continuous` lets two stems of these lengths overlap."""
    return min(to_frames(_CROSSFADE_S, rate_hz), frames // 4, next_frames // 4)


def continuous(stems: Sequence[Stem], duration_s: float) -> Stem:
    """A background of this length: the stems at one loudness, each fading into the next.

    If they are too short, they are repeated.
    """
    rate_hz = stems[0].recipe.shape.rate_hz
    frames, step = to_frames(duration_s, rate_hz), to_frames(STEP_S, rate_hz)
    layers: list[Layer] = []
    powers, start, fade_in = np.zeros(frames // step + 1), 0, 0
    while not layers or layers[-1].end_frame < frames:
        stem, following = (stems[(len(layers) + n) % len(stems)] for n in (0, 1))
        length = stem.recipe.shape.frames
        fade_out = crossfade_frames(length, following.recipe.shape.frames, rate_hz)
        fade_out *= start + length < frames
        faded = Fade(of=stem.at(_JOINED_LUFS), in_frames=fade_in, out_frames=fade_out)
        layers.append(Layer(of=faded, start_frame=start))
        covered = powers[start // step :][: len(stem.powers)]
        covered[:] = stem.powers[: len(covered)]
        start, fade_in = start + length - fade_out, fade_out
    used = stems[: len(layers)]
    return Stem(
        stems[0].label,
        softened(excerpt(Mix(layers=layers), 0, frames)),
        _JOINED_LUFS,
        _JOINED_LUFS + max(stem.peak_dbfs - stem.loudness_lufs for stem in used),
        powers,
        stems[0].quantiles_hz,
        tuple(source for stem in used for source in stem.sources),
        tuple(_parts(stems, layers, frames)) if used[1:] else (),
    )


def _parts(stems: Sequence[Stem], layers: Sequence[Layer], frames: int) -> Iterator[Event]:
    for stem, layer in zip(cycle(stems), layers, strict=False):
        rate_hz, source = layer.of.shape.rate_hz, next(iter(stem.sources), None)
        start_s, end_s = (
            round(min(n, frames) / rate_hz, 3) for n in (layer.start_frame, layer.end_frame)
        )
        yield Event(start_s=start_s, end_s=end_s, label=stem.label, source=source)


def _measure(
    job: tuple[Recipe, tuple[float | None, float | None], Locations],
) -> dict[str, Any] | str:
    from scipy.signal import welch

    recipe, (longest_s, longest_pause_s), locations = job
    rate_hz, samples = recipe.shape.rate_hz, recipe.samples(locations)
    cut = _sounding_part(samples, rate_hz, longest_s, longest_pause_s) if longest_s else None
    if cut:
        samples = samples[cut[0] :][: cut[1]]
    loudness_lufs, peak_dbfs = level_of(samples, rate_hz)
    if loudness_lufs is None or peak_dbfs is None:
        return "it is silent"
    weighted, step = k_weighted(samples, rate_hz), to_frames(STEP_S, rate_hz)
    energies = np.add.reduceat(np.square(weighted).sum(axis=1), range(0, len(weighted), step))
    frequencies_hz, spectrum = welch(
        weighted, rate_hz, nperseg=min(_SPECTRUM_FRAMES, len(weighted)), noverlap=0, axis=0
    )
    below = np.cumsum(spectrum.sum(axis=1))
    return {
        "cut": cut,
        # Rounding keeps the last digits, which differ between processors, out of the recipes.
        "loudness_lufs": round(loudness_lufs, 2),
        "peak_dbfs": round(peak_dbfs, 2),
        "powers": (energies / step / power_at(loudness_lufs)).round(4).tolist(),
        "quantiles_hz": np.interp(np.multiply(POWER_SHARES, below[-1]), below, frequencies_hz)
        .round()
        .tolist(),
    }


def _sounding_part(
    samples: Block, rate_hz: int, longest_s: float, longest_pause_s: float | None
) -> tuple[int, int]:
    """The first frame and the number of frames."""
    step = to_frames(_ONSET_STEP_S, rate_hz)
    squares = np.square(samples - samples.mean(axis=0)).sum(axis=1)
    levels = np.sqrt(np.add.reduceat(squares, range(0, len(squares), step)))
    first = int(np.argmax(levels >= levels.max() * to_amplitude(_ONSET_DB)))
    kept = levels[first : first + max(1, to_frames(longest_s, rate_hz) // step)]
    if longest_pause_s:
        sounding = np.flatnonzero(kept >= kept.max() * to_amplitude(_ONSET_DB))
        pauses = np.flatnonzero((np.diff(sounding) - 1) * _ONSET_STEP_S > longest_pause_s)
        kept = kept[: sounding[pauses[0] + 1]] if len(pauses) else kept
    steps = int(np.flatnonzero(kept >= kept.max() * to_amplitude(_TAIL_DB))[-1]) + 1
    return first * step, min(steps * step, len(squares) - first * step)
