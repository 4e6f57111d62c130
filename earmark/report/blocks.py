"""The parts of a page. Every string here is shown as plain text, never as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Score:
    """A fraction, drawn as a bar with its confidence interval and a mark at chance level."""

    value: float
    low: float | None = None
    high: float | None = None
    chance: float | None = None


Cell = str | int | float | Score | None


@dataclass(frozen=True)
class PageTable:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Figure:
    #: The URL of the image. A self-contained page needs a `data:` URL.
    source: str
    caption: str


@dataclass(frozen=True)
class Section:
    title: str
    #: A string is a paragraph.
    blocks: Sequence[str | PageTable | Figure]
    is_folded: bool = False


@dataclass(frozen=True)
class Headline:
    title: str
    detail: str
    score: Score


@dataclass(frozen=True)
class Option:
    label: str
    text: str
    is_key: bool = False
    is_chosen: bool = False


@dataclass(frozen=True)
class Card:
    """One entry in the page's searchable list."""

    name: str
    verdict: str
    question: str
    options: Sequence[Option] = ()
    clips: Sequence[Path] = ()
    #: More texts to show, by their headings.
    texts: Mapping[str, str] = field(default_factory=dict)
    #: What the reader can filter by.
    facets: Mapping[str, str] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    #: The clips of these cards are embedded first.
    needs_attention: bool = False


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str = ""
    headlines: Sequence[Headline] = ()
    #: How many cards have each verdict.
    tallies: Mapping[str, int] = field(default_factory=dict)
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()
    cards: Sequence[Card] = ()
    cards_title: str = "Items"
