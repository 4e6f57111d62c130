"""A piece is a recording that was checked and measured, so that a recipe can use it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import to_frames
from earmark.builders.builder import WITHDRAWN, PlanContext
from earmark.corpora.corpus import TEXT, Recording, TagFilter, load_corpus, read_corpus

# Tables round their times, so an end may lie a little past the last frame.
_END_SLACK_S = 0.05


@dataclass(frozen=True, slots=True)
class Piece:
    recording: Recording
    span: Span

    @property
    def key(self) -> str:
        return self.recording.key


def corpus_pieces(
    corpus: str, path: Path, annotation: str, only: TagFilter, context: PlanContext
) -> list[Piece]:
    """Return a corpus's usable recordings, without duplicates if it is known to have some."""
    pieces = usable_pieces(read_corpus(corpus, path, annotation, only), annotation, context)
    if not load_corpus(corpus).has_copies:
        return pieces
    originals: dict[Span, Piece] = {}
    for piece in pieces:
        if (original := originals.setdefault(piece.span, piece)) is not piece:
            context.leave_out(piece.key, f"it is a copy of {original.key}", "unused")
    return list(originals.values())


def usable_pieces(
    recordings: Sequence[Recording], annotation: str | None, context: PlanContext
) -> list[Piece]:
    """Measure the recordings. Those that are broken or have no `annotation` are left out."""
    for recording in recordings:
        if recording.excluded:
            context.leave_out(recording.key, recording.excluded, "unused")
    recordings = [recording for recording in recordings if not recording.excluded]
    probed = context.services.sources.probe(recording.path for recording in recordings)
    pieces: dict[str, Piece] = {}
    for recording in _with_one_spelling_per_label(recordings, context):
        whole = probed[recording.path]
        if isinstance(whole, Span) and whole.digest in context.services.withdrawn:
            context.leave_out(recording.key, WITHDRAWN, "unused")
            continue
        try:
            _check_annotated(recording, annotation)
            if recording.key in pieces:
                raise ValueError("it is listed twice, and only its first row is used")
            pieces[recording.key] = Piece(recording, _span_of(recording, whole))
        except ValueError as error:
            where = f" ({recording.listed_at})" if recording.listed_at else ""
            context.leave_out(recording.key, f"{error}{where}", "unusable")
    return list(pieces.values())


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
    counts = Counter(recording.label for recording in recordings if recording.label)
    commonest: dict[str, str] = {}
    for label, _ in counts.most_common():
        if commonest.setdefault(label.casefold(), label) != label:
            context.note(f"the label '{label}' was read as '{commonest[label.casefold()]}'")
    return [
        replace(recording, label=commonest[recording.label.casefold()])
        if recording.label and recording.label != commonest[recording.label.casefold()]
        else recording
        for recording in recordings
    ]
