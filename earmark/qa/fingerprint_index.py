"""Find recordings that contain the same sound.

A landmark is a hash of three nearby spectrogram peaks. All landmarks are kept in one sorted array.
Each landmark that a query shares with a recording is a vote for one time offset.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.qa.fingerprints import STEP_S, Peaks, landmarks, most_landmarks

Integers = NDArray[np.int64]

#: We look at no more than this many hits of one landmark, which keeps the search time linear. A
#: query from within the index needs only the next few recordings, because those find the rest.
_MAX_HITS_WITHIN, _MAX_HITS_FROM_OUTSIDE = 32, 512
_CANDIDATES_PER_HIT = 8
_MIN_VOTES = 3
_MAX_OFFSETS_TRIED = 3
_MIN_PEAKS = 16
_MIN_NEARBY_PEAKS = 12
_LONGEST_GAP_STEPS = round(3 / STEP_S)
_LOW_HALF = 2**32 - 1
_STEP_SHIFTS = np.array([[-1], [0], [1]]) << 8
#: Recordings start at multiples of this, so that a lookup table gives the recording of any step.
_STEPS_PER_PAGE = 256


class Match(NamedTuple):
    #: The indexed recording's number.
    recording: int
    #: Where the shared sound starts in that recording, and where it starts in the query.
    start_s: float
    query_start_s: float
    duration_s: float
    #: The fraction of the peaks in the two segments that coincide.
    agreement: float


class FingerprintIndex:
    """A searchable set of fingerprints. It needs 28 bytes per peak, or about 2 MB per hour."""

    def __init__(self, recordings: Sequence[Peaks]) -> None:
        self._recordings = recordings
        last_steps = [int(peaks[-1] >> 8) if len(peaks) else 0 for peaks in recordings]
        pages = np.array(last_steps, np.int64) // _STEPS_PER_PAGE + 1
        #: The step at which each recording would begin if all were played one after another.
        self._starts = np.cumsum([0, *pages]) * _STEPS_PER_PAGE
        self._owners = np.repeat(np.arange(len(recordings)), pages)
        entries, used = np.empty(sum(map(most_landmarks, recordings)), np.uint64), 0
        for peaks, start in zip(recordings, self._starts, strict=False):
            hashes, steps = landmarks(peaks)
            entries[used : used + len(hashes)] = hashes << 32 | (steps + start).astype(np.uint64)
            used += len(hashes)
        self._entries = entries[:used]
        self._entries.sort()

    def search(
        self, query: Peaks, shortest_s: float, least_agreement: float, first: int = 0
    ) -> Iterator[Match]:
        """Yield the best match with each recording whose number is at least `first`."""
        offsets: dict[int, list[int]] = {}
        for recording, offset, step in self._candidates(query, first):
            tried = offsets.setdefault(recording, [])
            if len(tried) < _MAX_OFFSETS_TRIED and self._is_likely(query, recording, offset, step):
                tried.append(offset)
        for recording, tried in offsets.items():
            matches = (
                match
                for offset in tried
                for match in self._aligned(query, recording, offset)
                if match.duration_s >= shortest_s and match.agreement >= least_agreement
            )
            if best := max(matches, key=lambda m: m.duration_s * m.agreement, default=None):
                yield best

    def _candidates(self, query: Peaks, first: int) -> Iterator[tuple[int, int, int]]:
        """Yield (recording, offset, step of one landmark) where landmarks agree, best first."""
        max_hits = _MAX_HITS_WITHIN if first else _MAX_HITS_FROM_OUTSIDE
        hashes, steps = landmarks(query)
        order = np.argsort(hashes)  # Sorted queries make better use of the CPU cache.
        hashes, steps = (hashes[order] << 32).astype(np.uint64), steps[order]
        lows = np.searchsorted(self._entries, hashes | np.uint64(self._starts[first]))
        highs = np.searchsorted(self._entries, hashes | np.uint64(_LOW_HALF))
        counts = np.minimum(highs - lows, max_hits)
        hits = np.arange(counts.sum()) + np.repeat(lows - (np.cumsum(counts) - counts), counts)
        places = (self._entries[hits] & _LOW_HALF).astype(np.int64)
        recordings = self._owners[places // _STEPS_PER_PAGE]
        steps = np.repeat(steps, counts)
        alignments = (recordings << 32) + places - self._starts[recordings] - steps + 2**31
        keys, own_votes = np.unique(alignments, return_counts=True)
        # A true offset lies between two steps, which share its votes.
        votes, is_best = own_votes.copy(), np.ones(len(keys), bool)
        left = np.flatnonzero(np.diff(keys) == 1)
        votes[left] += own_votes[left + 1]
        votes[left + 1] += own_votes[left]
        is_best[left + (own_votes[left] >= own_votes[left + 1])] = False
        chosen = np.flatnonzero(is_best & (votes >= _MIN_VOTES))
        chosen = chosen[np.argsort(-votes[chosen], kind="stable")][: max_hits * _CANDIDATES_PER_HIT]
        best_alignments = keys[chosen]
        supporting = np.flatnonzero(_low_bits_match(alignments, best_alignments))[::-1]
        step_of = dict(
            zip(alignments[supporting].tolist(), steps[supporting].tolist(), strict=True)
        )
        return (
            (key >> 32, (key & _LOW_HALF) - 2**31, step_of[key]) for key in best_alignments.tolist()
        )

    def _is_likely(self, query: Peaks, recording: int, offset: int, step: int) -> bool:
        """Compare only the peaks around one landmark, which quickly rejects most false matches."""
        ours, theirs = _around(query, step), _around(self._recordings[recording], step + offset)
        return bool(_has_match(ours + (offset << 8), theirs).sum() >= _MIN_NEARBY_PEAKS)

    def _aligned(self, query: Peaks, recording: int, offset: int) -> Iterator[Match]:
        """Yield the segments in which the peaks coincide at this offset."""
        theirs = self._recordings[recording].astype(np.int64)
        ours = query.astype(np.int64) + (offset << 8)
        ours = ours[slice(*np.searchsorted(ours, [theirs[0] - 512, theirs[-1] + 512]))]
        shared = np.flatnonzero(_has_match(ours, theirs))
        for run in _dense_runs(shared, ours >> 8):
            start, end = int(ours[run[0]] >> 8), int(ours[run[-1]] >> 8)
            their_count = np.ptp(np.searchsorted(theirs, [start << 8, (end + 1) << 8]))
            yield Match(
                recording,
                start_s=max(start, 0) * STEP_S,
                query_start_s=(start - offset) * STEP_S,
                duration_s=(end - start) * STEP_S,
                agreement=min(1.0, 2 * len(run) / float(run[-1] - run[0] + 1 + their_count)),
            )


def _low_bits_match(alignments: Integers, best_alignments: Integers) -> NDArray[np.bool_]:
    """Compare only the last 16 bits. This accepts a few too many, but is faster than `np.isin`."""
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[best_alignments.astype(np.uint16)] = True
    return is_wanted[alignments.astype(np.uint16)]


def _around(peaks: Peaks, step: int) -> Integers:
    middle = int(peaks.searchsorted(np.uint32(max(step, 0) << 8)))
    return peaks[max(middle - _MIN_PEAKS, 0) : middle + _MIN_PEAKS].astype(np.int64)


def _has_match(ours: Integers, theirs: Integers) -> NDArray[np.bool_]:
    """Return which peaks in `ours` are within one step and one bin of a peak in `theirs`."""
    centres = ours + _STEP_SHIFTS
    nearest = theirs.take(theirs.searchsorted(centres - 1), mode="clip")
    has_match: NDArray[np.bool_] = (np.abs(nearest - centres) <= 1).any(axis=0)
    return has_match


def _dense_runs(shared: Integers, steps: Integers) -> Iterator[Integers]:
    """Split the shared peaks wherever many peaks in a row do not match, or after a long gap."""
    breaks = (np.diff(shared) > 12) | (np.diff(steps[shared]) > _LONGEST_GAP_STEPS)
    edges = np.r_[0, np.flatnonzero(breaks) + 1, len(shared)]
    return (shared[edges[n] : edges[n + 1]] for n in np.flatnonzero(np.diff(edges) >= _MIN_PEAKS))
