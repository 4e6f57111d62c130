"""Counting the items for each term of a taxonomy, and finding the terms that need more."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earmark.benchmark.editing import terms_in
from earmark.builders.taxonomy.facets import Taxonomy

#: For each facet, the number of items wanted for each term, or one number for all its terms.
Targets = Mapping[str, int | Mapping[str, int]]


@dataclass(frozen=True)
class TermCount:
    term: str
    items: int
    target: int | None

    @property
    def lacking(self) -> int:
        return max(0, (self.target or 0) - self.items)


@dataclass(frozen=True)
class Coverage:
    facet: str
    tallies: tuple[TermCount, ...]
    #: The number of items that have none of the facet's terms.
    unlabelled: int


def measure_coverage(
    taxonomy: Taxonomy, targets: Targets, tags: Sequence[Mapping[str, object]]
) -> list[Coverage]:
    """Count the items in each facet, given their tags. A tag with several terms counts for each."""
    coverage = []
    for facet, terms in taxonomy.facets.items():
        carried = [terms.keys() & {each.get(facet), *terms_in(each.get(facet))} for each in tags]
        counts, wanted = Counter(name for each in carried for name in each), targets.get(facet, {})
        tallies = tuple(
            TermCount(term, counts[term], wanted if isinstance(wanted, int) else wanted.get(term))
            for term in terms
        )
        coverage.append(Coverage(facet, tallies, carried.count(set())))
    return coverage


def thinnest_cells(
    taxonomy: Taxonomy, coverage: Sequence[Coverage], count: int
) -> list[dict[str, str]]:
    """Choose labels for the next `count` items, where the taxonomy has the fewest.

    A cell is one term from each facet. Each choice assumes that the earlier items were made.
    """
    filled = {(each.facet, t.term): t.items for each in coverage for t in each.tallies}
    wanted = {
        (each.facet, term): n for each in coverage for term, n in _wanted(each, count).items()
    }
    cells, times_chosen = taxonomy.cells(), Counter[int]()

    def fullness(index: int) -> tuple[float, int]:
        shares = (
            filled[label] / wanted[label] if wanted[label] else math.inf
            for label in cells[index].items()
        )
        return sum(shares), times_chosen[index]

    chosen = []
    for _ in range(count if cells else 0):
        index = min(range(len(cells)), key=fullness)
        chosen.append(cells[index])
        times_chosen[index] += 1
        for label in cells[index].items():
            filled[label] += 1
    return chosen


def _wanted(coverage: Coverage, more: int) -> dict[str, float]:
    """A term without a target should get an equal share of its facet's items."""
    even = (sum(tally.items for tally in coverage.tallies) + more) / len(coverage.tallies)
    return {t.term: even if t.target is None else t.target for t in coverage.tallies}
