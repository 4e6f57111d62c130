"""Joining pieces into one clip: their loudness, the gaps or crossfades, and their positions."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, Span, converted
from earmark.audio.loudness import measure_levels
from earmark.audio.recipe import Recipe
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.benchmark.item import Event
from earmark.benchmark.planned import group_digest
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.core.errors import counted
from earmark.suites.audiomarathon.builder.settings import CorpusTask
from earmark.suites.audiomarathon.details import TimedMark

_CEILING_DBFS = -1
_CLOSE_ENOUGH_DB = 0.25


def prepared_parts(
    spans: Iterable[Span], task: CorpusTask, context: PlanContext
) -> dict[Span, Recipe]:
    """Convert each span to the task's format and loudness, as far as that does not clip."""
    parts = {span: converted(span, task.rate_hz, task.channels) for span in spans}
    if (target_lufs := _target_lufs(task, context)) is None:
        return parts
    services = context.services
    levels = measure_levels(
        parts.values(), services.sources.locations, services.cache, services.workers
    )
    too_quiet = 0
    for span, part in parts.items():
        loudness_lufs, peak_dbfs = levels[part]
        if loudness_lufs is None or peak_dbfs is None:
            too_quiet += 1
            continue
        wanted_db, headroom_db = target_lufs - loudness_lufs, _CEILING_DBFS - peak_dbfs
        too_quiet += wanted_db > headroom_db
        parts[span] = Gain(of=part, gain_db=round(min(wanted_db, headroom_db), 2))
    if too_quiet:
        context.note(
            f"{counted(too_quiet, 'recording')} stayed below {target_lufs:g} LUFS, because they "
            "are silent or their peaks would clip"
        )
    return parts


def levelled(clips: Sequence[ClipPlan], task: CorpusTask, context: PlanContext) -> list[ClipPlan]:
    """Bring whole clips to the task's loudness, so that their level cannot reveal their label.

    Levelling the pieces is not enough, because short pieces and gaps add up to another loudness.
    """
    services = context.services
    if (target_lufs := _target_lufs(task, context)) is None:
        return list(clips)
    recipes = [clip.recipe for clip in clips]
    levels = measure_levels(recipes, services.sources.locations, services.cache, services.workers)

    def at_target(clip: ClipPlan) -> ClipPlan:
        loudness_lufs, peak_dbfs = levels[clip.recipe]
        if loudness_lufs is None or peak_dbfs is None:
            return clip
        gain_db = round(min(target_lufs - loudness_lufs, _CEILING_DBFS - peak_dbfs), 2)
        is_close = abs(gain_db) < _CLOSE_ENOUGH_DB
        return clip if is_close else clip.replace(recipe=Gain(of=clip.recipe, gain_db=gain_db))

    return list(map(at_target, clips))


def _target_lufs(task: CorpusTask, context: PlanContext) -> float | None:
    """A gain changes no length, so a dry run needs it only to compare with the last build."""
    return None if context.services.dry_run and not context.pinned else task.loudness_lufs


def groups_in(pieces: Iterable[Piece], besides: str) -> list[str]:
    """An item's `source_groups`: the groups of its pieces, without its own."""
    groups = {piece.recording.group or besides for piece in pieces} - {besides}
    return sorted(map(group_digest, groups))


class Splice:
    """Pieces in a row. A positive `joint_frames` is a gap, and a negative one a crossfade."""

    def __init__(
        self, pieces: Sequence[Piece], prepared: Mapping[Span, Recipe], joint_frames: int = 0
    ) -> None:
        self._pieces = pieces
        self._parts = [prepared[piece.span] for piece in pieces]
        self._joint_frames = joint_frames
        strides = (part.shape.frames + joint_frames for part in self._parts[:-1])
        self._start_frames = list(accumulate(strides, initial=0))

    def clip(self, task: CorpusTask) -> ClipPlan:
        recipe = self._crossfaded() if self._joint_frames < 0 else self._joined()
        sources = tuple(piece.recording.name for piece in self._pieces)
        return ClipPlan(recipe=recipe, encoding=task.encoding, sources=sources)

    def timeline(self) -> tuple[Event, ...]:
        return tuple(
            Event(
                start_s=start / part.shape.rate_hz,
                end_s=(start + part.shape.frames) / part.shape.rate_hz,
                label=piece.recording.label,
                source=piece.key,
            )
            for piece, part, start in zip(
                self._pieces, self._parts, self._start_frames, strict=True
            )
        )

    def marks(self) -> list[TimedMark]:
        """Return the events that the corpus marks in the pieces, with their times in the clip."""
        marks: list[TimedMark] = []
        if not any(piece.recording.marks for piece in self._pieces):
            return marks
        for piece, event in zip(self._pieces, self.timeline(), strict=True):
            shift_s = event.start_s - piece.span.start_frame / piece.span.rate_hz
            for label, start_s, end_s in (mark[:3] for mark in piece.recording.marks):
                start_s = (
                    event.start_s if start_s is None else max(event.start_s, start_s + shift_s)
                )
                end_s = event.end_s if end_s is None else min(event.end_s, end_s + shift_s)
                if start_s < end_s:
                    marks.append(
                        TimedMark(label=label, start_s=round(start_s, 3), end_s=round(end_s, 3))
                    )
        return marks

    def _joined(self) -> Recipe:
        if not self._joint_frames:
            return Join(parts=self._parts)
        rate_hz, channels, _ = self._parts[0].shape
        gap = Silence(rate_hz=rate_hz, channels=channels, frames=self._joint_frames)
        return Join(parts=[each for part in self._parts for each in (gap, part)][1:])

    def _crossfaded(self) -> Recipe:
        overlap, last = -self._joint_frames, len(self._parts) - 1
        layers = [
            Layer(
                of=Fade(of=part, in_frames=overlap * (n > 0), out_frames=overlap * (n < last)),
                start_frame=self._start_frames[n],
            )
            for n, part in enumerate(self._parts)
        ]
        return Mix(layers=layers)
