"""What a page is made of. Every string here is text, and is shown as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Score:
    """A fraction, drawn as a bar with its interval and a tick at chance."""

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
    #: An image's address, which for a self-contained page is a `data:` one.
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
    """One entry of the page's browser."""

    name: str
    verdict: str
    question: str
    options: Sequence[Option] = ()
    clips: Sequence[Path] = ()
    #: By heading.
    texts: Mapping[str, str] = field(default_factory=dict)
    #: What the reader can filter by.
    facets: Mapping[str, str] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    #: Such cards' clips are the first to be embedded.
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
