"""A taxonomy has facets, such as `modality`, and each facet lists the terms that a tag may take."""

import itertools
from collections.abc import Mapping
from importlib import resources
from typing import Self

import yaml
from pydantic import ConfigDict, Field, RootModel

from earmark.core.errors import suggestion
from earmark.core.records import Settings
from earmark.tables.rows import column_key

#: One term for each of some facets.
Labels = Mapping[str, str]


class Term(Settings):
    #: Describes the term. Models read it when they propose labels and ideas.
    about: str = ""
    #: The broader terms that this one implies, by facet.
    within: dict[str, str] = Field(default_factory=dict)
    #: For each facet, the only terms that ideas combine with this one. Items may still have any.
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
        """Add terms and facets. Raises ValueError if a term refers to an unknown one."""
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
        """Raise ValueError unless the facet, and the term if given, exist with exactly that
        spelling.
        """
        if facet not in self.facets:
            raise ValueError(f"unknown facet '{facet}'. {suggestion(facet, self.facets)}")
        if name is not None and name not in self.facets[facet]:
            raise ValueError(
                f"unknown {facet} '{name}'. {suggestion(name, self.facets[facet])} "
                "Or add it under `taxonomy` in the manifest."
            )

    def completed(self, typed: Labels) -> dict[str, str]:
        """Return the labels as the taxonomy spells them, plus those they imply.

        Raises ValueError.
        """
        labels = {facet: self._spelling(facet, text) for facet, text in typed.items() if text}
        waiting = list(labels.items())
        for facet, name in waiting:
            for broader, implied in self.facets[facet][name].within.items():
                if broader not in labels:
                    waiting.append((broader, implied))
                if labels.setdefault(broader, implied) != implied:
                    raise ValueError(
                        f"the {facet} '{name}' belongs to the {broader} '{implied}', not "
                        f"'{labels[broader]}'; correct or empty one of the two"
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
        """List every combination of one term from each facet in which the terms suit each other."""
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
        normalised = column_key(text)
        name = next((name for name in self.facets[facet] if column_key(name) == normalised), text)
        self.check(facet, name)
        return name
