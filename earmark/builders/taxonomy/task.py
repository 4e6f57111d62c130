"""A task whose items people write and label with a taxonomy, with the help of a model."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

from pydantic import BaseModel, Field, model_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import ItemCount, Task
from earmark.builders.taxonomy.coverage import Coverage, measure_coverage
from earmark.builders.taxonomy.facets import Facets, Taxonomy
from earmark.models.structured import ModelSection


@dataclass(frozen=True)
class Entry:
    """An item or idea that exists already."""

    #: Its question or instruction.
    text: str
    tags: Mapping[str, object]


@dataclass(frozen=True)
class IdeaForm:
    """What `earmark ideas` asks a model for, and the sheet that it writes."""

    #: Says what a good idea is. The wanted labels and the existing entries are added to it.
    request: str
    #: The model's reply. Each field fills a column, and the first is the question or instruction.
    kind: type[BaseModel]
    #: The sheet's columns in order, including the empty ones that a person fills in.
    columns: tuple[str, ...]


class TaxonomyTask(Task):
    BASE_TAXONOMY: ClassVar[Taxonomy]
    IDEAS: ClassVar[IdeaForm]

    #: Terms and facets beyond the benchmark's own.
    taxonomy: Facets = Field(default_factory=dict)
    #: How many items you want for each term of a facet, or for single terms.
    targets: dict[str, ItemCount | dict[str, ItemCount]] = Field(default_factory=dict)
    #: The text model that drafts the fields which the sheet leaves empty.
    draft: ModelSection | None = None

    @cached_property
    def whole_taxonomy(self) -> Taxonomy:
        return self.BASE_TAXONOMY.extended(self.taxonomy)

    @model_validator(mode="after")
    def _names_only_known_terms(self) -> Self:
        taxonomy = self.BASE_TAXONOMY.extended(self.taxonomy)
        for facet, wanted in self.targets.items():
            taxonomy.check(facet)
            for term in () if isinstance(wanted, int) else wanted:
                taxonomy.check(facet, term)
        return self

    def coverage(self, items: Sequence[PlannedItem]) -> Sequence[Coverage]:
        return measure_coverage(self.whole_taxonomy, self.targets, [item.tags for item in items])

    @abstractmethod
    def entries(self) -> Sequence[Entry]:
        """Return what the sheet holds so far, without downloading or drafting anything."""
