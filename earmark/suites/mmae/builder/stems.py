"""Stems are the labelled sounds that scenes are mixed from.

Each is trimmed and set to one loudness.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar, get_args

import numpy as np

from earmark.audio.edits import Fade, Gain, Join, converted, excerpt
from earmark.audio.errors import UnreadableAudio
from earmark.audio.everyday_sounds import EverydaySound, SoundName
from earmark.audio.loudness import Level, measure_level
from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import to_amplitude, to_frames
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.core.digests import digest_of
from earmark.core.records import Record
from earmark.core.storage.cached_map import cached_map

Measured = TypeVar("Measured")
Kind = Literal["sound", "music", "speech"]
KINDS: tuple[Kind, ...] = get_args(Kind)

#: The target loudness and the highest peak. They leave room to add 10 dB to sounds that overlap.
EVENT_LUFS, _EVENT_PEAK_DBFS = -30, -18
_BACKGROUND_LUFS, _BACKGROUND_PEAK_DBFS = -39, -24

_CACHE_KIND = "stem/1"
_LONGEST_HEARD_S = 60
_STEP_S = 0.02
_ONSET_DB, _TAIL_DB = -20, -30
_FADE_S = 0.01
_SYNTHESISED_S = (0.8, 1.4, 2.0, 12.0)


class _Cut(Record):
    start_frame: int
    frames: int
    level: Level


@dataclass(frozen=True)
class Material:
    """A recording that may become a stem."""

    label: str
    kind: Kind
    #: Its path within the corpus. A synthesised sound has none.
    source: str | None
    recipe: Recipe
    #: False if the label only repeats the name of the file, so that it describes nothing.
    is_named: bool = True
    #: The stems of one song are played together, from the same moment.
    song: str | None = None

    @property
    def identity(self) -> str:
        return digest_of([self.label, self.kind, self.source, self.recipe.model_dump(mode="json")])


@dataclass(frozen=True)
class Stem:
    material: Material
    #: The start of the sound, short enough to be one event of a scene.
    event: Recipe
    #: The sound at a lower level, repeated to the length of a scene.
    background: Recipe
    #: How much of the background is heard before it repeats, from 0 to 1.
    unrepeated_share: float


def synthesised(rate_hz: int) -> list[Material]:
    return [
        Material(
            name, "sound", None, EverydaySound(name=name, seed=take, rate_hz=rate_hz, frames=frames)
        )
        for name in get_args(SoundName)
        for take, frames in enumerate(to_frames(each, rate_hz) for each in _SYNTHESISED_S)
    ]


def recorded(piece: Piece, kind: Kind, rate_hz: int, longest_s: int = _LONGEST_HEARD_S) -> Material:
    span, recording = piece.span, piece.recording
    opening = span.cut(0, min(span.frames, longest_s * span.rate_hz))
    label = recording.label or ""
    return Material(
        label.replace("_", " "),
        kind,
        recording.name,
        converted(opening, rate_hz, 1),
        is_named=not _is_file_name(label, recording.path),
    )


def _is_file_name(label: str, path: Path) -> bool:
    """`dog` is a good label for dog.wav, but `bd_808` and `dog.wav` describe no sound."""

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.casefold())

    has_digit = any(character.isdigit() for character in label)
    is_whole_name = label.casefold().endswith(path.suffix.casefold()) and bool(path.suffix)
    return is_whole_name or (has_digit and words(label) == words(path.stem))


def prepare_stems(
    materials: Sequence[Material], event_frames: int, scene_frames: int, context: PlanContext
) -> dict[str, list[Stem]]:
    """Return the stems by label."""
    stems, lengths = defaultdict(list), (event_frames, scene_frames)
    for material, cuts in measure_materials(materials, _cuts, lengths, _CACHE_KIND, context):
        event, background = map(_Cut.model_validate, cuts)
        stems[material.label].append(_stem(material, event, background, scene_frames))
    return dict(stems)


def measure_materials(
    materials: Sequence[Material],
    measure: Callable[[tuple[Recipe, Sequence[int], Locations]], Measured | str],
    lengths: Sequence[int],
    cache_kind: str,
    context: PlanContext,
) -> Iterator[tuple[Material, Measured]]:
    """A recording is left out if it is damaged, or if `measure` returns a reason."""
    services = context.services
    locations = services.sources.locations
    jobs = (
        (recipe, lengths, {sha: locations[sha] for step in recipe.walk() for sha in step.files})
        for recipe in dict.fromkeys(material.recipe for material in materials)
    )
    results = cached_map(
        measure,
        jobs,
        key_of=lambda job: digest_of([job[0].model_dump(mode="json"), lengths]),
        kind=cache_kind,
        cache=services.cache,
        workers=services.workers,
        activity="Measuring stems",
        catch=UnreadableAudio,
        batch_size=16,
    )
    found = {recipe: result for (recipe, *_), result in results}
    for material in materials:
        if isinstance(result := found[material.recipe], UnreadableAudio | str):
            reason = result if isinstance(result, str) else result.reason
            context.leave_out(material.source or material.label, reason, "unusable")
        else:
            yield material, result


def softened(recipe: Recipe) -> Recipe:
    """Add short fades, so that there is no click at either end."""
    rate_hz, _, frames = recipe.shape
    fade = min(to_frames(_FADE_S, rate_hz), frames // 2)
    return Fade(of=recipe, in_frames=fade // 4, out_frames=fade)


def _stem(material: Material, event: _Cut, background: _Cut, scene_frames: int) -> Stem:
    def levelled(cut: _Cut, loudness_lufs: float, peak_dbfs: float) -> Recipe:
        loudness, peak = cut.level
        gain_db = min(loudness_lufs - (loudness or 0), peak_dbfs - (peak or 0))
        sound = softened(excerpt(material.recipe, cut.start_frame, cut.frames))
        return Gain(of=sound, gain_db=round(gain_db, 1))

    once = levelled(background, _BACKGROUND_LUFS, _BACKGROUND_PEAK_DBFS)
    repeats = -(-scene_frames // background.frames)
    looped = softened(excerpt(Join(parts=(once,) * repeats), 0, scene_frames))
    return Stem(
        material,
        levelled(event, EVENT_LUFS, _EVENT_PEAK_DBFS),
        looped,
        background.frames / scene_frames,
    )


def _cuts(job: tuple[Recipe, Sequence[int], Locations]) -> list[dict[str, object]] | str:
    """For each maximum length, find the excerpt that starts at the onset.

    For a recording that cannot serve as a stem, return the reason instead.
    """
    recipe, lengths, locations = job
    wave = recipe.samples(locations)[:, 0]
    step = to_frames(_STEP_S, recipe.shape.rate_hz)
    levels = np.sqrt(np.add.reduceat(np.square(wave - wave.mean()), range(0, len(wave), step)))
    first = int(np.argmax(levels >= levels.max() * to_amplitude(_ONSET_DB)))
    cuts = []
    for most_frames in lengths:
        kept = levels[first : first + most_frames // step]
        steps = int(np.flatnonzero(kept >= kept.max() * to_amplitude(_TAIL_DB))[-1]) + 1
        start, frames = first * step, min(steps * step, len(wave) - first * step)
        level = measure_level(excerpt(recipe, start, frames), locations)
        if level.loudness_lufs is None:
            return "it is silent"
        cuts.append(_Cut(start_frame=start, frames=frames, level=level).model_dump())
    return cuts
