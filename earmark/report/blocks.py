"""The blocks of a page. Every string here is shown as plain text, never as HTML."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Score:
    """A figure with its confidence interval. A fraction is also drawn as a bar."""

    value: float
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    #: The number of items behind it, where the text around it does not give that number.
    count: int | None = field(default=None, compare=False)
    #: The standard deviation between its samples.
    spread: float | None = None
    #: None for a fraction. Any other figure is shown as it is, and has no bar.
    unit: str | None = None

    def shown(self, number: float) -> str:
        return shown_figure(number, self.unit)


def shown_figure(number: float, unit: str | None = None) -> str:
    """A fraction in percent, or a figure that has a unit with about three digits."""
    if unit is None:
        return f"{100 * number:.1f}"
    return f"{number:.{1 if abs(number) >= 10 else 2 if abs(number) >= 1 else 3}f}"


@dataclass(frozen=True)
class Link:
    text: str
    #: A file on this machine. The page links to it by a relative address.
    target: Path


Cell = str | int | float | Score | Link | None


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
    """The tile of one metric."""

    title: str
    #: The name that the terminal and `scores.json` use.
    name: str
    meaning: str
    detail: str
    #: By the scorer's name. The first is shown large.
    scores: Mapping[str, Score]


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    text: str
    is_answer: bool = False
    is_chosen: bool = False


class TimeSpan(NamedTuple):
    start_s: float
    #: None is the end of the clip.
    end_s: float | None
    label: str
    #: Whether the answer rests on it. Such spans are highlighted, and one button plays them all.
    is_evidence: bool = False


@dataclass(frozen=True, slots=True)
class Player:
    label: str
    path: Path
    #: Drawn below the waveform. A click on a span plays it.
    timeline: Sequence[TimeSpan] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A text with a heading on a card, such as a reply or a rubric."""

    heading: str
    text: str
    #: Shown as a badge, such as "passed" or "wrong".
    verdict: str | None = None
    #: Buttons that each play a span of the player with that label.
    listen: Sequence[tuple[str, TimeSpan]] = ()


@dataclass(frozen=True, slots=True)
class Card:
    """One item in the page's searchable list."""

    name: str
    verdict: str
    question: str
    options: Sequence[Option] = ()
    players: Sequence[Player] = ()
    entries: Sequence[Entry] = ()
    #: What a user can filter by. A card may have several values for one name.
    facets: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    #: The clips of these cards are embedded first.
    needs_attention: bool = False
    #: With the item's digest, the card has a form for correcting the item.
    digest: str | None = None


@dataclass(frozen=True)
class Marking:
    """What a page needs to keep a person's marks. See `templates/marks.js`."""

    #: The script's constant `MARKING`.
    facts: Mapping[str, object]
    #: Earmark's own JavaScript, which defines `upgradeMarks`.
    upgrade_script: str


@dataclass(frozen=True)
class Page:
    #: "run", "comparison", "qa", "sweep" or "browse". A page may replace only one of its kind.
    kind: str
    title: str
    subtitle: str = ""
    #: Shown at the very top, for what changes the meaning of the whole page.
    warning: str | None = None
    headlines: Sequence[Headline] = ()
    #: Sentences that define the page's terms, by term.
    terms: Mapping[str, str] = field(default_factory=dict)
    #: Says what the counts of the cards' verdicts stand for.
    tally_caption: str = ""
    notes: Sequence[str] = ()
    sections: Sequence[Section] = ()
    cards: Sequence[Card] = ()
    cards_title: str = "Items"
    #: The filters that the page's text points to. They are never hidden.
    main_filters: Sequence[str] = ()
    #: With this, the cards that have a digest can be marked for an errata sheet.
    marking: Marking | None = None
