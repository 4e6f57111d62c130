"""Corpora of text with questions, which are spoken aloud to make audio."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.plugins import load_plugin
from earmark.core.text import natural_order
from earmark.corpora.corpus import TEXT, TagFilter, read_checked


@dataclass(frozen=True)
class PassageQuestion:
    text: str
    options: tuple[str, ...]
    #: The index of the correct option.
    answer: int
    #: The question's number within its passage, starting at 1. `read_passages` sets it.
    number: int = 0


@dataclass(frozen=True)
class Passage:
    name: str
    text: str = ""
    questions: tuple[PassageQuestion, ...] = ()
    tags: Mapping[str, str] = field(default_factory=dict)
    #: What is wrong with its file, if that could not be read.
    fault: str | None = None


@dataclass(frozen=True)
class PassageCorpus:
    """An `earmark.corpora` entry point that yields text passages instead of recordings."""

    read: Callable[[Path], Iterable[Passage]]
    layout: str


def read_passages(name: str, path: Path, only: TagFilter) -> list[Passage]:
    corpus = load_plugin("corpora", name, "corpus")
    if not isinstance(corpus, PassageCorpus):
        raise InputError(
            f"The corpus '{name}' holds no passages. Use race, which also reads a table of your "
            "own with the columns article, question, options and answer."
        )
    passages = read_checked(path, corpus.layout, lambda at, _: corpus.read(at), TEXT, only)
    return sorted(map(_numbered, passages), key=lambda passage: natural_order(passage.name))


def _numbered(passage: Passage) -> Passage:
    questions = (replace(each, number=n) for n, each in enumerate(passage.questions, 1))
    return replace(passage, questions=tuple(questions))
