"""A sorted table of landmarks in a file, which is written and searched in little memory.

An entry has 64 bits: a landmark's hash, and then its place in the indexed audio. The first bits of
the hash divide the table into partitions, and only one partition is in memory at a time.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import IO

import numpy as np
from numpy.typing import NDArray

Entries = NDArray[np.uint64]
Integers = NDArray[np.int64]

ENTRY_BYTES = 8
_PARTITIONS = 64
_FIRST_ENTRIES = np.arange(_PARTITIONS, dtype=np.uint64) * np.uint64(2**64 // _PARTITIONS)
_ENTRIES_PER_RUN = 1 << 22
_LAST_PLACE = np.uint64(2**32 - 1)


class TableWriter:
    """Sorts runs of entries into a scratch file, and then merges them partition by partition."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._pending: list[Entries] = []
        self._pending_count = 0
        #: For each run, the byte offsets in the scratch file of its partitions and of its end.
        self._runs: list[Integers] = []

    def add(self, entries: Entries) -> None:
        self._pending.append(entries)
        self._pending_count += len(entries)
        if self._pending_count >= _ENTRIES_PER_RUN:
            self._write_run()

    def write_to(self, file: IO[bytes]) -> list[int]:
        """Append the table. Return the byte offsets of its partitions and of its end."""
        self._write_run()
        file.write(bytes(-file.tell() % ENTRY_BYTES))  # NumPy would copy unaligned entries.
        offsets = [file.tell()]
        for partition in range(_PARTITIONS):
            content = bytearray()
            for run in self._runs:
                self._scratch.seek(run[partition])
                content += self._scratch.read(run[partition + 1] - run[partition])
            np.frombuffer(content, np.uint64).sort()
            file.write(content)
            offsets.append(file.tell())
        return offsets

    def _write_run(self) -> None:
        if self._pending:
            run = np.concatenate(self._pending)
            self._pending, self._pending_count = [], 0
            run.sort()
            self._runs.append(self._scratch.tell() + _partition_bounds(run) * ENTRY_BYTES)
            self._scratch.write(run.data)


class LandmarkTable:
    def __init__(self, file: IO[bytes], offsets: Sequence[int]) -> None:
        self._file = file
        self._offsets = offsets

    def look_up(self, wanted: Entries) -> "Lookup":
        """Find the entries that have the hash of a wanted entry, and its place or a later one."""
        return Lookup(self, wanted)

    def partitions(self, wanted: Entries) -> Iterator[tuple[slice, Entries]]:
        """Yield each slice of these sorted entries with the partition that has their hashes."""
        slices = (slice(*bounds) for bounds in pairwise(_partition_bounds(wanted)))
        for stretch, (start, end) in zip(slices, pairwise(self._offsets), strict=True):
            if stretch.start < stretch.stop and start < end:
                count = (end - start) // ENTRY_BYTES
                yield stretch, np.asarray(np.memmap(self._file, np.uint64, "r", start, count))


class Lookup:
    """A search for many entries at once. They are sorted, so the table is read in order."""

    def __init__(self, table: LandmarkTable, wanted: Entries) -> None:
        self._table = table
        self._order = np.argsort(wanted)
        self._sorted = wanted[self._order]
        self._lows = np.zeros(len(wanted), np.int64)
        #: The number of hits of each wanted entry.
        self.counts = np.zeros(len(wanted), np.int64)
        for stretch, entries in table.partitions(self._sorted):
            self._lows[stretch] = lows = entries.searchsorted(self._sorted[stretch])
            highs = entries.searchsorted(self._sorted[stretch] | _LAST_PLACE)
            self.counts[self._order[stretch]] = highs - lows

    def places(self, counts: Integers) -> NDArray[np.uint32]:
        """The places of the first `counts` hits of each wanted entry, in the same order."""
        starts = np.cumsum(counts) - counts
        places = np.empty(counts.sum(), np.uint32)
        for stretch, entries in self._table.partitions(self._sorted):
            numbers = self._order[stretch]
            taken = counts[numbers]
            hits = _ranges(self._lows[stretch], taken)
            places[_ranges(starts[numbers], taken)] = entries[hits].astype(np.uint32)
        return places


def as_entries(hashes: Entries, places: Integers | int) -> Entries:
    entries: Entries = hashes << np.uint64(32) | np.asarray(places).astype(np.uint64)
    return entries


def _partition_bounds(sorted_entries: Entries) -> Integers:
    return np.append(sorted_entries.searchsorted(_FIRST_ENTRIES), len(sorted_entries))


def _ranges(starts: Integers, lengths: Integers) -> Integers:
    """Join the ranges that have these starts and lengths."""
    shifts: Integers = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return shifts + np.arange(len(shifts))
