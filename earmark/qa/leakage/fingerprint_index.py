"""Find recordings that contain the same sound.

A landmark is a hash of three nearby spectrogram peaks. The index is a file with the peaks of all
recordings, and a sorted table of their landmarks. Each landmark that a query shares with a
recording is a vote for one time offset.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.qa.leakage.fingerprints import Peaks, landmarks, most_landmarks
from earmark.qa.leakage.landmark_table import Integers, LandmarkTable, TableWriter, as_entries
from earmark.qa.leakage.peak_matching import Match, aligned, aligned_with_copy, is_likely

#: Raise this when the file's layout or the landmarks change.
INDEX_VERSION = 1

#: We look at no more than this many hits of one landmark. A query from within the index needs only
#: the next few recordings, because those find the rest.
_MAX_HITS_WITHIN, _MAX_HITS_FROM_OUTSIDE = 32, 512
#: A query has a budget of hits, so that its time does not grow with the index.
_MEAN_HITS_WITHIN, _MEAN_HITS_FROM_OUTSIDE = 2, 8
_SMALLEST_BUDGET_HITS = 1 << 15
_BUDGET_HITS_PER_BATCH = 1 << 22
_CANDIDATES_PER_HIT = 8
_MIN_VOTES = 3
_MAX_OFFSETS_TRIED = 3
_LOW_HALF = 2**32 - 1
#: Recordings start at multiples of this, so that a lookup table gives the recording of any step.
_STEPS_PER_PAGE = 256


class IndexLayout(NamedTuple):
    """Where things lie in an index file. Each list has one more value, for the end."""

    #: The byte offset of each recording's peaks.
    peak_offsets: list[int]
    #: The step at which each recording would begin if all were played one after another.
    start_steps: list[int]
    partition_offsets: list[int]


class Query(NamedTuple):
    peaks: Peaks
    #: Only the recordings from this number on are searched. A query from within the index gives
    #: the number after its own.
    first: int = 0

    @property
    def most_hits_per_landmark(self) -> int:
        return _MAX_HITS_WITHIN if self.first else _MAX_HITS_FROM_OUTSIDE

    @property
    def budget_hits(self) -> int:
        mean_hits = _MEAN_HITS_WITHIN if self.first else _MEAN_HITS_FROM_OUTSIDE
        return max(mean_hits * most_landmarks(self.peaks), _SMALLEST_BUDGET_HITS)


def write_index(recordings: Iterable[Peaks], file: IO[bytes], scratch_folder: Path) -> IndexLayout:
    """Write an index to an empty file. It needs 28 bytes per peak, or about 2 MB per hour."""
    peak_offsets, start_steps = [0], [0]
    with tempfile.TemporaryFile(dir=scratch_folder) as scratch:
        table = TableWriter(scratch)
        for peaks in recordings:
            hashes, steps = landmarks(peaks)
            table.add(as_entries(hashes, steps + start_steps[-1]))
            pages = (int(peaks[-1] >> 8) if len(peaks) else 0) // _STEPS_PER_PAGE + 1
            start_steps.append(start_steps[-1] + pages * _STEPS_PER_PAGE)
            peak_offsets.append(peak_offsets[-1] + file.write(peaks.astype("<u4").tobytes()))
        partition_offsets = table.write_to(file)
    file.flush()
    return IndexLayout(peak_offsets, start_steps, partition_offsets)


class FingerprintIndex:
    def __init__(self, file: IO[bytes], layout: IndexLayout) -> None:
        self._file = file
        self._peak_offsets = layout.peak_offsets
        self._table = LandmarkTable(file, layout.partition_offsets)
        self._starts = np.array(layout.start_steps)
        pages = np.diff(self._starts) // _STEPS_PER_PAGE
        self._owners = np.repeat(np.arange(len(pages)), pages)

    def peaks(self, recording: int) -> Peaks:
        start, end = self._peak_offsets[recording : recording + 2]
        self._file.seek(start)
        return np.frombuffer(self._file.read(end - start), "<u4")

    def search(
        self, queries: Iterable[Query], shortest_s: float, least_agreement: float
    ) -> Iterator[list[Match]]:
        """Yield, for each query, its best match with each recording. The longest come first."""
        for batch in _batches(queries):
            for query, places, steps in self._hits(batch):
                candidates = self._candidates(places, steps, query.most_hits_per_landmark)
                matches = self._matches(query, candidates, shortest_s, least_agreement)
                yield sorted(matches, key=lambda match: -match.duration_s)

    def _hits(self, batch: Sequence[Query]) -> Iterator[tuple[Query, Integers, Integers]]:
        """Yield each query with the places of its hits in the index, and their steps in itself."""
        wanted, steps = [], []
        for query in batch:
            hashes, own_steps = landmarks(query.peaks)
            wanted.append(as_entries(hashes, self._starts[query.first]))
            steps.append(own_steps)
        lookup = self._table.look_up(np.concatenate(wanted))
        found = np.split(lookup.counts, np.cumsum([len(each) for each in steps[:-1]], dtype=int))
        counts = list(map(_within_budget, found, batch))
        places, start = lookup.places(np.concatenate(counts)), 0
        for query, own_steps, own_counts in zip(batch, steps, counts, strict=True):
            end = start + own_counts.sum()
            yield query, places[start:end].astype(np.int64), np.repeat(own_steps, own_counts)
            start = end

    def _candidates(
        self, places: Integers, steps: Integers, max_hits: int
    ) -> Iterator[tuple[int, int, int]]:
        """Yield (recording, offset, step of one landmark) where landmarks agree, best first."""
        recordings = self._owners[places // _STEPS_PER_PAGE]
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
        middle_steps = _middle_steps(best_alignments, alignments, steps)
        return (
            (key >> 32, (key & _LOW_HALF) - 2**31, step)
            for key, step in zip(best_alignments.tolist(), middle_steps.tolist(), strict=True)
        )

    def _matches(
        self,
        query: Query,
        candidates: Iterable[tuple[int, int, int]],
        shortest_s: float,
        least_agreement: float,
    ) -> Iterator[Match]:
        offsets: dict[int, list[int]] = {}
        for recording, offset, step in candidates:
            tried = offsets.setdefault(recording, [])
            if len(tried) < _MAX_OFFSETS_TRIED and is_likely(
                query.peaks, self.peaks(recording), offset, step
            ):
                tried.append(offset)
        # A search from outside looks for altered copies of the query.
        compare = aligned if query.first else aligned_with_copy
        for recording, tried in offsets.items():
            matches = (
                match
                for offset in tried
                for match in compare(query.peaks, self.peaks(recording), recording, offset)
                if match.duration_s >= shortest_s and match.agreement >= least_agreement
            )
            if best := max(matches, key=lambda m: m.duration_s * m.agreement, default=None):
                yield best


def _batches(queries: Iterable[Query]) -> Iterator[list[Query]]:
    batch, budget_hits = [], 0
    for query in queries:
        batch.append(query)
        budget_hits += query.budget_hits
        if budget_hits >= _BUDGET_HITS_PER_BATCH:
            yield batch
            batch, budget_hits = [], 0
    if batch:
        yield batch


def _within_budget(counts: Integers, query: Query) -> Integers:
    """Return how many hits to take of each landmark, which has `counts` of them.

    Rare hashes say most, so they get all their hits first. The common ones share what is left of
    the budget, and get at least one hit each.
    """
    limit = query.most_hits_per_landmark
    landmarks_by_count = np.bincount(counts[counts <= limit], minlength=limit + 1)
    hits_up_to = np.cumsum(landmarks_by_count * np.arange(limit + 1))
    highest_rare = hits_up_to.searchsorted(query.budget_hits, "right") - 1
    is_common = counts > highest_rare
    share = (query.budget_hits - hits_up_to[highest_rare]) // max(is_common.sum(), 1)
    return np.where(is_common, np.minimum(counts, np.clip(share, 1, limit)), counts)


def _middle_steps(best_alignments: Integers, alignments: Integers, steps: Integers) -> Integers:
    """For each of the best alignments, the median step of the landmarks that voted for it.

    The peaks around the first or last of them would lie partly outside the shared sound.
    """
    supporting = np.flatnonzero(_low_bits_match(alignments, best_alignments))
    supporting = supporting[np.lexsort((steps[supporting], alignments[supporting]))]
    firsts = alignments[supporting].searchsorted(best_alignments)
    ends = alignments[supporting].searchsorted(best_alignments, "right")
    return steps[supporting[(firsts + ends) // 2]]


def _low_bits_match(alignments: Integers, best_alignments: Integers) -> NDArray[np.bool_]:
    """Compare only the last 16 bits. This accepts a few too many, but is faster than `np.isin`."""
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[best_alignments.astype(np.uint16)] = True
    return is_wanted[alignments.astype(np.uint16)]
