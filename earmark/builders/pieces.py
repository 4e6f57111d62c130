"""A piece is a recording that was checked and measured, so that a recipe can use it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Locations
from earmark.audio.samples import BlockCursor, to_frames
from earmark.builders.builder import WITHDRAWN, PlanContext
from earmark.corpora.corpus import (
    ENTITIES,
    TEXT,
    LabelSettings,
    Recording,
    TagFilter,
    load_corpus,
    read_corpus,
)
from earmark.corpora.timed.cutting import cut_into_pieces
from earmark.corpora.timed.length_check import overrun

# Tables round their times, so an end may lie a little past the last frame.
_END_SLACK_S = 0.05
#: A piece is cut from its start if that has at least this share of the loudest part's energy.
_LOUD_ENOUGH_SHARE = 0.25
_STEPS_IN_A_CUT = 20


@dataclass(frozen=True, slots=True)
class Piece:
    recording: Recording
    span: Span

    @property
    def key(self) -> str:
        return self.recording.key

    def sounding_start(self, frames: int, locations: Locations) -> int | None:
        """The frame of the span from which so many frames hold the sound of its label.

        The labels say where that is, or else the level does. None means that a cut might miss the
        sound, because the corpus only says that it occurs somewhere.
        """
        span, recording = self.span, self.recording
        if (latest := span.frames - frames) <= 0:
            return 0
        if not (marks := [mark for mark in recording.marks if mark.label == recording.label]):
            return min(_loud_start(span, frames, locations), latest)
        longest = max(marks, key=lambda mark: mark.times_s[1] - mark.times_s[0])
        start = int(longest.times_s[0] * span.rate_hz) - span.start_frame
        is_within = longest.start_s is not None and start < span.frames
        return min(max(start, 0), latest) if is_within else None


def corpus_pieces(
    corpus: str,
    path: Path,
    annotation: str,
    only: TagFilter,
    context: PlanContext,
    labels: LabelSettings | None = None,
    *,
    alone: bool = False,
) -> list[Piece]:
    """Return a corpus's usable recordings, without duplicates if it is known to have some.

    A recording with timed labels is cut into pieces. With `alone`, these are only the stretches in
    which nothing else is labelled.
    """
    recordings = read_corpus(corpus, path, annotation, only, labels)
    pieces = usable_pieces(recordings, annotation, context, alone=alone)
    if not load_corpus(corpus).has_copies:
        return pieces
    originals: dict[Span, Piece] = {}
    for piece in pieces:
        if (original := originals.setdefault(piece.span, piece)) is not piece:
            context.leave_out(piece.key, f"it is a copy of {original.key}", "unused")
    return list(originals.values())


def whole_pieces(recordings: Sequence[Recording], context: PlanContext) -> list[Piece]:
    """Measure the recordings, and cut none of them. Those that are broken are left out."""
    pieces = []
    for recording, whole in _measured(recordings, context):
        try:
            pieces.append(Piece(recording, _span_of(recording, whole)))
        except ValueError as error:
            _report(recording, error, context)
    return pieces


def usable_pieces(
    recordings: Sequence[Recording],
    annotation: str | None,
    context: PlanContext,
    *,
    alone: bool = False,
) -> list[Piece]:
    """Measure the recordings. Those that are broken or have no `annotation` are left out."""
    pieces: dict[str, Piece] = {}
    for each, whole in _measured(_with_one_spelling_per_label(recordings, context), context):
        for recording in _cut(each, whole, annotation, alone):
            if recording.excluded:
                context.leave_out(recording.key, recording.excluded, "unused")
                continue
            try:
                _check_annotated(recording, None if recording.timing else annotation)
                if recording.key in pieces:
                    raise ValueError("it is listed twice, and only its first row is used")
                pieces[recording.key] = Piece(recording, _span_of(recording, whole))
            except ValueError as error:
                _report(recording, error, context)
    return list(pieces.values())


def _measured(
    recordings: Sequence[Recording], context: PlanContext
) -> Iterator[tuple[Recording, Span | UnreadableAudio]]:
    """Yield the recordings that may be used, each with its whole file."""
    for recording in recordings:
        if recording.fault:
            _report(recording, recording.fault, context)
        elif recording.excluded:
            context.leave_out(recording.key, recording.excluded, "unused")
    recordings = [each for each in recordings if not (each.excluded or each.fault)]
    probed = context.services.sources.probe(recording.path for recording in recordings)
    for recording in recordings:
        if not isinstance(whole := probed[recording.path], Span):
            yield recording, whole
        elif whole.digest in context.services.withdrawn:
            context.leave_out(recording.key, WITHDRAWN, "unused")
        elif recording.timing and (late := overrun(recording.marks, whole.shape)):
            place = late[0].place if late[0].line else recording.listed_at
            _report(replace(recording, listed_at=place), late[1], context)
        else:
            yield recording, whole


def _report(recording: Recording, fault: object, context: PlanContext) -> None:
    where = f" ({recording.listed_at})" if recording.listed_at else ""
    context.leave_out(recording.key, f"{fault}{where}", "unusable")


def _cut(
    recording: Recording, whole: Span | UnreadableAudio, annotation: str | None, alone: bool
) -> list[Recording]:
    if not recording.timing or isinstance(whole, UnreadableAudio):
        return [recording]
    pieces = [
        replace(piece, end_s=min(piece.end_s or 0, whole.shape.duration_s))
        for piece in cut_into_pieces(recording, recording.timing, annotation, alone)
    ]
    lack = "no spoken text" if annotation in (TEXT, ENTITIES) else "no stretch to use"
    pieces.sort(key=lambda piece: piece.start_s or 0)
    return pieces or [replace(recording, excluded=f"its labels have {lack}")]


def _loud_start(span: Span, frames: int, locations: Locations) -> int:
    step = max(1, frames // _STEPS_IN_A_CUT)
    with suppress(UnreadableAudio):  # Rendering will report the damage.
        cursor = BlockCursor(span.blocks(locations))
        energies = [np.square(cursor.take_as_float(step)).sum() for _ in range(span.frames // step)]
        in_cuts = np.convolve(energies, np.ones(frames // step), "valid")
        if in_cuts[0] < _LOUD_ENOUGH_SHARE * in_cuts.max():
            # Of equally loud cuts, the last one has the least silence before the sound.
            return int(np.flatnonzero(in_cuts >= 0.99 * in_cuts.max())[-1]) * step
    return 0


def _check_annotated(recording: Recording, annotation: str | None) -> None:
    if annotation == TEXT and not recording.text:
        raise ValueError("it has no transcript")
    if annotation not in (TEXT, None) and not recording.label:
        raise ValueError("it has no label; in a folder corpus, move it into its label's sub-folder")


def _span_of(recording: Recording, whole: Span | UnreadableAudio) -> Span:
    if isinstance(whole, UnreadableAudio):
        raise ValueError(whole.reason)
    if recording.start_s is None and recording.end_s is None:
        return whole
    duration_s = whole.shape.duration_s
    end_s = duration_s if recording.end_s is None else recording.end_s
    start_frame = to_frames(recording.start_s or 0, whole.rate_hz)
    end_frame = min(to_frames(end_s, whole.rate_hz), whole.frames)
    if end_s > duration_s + _END_SLACK_S or start_frame >= end_frame:
        raise ValueError(f"its span runs past the file's end at {duration_s:.3f} s")
    return whole.cut(start_frame, end_frame - start_frame)


def _with_one_spelling_per_label(
    recordings: Sequence[Recording], context: PlanContext
) -> list[Recording]:
    """`Dog` and `dog` would otherwise become two options of one question."""
    counts = Counter(
        recording.label for recording in recordings if recording.label and not recording.excluded
    )
    commonest: dict[str, str] = {}
    for label, _ in counts.most_common():
        if commonest.setdefault(label.casefold(), label) != label:
            context.note(f"the label '{label}' was read as '{commonest[label.casefold()]}'")
    return [
        replace(recording, label=commonest[recording.label.casefold()])
        if recording.label
        and recording.label != commonest.get(recording.label.casefold(), recording.label)
        else recording
        for recording in recordings
    ]
