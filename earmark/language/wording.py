"""The wording of generated items, as data that a manifest can replace.

A *phrase* is something that a task needs to say, such as its question. It has a name, and in each
language one or more *templates*, such as `When is {label} heard?`. A *phrasebook* holds the phrases
of one suite.
"""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from pathlib import Path
from string import Formatter
from typing import Annotated, Any, ClassVar

import yaml
from pydantic import BeforeValidator, Field, StringConstraints, ValidationInfo, field_validator

from earmark.core.errors import InputError, suggestion
from earmark.core.records import Settings, added_field
from earmark.core.yaml_files import YamlFile

_ENGLISH = "en"

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Templates = Annotated[
    tuple[_Text, ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    Field(min_length=1),
]
_Phrases = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class Phrasebook:
    """A folder with one YAML file for each language, such as `en.yaml`.

    Each file maps the name of a phrase to a template, or to a list of them. `en.yaml` has them all.
    """

    folder: Path
    #: The fields that a template may leave out.
    optional: tuple[str, ...] = ()

    @cached_property
    def languages(self) -> dict[str, _Phrases]:
        """The templates, by language and phrase."""
        return {
            file.stem: {
                phrase: (given,) if isinstance(given, str) else tuple(given)
                for phrase, given in yaml.safe_load(file.read_text(encoding="utf-8")).items()
            }
            for file in sorted(self.folder.glob("*.yaml"))
        }

    def check(self, phrase: str, templates: Iterable[str]) -> None:
        """Raise ValueError unless these templates can stand for the phrase.

        One may use the fields of any English template, and must use those that all of them use.
        """
        english = self.languages[_ENGLISH]
        if phrase not in english:
            raise ValueError(f"unknown phrase '{phrase}'. {suggestion(phrase, english)}")
        used = [_fields_in(template) for template in english[phrase]]
        allowed, needed = set.union(*used), set.intersection(*used).difference(self.optional)
        for template in templates:
            for name in sorted(_fields_in(template) - allowed):
                remedy = f"use only {_braced(allowed)}" if allowed else "this phrase has no fields"
                raise ValueError(f"'{template:.80}' has the unknown field {{{name}}}; {remedy}")
            if missing := needed - _fields_in(template):
                raise ValueError(
                    f"'{template:.80}' lacks {_braced(missing)}; write it like "
                    f"'{english[phrase][0]}'"
                )


@dataclass(frozen=True)
class Wording:
    """Says a phrasebook's phrases in one language, or in the manifest's own words."""

    phrasebook: Phrasebook
    language: str = _ENGLISH
    #: Templates that replace those of the phrasebook.
    phrases: _Phrases = field(default_factory=dict)
    #: What each label is called.
    names: Mapping[str, str] = field(default_factory=dict)

    def templates(self, phrase: str) -> tuple[str, ...]:
        shipped = self.phrasebook.languages
        if found := self.phrases.get(phrase) or shipped.get(self.language, {}).get(phrase):
            return found
        raise InputError(
            f"There is no wording in the language '{self.language}' for the phrase '{phrase}'. "
            f"Add it under `phrases`, as a translation of '{shipped[_ENGLISH][phrase][0]}', or set "
            f"`language` to {' or '.join(shipped)}."
        )

    def say(self, phrase: str, generator: random.Random | None = None, /, **fields: object) -> str:
        """Fill in one of the phrase's templates: a random one, or without a generator the first.

        Exactly one number is drawn, so adding a template changes none of the later draws.
        """
        templates = self.templates(phrase)
        number = int(generator.random() * len(templates)) if generator else 0
        return templates[number].format_map(fields)

    def joined(self, phrase: str, texts: Iterable[str]) -> str:
        """Make a list with a phrase such as `{first}, then {second}`."""
        return reduce(lambda first, second: self.say(phrase, first=first, second=second), texts)

    def name(self, label: str, default: str | None = None) -> str:
        """The label's entry in `names`, whatever its case. Otherwise `default`, or the label."""
        return self._names.get(label.casefold()) or default or label

    def has_name(self, label: str) -> bool:
        return label.casefold() in self._names

    def unused_names(self, labels: Iterable[str]) -> list[str]:
        """The entries of `names` that are for none of these labels."""
        known = {label.casefold() for label in labels}
        return [label for label in self.names if label.casefold() not in known]

    @cached_property
    def _names(self) -> dict[str, str]:
        return {label.casefold(): name for label, name in self.names.items()}


class WordingSettings(Settings):
    """Lets a manifest choose a task's language and replace its phrases. Use it as a base class."""

    PHRASEBOOK: ClassVar[Phrasebook]

    #: The language of the items: `en` or `zh`. For any other, give its templates in `phrases`.
    language: _Text = added_field(_ENGLISH)
    #: Your own templates, by the name of their phrase, or the path of a YAML file that has them.
    phrases: dict[str, _Templates] = added_field({})
    #: What each label is called in the items, or the path of a YAML file that says so.
    names: dict[str, _Text] = added_field({})

    @field_validator("phrases", "names", mode="before")
    @classmethod
    def _read_from_a_file(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, str):
            return given
        folder: Path = (info.context or {}).get("folder", Path())
        return YamlFile.read(folder / Path(given).expanduser()).content

    @field_validator("phrases")
    @classmethod
    def _fit_the_phrasebook(cls, phrases: _Phrases) -> _Phrases:
        for phrase, templates in phrases.items():
            cls.PHRASEBOOK.check(phrase, templates)
        return phrases

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.PHRASEBOOK, self.language, self.own_phrases(), self.names)

    def own_phrases(self) -> _Phrases:
        """The manifest's templates, by phrase."""
        return self.phrases


class QuestionSettings(WordingSettings):
    """The same for a task with one main question, which the setting `question` replaces."""

    #: The name of the question's phrase.
    QUESTION: ClassVar[str]

    #: Your own question, or a list of which one is drawn for each item. A field such as `{label}`
    #: is filled in.
    question: _Templates | None = added_field(None)

    @field_validator("question")
    @classmethod
    def _has_the_fields(cls, templates: tuple[str, ...] | None) -> tuple[str, ...] | None:
        cls.PHRASEBOOK.check(cls.QUESTION, templates or ())
        return templates

    def own_phrases(self) -> _Phrases:
        return self.phrases | ({self.QUESTION: self.question} if self.question else {})


def _fields_in(template: str) -> set[str]:
    try:
        parts = list(Formatter().parse(template))
    except ValueError:
        raise ValueError(
            f"'{template:.80}' has a brace without its partner; write {{{{ or }}}} for a plain one"
        ) from None
    # A format, as in {label:>9}, stays a part of the name, so that it is refused.
    return {
        name + (f"!{conversion}" if conversion else "") + (f":{format_}" if format_ else "")
        for _, name, format_, conversion in parts
        if name is not None
    }


def _braced(fields: Iterable[str]) -> str:
    return " and ".join(f"{{{name}}}" for name in sorted(fields))
