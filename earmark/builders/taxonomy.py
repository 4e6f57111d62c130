"""A taxonomy as data: facets such as `modality`, each with the terms that a tag may take."""

import itertools
from collections.abc import Mapping
from importlib import resources
from typing import Self

import yaml
from pydantic import ConfigDict, Field, RootModel

from earmark.core.errors import suggestion
from earmark.core.records import Settings
from earmark.core.tables import column_key

#: One term for each of some facets.
Labels = Mapping[str, str]


class Term(Settings):
    #: What belongs here. Models that propose labels and ideas read it.
    about: str = ""
    #: The broader terms that this one implies, by facet.
    within: dict[str, str] = Field(default_factory=dict)
    #: By facet, the only terms with which ideas are sought. Items may still carry any.
    suits: dict[str, tuple[str, ...]] = Field(default_factory=dict)


Facets = dict[str, dict[str, Term]]


class Taxonomy(RootModel[Facets]):
    model_config = ConfigDict(frozen=True)

    @classmethod
    def shipped(cls, package: str) -> Self:
        """The package's `taxonomy.yaml`."""
        text = resources.files(package).joinpath("taxonomy.yaml").read_text(encoding="utf-8")
        return cls(yaml.safe_load(text))

    @property
    def facets(self) -> Facets:
        return self.root

    def extended(self, additions: Facets) -> Self:
        """With more terms and facets. Raises ValueError if a term refers to an unknown one."""
        facets = {
            facet: self.facets.get(facet, {}) | additions.get(facet, {})
            for facet in self.facets | additions
        }
        whole = type(self)(facets)
        for facet, terms in additions.items():
            if not facets[facet]:
                raise ValueError(f"the facet '{facet}' has no terms; list some")
            for term in terms.values():
                suited = ((other, name) for other, names in term.suits.items() for name in names)
                for other, name in (*term.within.items(), *suited):
                    whole.check(other, name)
        return whole

    def check(self, facet: str, name: str | None = None) -> None:
        """Raises ValueError unless the facet, and the term if given, are spelt just so."""
        if facet not in self.facets:
            raise ValueError(f"unknown facet '{facet}'. {suggestion(facet, self.facets)}")
        if name is not None and name not in self.facets[facet]:
            raise ValueError(
                f"unknown {facet} '{name}'. {suggestion(name, self.facets[facet])} "
                "Or add it under `taxonomy` in the manifest."
            )

    def completed(self, typed: Labels) -> dict[str, str]:
        """The labels in the taxonomy's spelling, with those they imply. Raises ValueError."""
        labels = {facet: self._spelling(facet, text) for facet, text in typed.items() if text}
        waiting = list(labels.items())
        for facet, name in waiting:
            for broader, implied in self.facets[facet][name].within.items():
                if broader not in labels:
                    waiting.append((broader, implied))
                if labels.setdefault(broader, implied) != implied:
                    raise ValueError(
                        f"the {facet} '{name}' belongs to the {broader} '{implied}', not "
                        f"'{labels[broader]}'; mend or empty one of the two"
                    )
        return {facet: labels[facet] for facet in self.facets if facet in labels}

    def candidates(self, facet: str, labels: Labels) -> dict[str, Term]:
        """The facet's terms that contradict none of the labels."""
        return {
            name: term
            for name, term in self.facets[facet].items()
            if all(labels.get(other, implied) == implied for other, implied in term.within.items())
        }

    def cells(self) -> list[dict[str, str]]:
        """Every way to label an item in full with terms that suit each other."""
        combinations = itertools.product(*self.facets.values())
        cells = (dict(zip(self.facets, names, strict=True)) for names in combinations)
        return [cell for cell in cells if all(self._fits(facet, cell) for facet in cell)]

    def describe(self, labels: Labels) -> str:
        """A line for each label, for a prompt."""
        return "\n".join(
            f"- {facet}: {name}. {self.facets[facet][name].about}".rstrip()
            for facet, name in labels.items()
        )

    def _fits(self, facet: str, cell: Labels) -> bool:
        term = self.facets[facet][cell[facet]]
        return term.within.items() <= cell.items() and all(
            cell[other] in names for other, names in term.suits.items()
        )

    def _spelling(self, facet: str, text: str) -> str:
        key = column_key(text)
        name = next((name for name in self.facets[facet] if column_key(name) == key), text)
        self.check(facet, name)
        return name
