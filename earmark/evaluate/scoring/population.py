"""Which requests each figure of a run counts. docs/concepts/figures.md states the rules.

A *score* says how good the model is. It counts the ordinary requests of the original items, and a
request without a reply is wrong. A *study*, such as a control, a curve or a threshold, says why
the score is as it is. It leaves out an item that lacks a reply, because a crash is no evidence.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from earmark.benchmark.variants import scored_items, variation_of
from earmark.core.errors import counted
from earmark.evaluate.scoring.results import Result


@dataclass(frozen=True)
class Population:
    #: Every request of the run whose item has an answer.
    results: Sequence[Result]

    @cached_property
    def ordinary(self) -> list[Result]:
        """The requests of the originals and the variants, without those of the controls."""
        return [result for result in self.results if not result.trial.control]

    @cached_property
    def scored(self) -> list[Result]:
        """What the scores count, and all that a protocol gets to see."""
        counts = {id(item) for item in scored_items([result.item for result in self.ordinary])}
        return [result for result in self.ordinary if id(result.item) in counts]

    @cached_property
    def variants(self) -> set[str]:
        return {result.item.id for result in self.ordinary if variation_of(result.item)}

    @property
    def has_only_variants(self) -> bool:
        return bool(self.variants) and len(self.scored) == len(self.ordinary)

    def under(self, control: str) -> list[Result]:
        return [result for result in self.results if result.trial.control == control]

    def notes(self) -> Iterator[str]:
        varied = counted(len(self.variants), "varied item")
        if self.has_only_variants:
            yield (
                f"No original was asked, so the scores are those of {varied}. They cannot be "
                "compared with a score on the original benchmark."
            )
        elif self.variants:
            yield (
                f"The scores are those of {counted(item_count(self.scored), 'original')}. The "
                f"{varied} count only in the curves."
            )


def studied_items(results: Iterable[Result]) -> dict[str, list[Result]]:
    """By id, the items whose requests all have a reply, with the requests that `strict` counts.

    An item that lacks one rotation is left out whole. Its other rotations would favour a model
    that prefers some positions.
    """
    of_item = defaultdict(list)
    for result in results:
        if result.trial.counts_for("strict"):
            of_item[result.item.id].append(result)
    return {id_: each for id_, each in of_item.items() if all(r.has_reply for r in each)}


def studied(results: Iterable[Result]) -> list[Result]:
    """The requests that a curve or a threshold may count."""
    return [result for each in studied_items(results).values() for result in each]


def item_count(results: Iterable[Result]) -> int:
    """Rotations and samples do not add items. Two items of a published file may share an id."""
    return len({id(result.item) for result in results})
