"""Compare the peaks of two recordings at one time offset."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.qa.leakage.fingerprints import STEP_S, Peaks
from earmark.qa.leakage.landmark_table import Integers

_MIN_PEAKS = 16
_MIN_NEARBY_PEAKS = 12
_LONGEST_GAP_STEPS = round(3 / STEP_S)
_STEP_SHIFTS = np.array([[-1], [0], [1]]) << 8


class Match(NamedTuple):
    #: The indexed recording's number.
    recording: int
    #: Where the shared sound starts in that recording, and where it starts in the query.
    start_s: float
    query_start_s: float
    duration_s: float
    #: The fraction of the peaks in the two segments that coincide.
    agreement: float


def is_likely(query: Peaks, indexed: Peaks, offset: int, step: int) -> bool:
    """Compare only the peaks around one landmark, which quickly rejects most false matches."""
    ours, theirs = _around(query, step), _around(indexed, step + offset)
    return bool(_has_match(ours + (offset << 8), theirs).sum() >= _MIN_NEARBY_PEAKS)


def aligned(query: Peaks, indexed: Peaks, recording: int, offset: int) -> Iterator[Match]:
    """Yield the segments in which the peaks coincide at this offset."""
    theirs = indexed.astype(np.int64)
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


def aligned_with_copy(query: Peaks, indexed: Peaks, recording: int, offset: int) -> Iterator[Match]:
    """Like `aligned`, but look for the indexed recording's peaks in the query.

    A quieter or compressed copy has lost peaks, so it is found more surely in this direction.
    """
    for match in aligned(indexed, query, recording, -offset):
        yield match._replace(start_s=match.query_start_s, query_start_s=match.start_s)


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
