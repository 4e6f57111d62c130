"""Finding which recordings share sound, through one sorted array of landmarks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.qa.fingerprints import STEP_S, Peaks, landmarks, most_landmarks

Integers = NDArray[np.int64]

#: Looking no further along a common landmark's list is what keeps the search linear. Within the
#: index each recording need only reach the next few, since those reach the rest.
_MOST_HITS_WITHIN, _MOST_HITS_FROM_OUTSIDE = 32, 512
_CANDIDATES_PER_HIT = 8
_LEAST_VOTES = 3
_MOST_OFFSETS_TRIED = 3
_LEAST_PEAKS = 16
_LEAST_PEAKS_AT_A_GLANCE = 12
_LONGEST_GAP_STEPS = round(3 / STEP_S)
_LOW_HALF = 2**32 - 1
_STEP_SHIFTS = np.array([[-1], [0], [1]]) << 8
#: Recordings start at multiples of this, so that a table tells in which one a step lies.
_STEPS_PER_PAGE = 256


class Match(NamedTuple):
    #: The indexed recording's number.
    recording: int
    #: Where the shared sound starts in it, and in the query.
    start_s: float
    query_start_s: float
    duration_s: float
    #: The share of the two stretches' peaks that coincide.
    agreement: float


class FingerprintIndex:
    """It takes 28 bytes a peak, which is about 2 MB an hour."""

    def __init__(self, recordings: Sequence[Peaks]) -> None:
        self._recordings = recordings
        last_steps = [int(peaks[-1] >> 8) if len(peaks) else 0 for peaks in recordings]
        pages = np.array(last_steps, np.int64) // _STEPS_PER_PAGE + 1
        #: Where each begins, were they played in a row.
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
        """The best match with each recording from number `first` on."""
        offsets: dict[int, list[int]] = {}
        for recording, offset, step in self._candidates(query, first):
            tried = offsets.setdefault(recording, [])
            if len(tried) < _MOST_OFFSETS_TRIED and self._is_likely(query, recording, offset, step):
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
        """Recordings and offsets at which several landmarks agree, best first, with one's step."""
        most = _MOST_HITS_WITHIN if first else _MOST_HITS_FROM_OUTSIDE
        hashes, steps = landmarks(query)
        order = np.argsort(hashes)  # sorted needles keep the search in the processor's cache
        hashes, steps = (hashes[order] << 32).astype(np.uint64), steps[order]
        lows = np.searchsorted(self._entries, hashes | np.uint64(self._starts[first]))
        highs = np.searchsorted(self._entries, hashes | np.uint64(_LOW_HALF))
        counts = np.minimum(highs - lows, most)
        hits = np.arange(counts.sum()) + np.repeat(lows - (np.cumsum(counts) - counts), counts)
        places = (self._entries[hits] & _LOW_HALF).astype(np.int64)
        recordings = self._owners[places // _STEPS_PER_PAGE]
        steps = np.repeat(steps, counts)
        ballots = (recordings << 32) + places - self._starts[recordings] - steps + 2**31
        keys, own_votes = np.unique(ballots, return_counts=True)
        # A true offset lies between two steps, which share its votes.
        votes, is_best = own_votes.copy(), np.ones(len(keys), bool)
        left = np.flatnonzero(np.diff(keys) == 1)
        votes[left] += own_votes[left + 1]
        votes[left + 1] += own_votes[left]
        is_best[left + (own_votes[left] >= own_votes[left + 1])] = False
        chosen = np.flatnonzero(is_best & (votes >= _LEAST_VOTES))
        chosen = chosen[np.argsort(-votes[chosen], kind="stable")][: most * _CANDIDATES_PER_HIT]
        elected = keys[chosen]
        voters = np.flatnonzero(_ends_alike(ballots, elected))[::-1]
        step_of = dict(zip(ballots[voters].tolist(), steps[voters].tolist(), strict=True))
        return ((key >> 32, (key & _LOW_HALF) - 2**31, step_of[key]) for key in elected.tolist())

    def _is_likely(self, query: Peaks, recording: int, offset: int, step: int) -> bool:
        """A glance at the peaks around one landmark dismisses most coincidences cheaply."""
        ours, theirs = _around(query, step), _around(self._recordings[recording], step + offset)
        return bool(_partnered(ours + (offset << 8), theirs).sum() >= _LEAST_PEAKS_AT_A_GLANCE)

    def _aligned(self, query: Peaks, recording: int, offset: int) -> Iterator[Match]:
        """The stretches in which the peaks themselves coincide at that offset."""
        theirs = self._recordings[recording].astype(np.int64)
        ours = query.astype(np.int64) + (offset << 8)
        ours = ours[slice(*np.searchsorted(ours, [theirs[0] - 512, theirs[-1] + 512]))]
        shared = np.flatnonzero(_partnered(ours, theirs))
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


def _ends_alike(ballots: Integers, elected: Integers) -> NDArray[np.bool_]:
    """By the last 16 bits, which admits a few too many in a fraction of `np.isin`'s time."""
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[elected.astype(np.uint16)] = True
    return is_wanted[ballots.astype(np.uint16)]


def _around(peaks: Peaks, step: int) -> Integers:
    middle = int(peaks.searchsorted(np.uint32(max(step, 0) << 8)))
    return peaks[max(middle - _LEAST_PEAKS, 0) : middle + _LEAST_PEAKS].astype(np.int64)


def _partnered(ours: Integers, theirs: Integers) -> NDArray[np.bool_]:
    """Which of our peaks have one of theirs within a step and a bin."""
    centres = ours + _STEP_SHIFTS
    nearest = theirs.take(theirs.searchsorted(centres - 1), mode="clip")
    is_partnered: NDArray[np.bool_] = (np.abs(nearest - centres) <= 1).any(axis=0)
    return is_partnered


def _dense_runs(shared: Integers, steps: Integers) -> Iterator[Integers]:
    """Divided wherever many peaks in a row have no partner, or none comes for long."""
    breaks = (np.diff(shared) > 12) | (np.diff(steps[shared]) > _LONGEST_GAP_STEPS)
    edges = np.r_[0, np.flatnonzero(breaks) + 1, len(shared)]
    return (shared[edges[n] : edges[n + 1]] for n in np.flatnonzero(np.diff(edges) >= _LEAST_PEAKS))
