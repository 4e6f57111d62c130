"""The recordings from which evidence and backgrounds are cut. Each is used at most once."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from earmark.audio.edits import converted
from earmark.audio.recipe import Locations
from earmark.builders.pieces import Piece
from earmark.builders.scenes.stems import crossfade_frames

_SPARE_S = 2
#: Nobody could name a sound from a shorter recording.
_SHORTEST_EVIDENCE_S = 0.25


class PoolExhausted(Exception):  # noqa: N818
    """None of the remaining recordings is suitable."""


class RecordingPool:
    """Recordings taken for an item are reserved until `commit` or `roll_back` is called."""

    def __init__(self, pieces: Sequence[Piece], rate_hz: int, locations: Locations) -> None:
        self._rate_hz = rate_hz
        self._locations = locations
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
        least_frames = min(_SHORTEST_EVIDENCE_S * self._rate_hz, most_frames)
        for piece in self._candidates(label, without):
            if self.frames_of(piece) < least_frames:
                continue
            frames = self._own_frames(piece, most_frames)
            if (start_frame := piece.sounding_start(frames, self._locations)) is not None:
                return self._take(piece, most_frames, start_frame)
        raise PoolExhausted

    def background(
        self, frames: int, without: Collection[str], generator: random.Random
    ) -> Iterator[Piece]:
        """Take pieces that fill `frames` when they are crossfaded, with one label for as long as
        it lasts. Common labels are drawn more often, so none runs out early.
        """
        excluded, label = set(without), None
        while frames > 0:
            if label is None:
                counts = {n: size for n, size in self.label_counts().items() if n not in excluded}
                if not counts:
                    raise PoolExhausted
                [label] = generator.choices(list(counts), list(counts.values()))
            if (whole := next(self._candidates(label, without), None)) is None:
                excluded.add(label)
                label = None
                continue
            # The last piece is cut with some to spare, so that its crossfade has the full length.
            yield (piece := self._take(whole, frames + self._rate_hz * _SPARE_S))
            length = self.frames_of(piece)
            frames -= (
                length
                if length >= frames
                else length - crossfade_frames(length, length, self._rate_hz)
            )

    def decoy(
        self, without: Collection[str], most_frames: int, generator: random.Random
    ) -> Piece | None:
        """An excerpt in which none of these labels is heard, if one is left."""
        labels = sorted(self.label_counts().keys() - set(without))
        for label in generator.sample(labels, len(labels)):
            with suppress(PoolExhausted):
                return self.evidence(label, without, most_frames)
        return None

    def commit(self) -> None:
        self._reserved.clear()

    def roll_back(self) -> None:
        while self._reserved:
            piece = self._reserved.pop()
            self._by_label[piece.recording.label or ""].insert(0, piece)

    def _candidates(self, label: str, without: Collection[str]) -> Iterator[Piece]:
        return (p for p in self._by_label[label] if p.recording.labels.isdisjoint(without))

    def _own_frames(self, piece: Piece, most_frames: int) -> int:
        """The length of a cut, at the piece's own sample rate."""
        span = piece.span
        return min(span.frames, max(1, most_frames * span.rate_hz // self._rate_hz))

    def _take(self, piece: Piece, most_frames: int, start_frame: int = 0) -> Piece:
        self._by_label[piece.recording.label or ""].remove(piece)
        self._reserved.append(piece)
        cut = piece.span.cut(start_frame, self._own_frames(piece, most_frames))
        return Piece(piece.recording, cut)
