"""Dividing clusters among splits, so that each split gets its share of every stratum.

A cluster is a set of things that must stay together. A stratum is a kind of thing, such as the
items of one task with one answer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

#: A task's name and an answer or label. With None in second place, it is the whole task.
Stratum = tuple[str, str | None]
#: How much of each stratum a cluster holds.
Cluster = Mapping[Stratum, float]

# The size of a split matters more than its share of one answer.
_WHOLE_TASK_WEIGHT = 4
# The cost of a split that has none of a stratum, although its share is half a unit or more.
_ABSENCE_COST = 4
# The cost of a split whose size cannot be explained by rounding. It outweighs one absent answer.
_WRONG_SIZE_COST = 6
# Trying all pairs takes too long for more clusters, and single moves are then fine enough.
_MOST_CLUSTERS_TO_SWAP = 150
_MOST_ROUNDS = 10


def stratified(
    clusters: Sequence[Cluster], fixed: Mapping[int, str], shares: Mapping[str, float]
) -> list[str]:
    """Return a split for each cluster. `fixed` gives the splits that are known, by position."""
    division = _Division(clusters, shares)
    for number, split in fixed.items():
        division.move(number, split)
    free = [number for number in range(len(clusters)) if number not in fixed]
    free.sort(key=lambda number: -sum(clusters[number].values()))
    for number in free:
        division.move(number, division.emptiest(number))
    pairs = list(combinations(free, 2)) if len(free) <= _MOST_CLUSTERS_TO_SWAP else []
    for _ in range(_MOST_ROUNDS):
        moved = [division.improve({number: split}) for number in free for split in shares]
        swapped = [
            division.improve({one: division.split_of[other], other: division.split_of[one]})
            for one, other in pairs
        ]
        if not any(moved + swapped):
            break
    return [division.split_of[number] for number in range(len(clusters))]


class _Division:
    def __init__(self, clusters: Sequence[Cluster], shares: Mapping[str, float]) -> None:
        self.split_of: dict[int, str] = {}
        self._clusters = clusters
        self._shares = shares
        self._totals: Counter[Stratum] = Counter()
        for cluster in clusters:
            self._totals.update(cluster)
        self._filled: dict[str, Counter[Stratum]] = {split: Counter() for split in shares}

    def move(self, number: int, split: str) -> None:
        if number in self.split_of:
            self._filled[self.split_of[number]].subtract(self._clusters[number])
        self._filled[split].update(self._clusters[number])
        self.split_of[number] = split

    def emptiest(self, number: int) -> str:
        """The split that would be least full with half the cluster, which rounds without bias."""
        return min(
            self._shares,
            key=lambda split: sum(
                (self._filled[split][stratum] + size / 2) / self._wanted(split, stratum)
                for stratum, size in self._clusters[number].items()
            ),
        )

    def improve(self, moves: Mapping[int, str]) -> bool:
        """Make the moves if they bring the splits nearer to their shares."""
        earlier = {number: self.split_of[number] for number in moves}
        if earlier == moves:
            return False
        strata = sorted({each for number in moves for each in self._clusters[number]}, key=str)
        cost = self._cost(strata)
        for number, split in moves.items():
            self.move(number, split)
        if self._cost(strata) < cost - 1e-9:
            return True
        for number, split in earlier.items():
            self.move(number, split)
        return False

    def _wanted(self, split: str, stratum: Stratum) -> float:
        return self._shares[split] * self._totals[stratum]

    def _cost(self, strata: Sequence[Stratum]) -> float:
        """Pearson's chi-square distance from the shares, with the two penalties above."""
        cost = 0.0
        for split, filled in self._filled.items():
            for stratum in strata:
                wanted = self._wanted(split, stratum)
                weight = _WHOLE_TASK_WEIGHT if stratum[1] is None else 1
                cost += weight * (filled[stratum] - wanted) ** 2 / wanted
                cost += weight * _ABSENCE_COST * (filled[stratum] < 1e-6 and wanted >= 0.5)
                is_wrong_size = stratum[1] is None and abs(filled[stratum] - wanted) > 1 - 1e-6
                cost += _WRONG_SIZE_COST * is_wrong_size
        return cost
