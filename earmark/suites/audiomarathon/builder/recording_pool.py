"""The recordings from which evidence and backgrounds are cut. Each is used at most once."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from earmark.audio.edits import converted
from earmark.builders.pieces import Piece

_NEGLIGIBLE_S = 0.002


class PoolExhausted(Exception):  # noqa: N818
    """None of the remaining recordings is suitable."""


class RecordingPool:
    """Recordings taken for an item are reserved until `commit` or `roll_back` is called."""

    def __init__(self, pieces: Sequence[Piece], rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._reserved: list[Piece] = []
        self._by_label: dict[str, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self._by_label[piece.recording.label or ""].append(piece)

    def label_counts(self) -> dict[str, int]:
        return {label: len(pieces) for label, pieces in self._by_label.items() if pieces}

    def frames_of(self, piece: Piece) -> int:
        return converted(piece.span, self._rate_hz, piece.span.channels).shape.frames

    def evidence(self, label: str, without: Collection[str], most_frames: int) -> Piece:
        """An excerpt in which `label` is heard, and none of `without`."""
        for piece in self._candidates(label, without):
            if (start_s := self._start_of_evidence(piece, most_frames)) is not None:
                return self._take(piece, most_frames, start_s)
        raise PoolExhausted

    def background(
        self, frames: int, without: Collection[str], generator: random.Random
    ) -> Iterator[Piece]:
        """Take pieces that fill `frames`.

        Common labels are drawn more often, so none runs out early.
        """
        excluded = set(without)
        while frames > _NEGLIGIBLE_S * self._rate_hz:
            counts = {
                label: size for label, size in self.label_counts().items() if label not in excluded
            }
            if not counts:
                raise PoolExhausted
            [label] = generator.choices(list(counts), list(counts.values()))
            if whole := next(self._candidates(label, without), None):
                yield (piece := self._take(whole, frames))
                frames -= self.frames_of(piece)
            else:
                excluded.add(label)

    def commit(self) -> None:
        self._reserved.clear()

    def roll_back(self) -> None:
        while self._reserved:
            piece = self._reserved.pop()
            self._by_label[piece.recording.label or ""].insert(0, piece)

    def _candidates(self, label: str, without: Collection[str]) -> Iterator[Piece]:
        return (p for p in self._by_label[label] if p.recording.labels.isdisjoint(without))

    def _start_of_evidence(self, piece: Piece, most_frames: int) -> float | None:
        """None if a cut might miss the sound, because the corpus does not say when it occurs."""
        marks = [mark for mark in piece.recording.marks if mark.label == piece.recording.label]
        if not marks or self.frames_of(piece) <= most_frames:
            return 0
        longest = max(marks, key=lambda mark: (mark.end_s or 0) - (mark.start_s or 0))
        is_within = longest.start_s is not None and longest.start_s < piece.span.shape.duration_s
        return longest.start_s if is_within else None

    def _take(self, piece: Piece, most_frames: int, start_s: float = 0) -> Piece:
        self._by_label[piece.recording.label or ""].remove(piece)
        self._reserved.append(piece)
        span = piece.span
        frames = min(span.frames, max(1, most_frames * span.rate_hz // self._rate_hz))
        start_frame = min(int(start_s * span.rate_hz), span.frames - frames)
        return Piece(piece.recording, span.cut(start_frame, frames))
