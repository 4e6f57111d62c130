"""A labelled recording, and the excerpts into which it is divided."""

import hashlib
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from earmark.plugin import Mark, Piece
from earmark.suites.timeline.builder.excerpt import Excerpt, ListeningLimits, Track
from earmark.suites.timeline.builder.spans import Span, merged, outside, to_ms

#: An excerpt may move by this share of its length, to get its edges out of the events.
_ROOM_SHARE = 0.2
_PLACES_TRIED = 200
#: A file of "10 s" is often a few frames shorter.
_SLACK_MS = 100
#: A recording up to this length gives its longest excerpt instead of a random one.
_SHORT_MS = 60_000


class Slot(NamedTuple):
    """The stretch of a recording within which one excerpt lies. Slots do not overlap."""

    room: Span
    #: One of the task's lengths.
    length_ms: int


def used_marks(piece: Piece) -> list[Mark]:
    timing = piece.recording.timing
    return [mark for mark in piece.recording.marks if timing and mark.tier in timing.tiers]


class Source:
    def __init__(self, piece: Piece, canonical: Mapping[str, str]) -> None:
        """`canonical` has, for each sound's label, the one that stands for all with its name."""
        self.piece = piece
        self.name = piece.recording.name
        marks, whole = used_marks(piece), Span(0, int(1000 * piece.span.shape.duration_s))
        times_s = np.array([(mark.start_s, mark.end_s) for mark in marks]).reshape(-1, 2)
        self._starts, self._ends = np.rint(1000 * times_s).clip(*whole).astype(np.int64).T
        self._labels = [m.label if m.is_speaker else canonical[m.label] for m in marks]
        self._speakers = {mark.label for mark in marks if mark.is_speaker}
        self.sounds = sorted(set(self._labels) - self._speakers)
        #: Where only the speakers were labelled, a sound without a label may well be heard.
        self.has_sounds_labelled = bool(self.sounds) or not marks
        unlabelled = piece.recording.timing.unlabelled if piece.recording.timing else ()
        holes = (Span(to_ms(start), to_ms(min(end, whole.end_ms))) for start, end in unlabelled)
        self.labelled = outside(holes, whole)
        self.unlabelled_ms = whole.end_ms - sum(each.length_ms for each in self.labelled)

    @cached_property
    def digest(self) -> str:
        """It changes with the audio and with any label."""
        facts = repr([self.piece.span.digest, self.labelled, sorted(self._speakers)])
        content = [facts.encode(), "\n".join(self._labels).encode()]
        content += [self._starts.astype("<i8").tobytes(), self._ends.astype("<i8").tobytes()]
        return hashlib.sha256(b"".join(content)).hexdigest()[:16]

    def slots(self, lengths_ms: Sequence[int], seed: int) -> Iterator[Slot]:
        """They depend on no label and no task, so tasks with the same lengths share their clips."""
        for start_ms, end_ms in self.labelled:
            generator = random.Random(f"{seed} {self.name} {start_ms}")
            is_short = end_ms - start_ms <= _SHORT_MS
            while fitting := [n for n in lengths_ms if n <= end_ms - start_ms + _SLACK_MS]:
                # A long excerpt is drawn less often, as it leaves room for fewer others.
                weights = [1 / math.sqrt(length_ms) for length_ms in fitting]
                length_ms = fitting[-1] if is_short else generator.choices(fitting, weights)[0]
                room = Span(start_ms, min(end_ms, start_ms + round(length_ms * (1 + _ROOM_SHARE))))
                yield Slot(room, length_ms)
                start_ms = room.end_ms

    def window_in(self, slot: Slot, margin_ms: int) -> Span:
        """The place where the edges cut the fewest labels, and then come near the fewest."""
        room, length_ms = slot.room, min(slot.length_ms, slot.room.length_ms)
        free_ms = room.length_ms - length_ms
        places = np.arange(0, free_ms + 1, max(10, free_ms // _PLACES_TRIED // 10 * 10))
        near = self._near(room, margin_ms)
        starts, ends = np.sort(self._starts[near]), np.sort(self._ends[near])
        costs = np.zeros(len(places), int)
        for edges in (room.start_ms + places, room.start_ms + places + length_ms):
            for by_ms, weight in ((0, 100), (margin_ms, 1)):
                begun = np.searchsorted(starts - by_ms, edges)
                costs += weight * (begun - np.searchsorted(ends + by_ms, edges, "right"))
        start_ms = room.start_ms + int(places[costs.argmin()])
        return Span(start_ms, start_ms + length_ms)

    def is_labelled(self, window: Span) -> bool:
        return any(
            start <= window.start_ms and window.end_ms <= end for start, end in self.labelled
        )

    def excerpt(self, window: Span, limits: ListeningLimits) -> Excerpt:
        near, length_ms = self._near(window, limits.margin_ms), window.length_ms
        starts, ends = (
            (times[near] - window.start_ms).tolist() for times in (self._starts, self._ends)
        )
        labels = [self._labels[number] for number in near.tolist()]
        heard: dict[str, list[Span]] = defaultdict(list)
        for label, start_ms, end_ms in zip(labels, starts, ends, strict=True):
            heard[label].append(Span(start_ms, end_ms))
        tracks = []
        for label, spans in heard.items():
            inside = [s for s in merged(spans) if s.end_ms > 0 and s.start_ms < length_ms]
            if parts := [Span(max(start, 0), min(end, length_ms)) for start, end in inside]:
                cut_at = inside[0].start_ms < 0, inside[-1].end_ms > length_ms
                events = merged(parts, limits.gap_ms)
                tracks.append(Track(label, label in self._speakers, parts, events, cut_at))
        tracks.sort(key=lambda track: (track.parts[0], track.label))
        return Excerpt(window, {track.label: track for track in tracks}, frozenset(heard), limits)

    def _near(self, window: Span, margin_ms: int) -> "np.ndarray[tuple[int], np.dtype[np.intp]]":
        start_ms, end_ms = window.widened(margin_ms)
        return np.flatnonzero((self._starts <= end_ms) & (self._ends >= start_ms))
