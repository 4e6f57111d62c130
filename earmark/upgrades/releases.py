"""Releases of format 1 to 3: their decisions, and what `--about` said, which only the card kept."""

import json
import re
from dataclasses import replace
from itertools import zip_longest

from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.history import History
from earmark.core.storage.jsonl import as_line
from earmark.corpora.credits import Credit, shipped_credits
from earmark.release.card.about import About, credits_of, method_credit
from earmark.release.folder import CARD, CROISSANT, Release
from earmark.upgrades.corrections import upgraded_log

_DEFAULT_DESCRIPTION = re.compile(r"An audio benchmark of [\d,]+ items? in [\d,]+ tasks?\.")
_SOURCE_ROWS = re.compile(r"^\| Source \| Terms \| Address \|\n.*\n((?:\|.*\n?)+)", re.M)
_CITATIONS = re.compile(r"^It builds on:\n\n((?:- .*\n?)+)", re.M)


def release_history(release: Release) -> History:
    history = release.history()
    if release.header.format_version >= Header.NEWEST_FORMAT:
        return history
    released = release.read().items
    planned = {item.id for item in history.plan}
    corrections = upgraded_log(
        history.corrections,
        history.reviews,
        [*history.plan, *(item for item in released if item.id not in planned)],
        Recordings(lambda: map(as_line, history.plan)),
        in_place={id_ for item in released for id_ in item.corrections or ()},
    )
    approvals = [each for each in history.reviews if each.outcome == "approved"]
    return replace(history, corrections=corrections, reviews=approvals)


def about_of(release: Release) -> About:
    """What the maintainer said about this release."""
    if (about := release.header.about) is not None:
        return about
    header, stated = release.header, json.loads(release.checked_text(CROISSANT))
    description, citation = stated["description"], stated["citeAs"]
    default_citation = f"{header.benchmark.name}, version {header.version}, {header.date.year}."
    return About(
        description=None if _DEFAULT_DESCRIPTION.fullmatch(description) else description,
        licence=None if stated["license"] == "unknown" else stated["license"],
        authors=tuple(person["name"] for person in stated.get("creator", ())),
        homepage=stated.get("url"),
        citation=None if citation == default_citation else citation,
        sources=_own_sources(release),
    )


def _own_sources(release: Release) -> tuple[Credit, ...]:
    """The sources on the card that Earmark did not add. The card does not say who may share one."""
    card, benchmark = release.checked_text(CARD), release.read()
    methods = filter(None, map(method_credit, benchmark.header.parent_headers.values()))
    known = [*credits_of(benchmark, (), About()), *shipped_credits("others").values(), *methods]
    titles = {"The maintainers' own recordings", *(credit.title for credit in known)}
    rows = (list(map(_unescaped, line[2:-2].split(" | "))) for line in _lines(_SOURCE_ROWS, card))
    own = [row for row in rows if row[0] not in titles]
    # The card lists the citations in the sources' order, but does not say which is whose.
    cited = [_unescaped(line[2:]) for line in _lines(_CITATIONS, card)]
    usual = {" ".join((credit.citation or "").split()) for credit in known}
    citations = [citation for citation in cited if citation not in usual][: len(own)]
    return tuple(
        Credit(title=title, licence=terms, url=address or None, citation=citation)
        for (title, terms, address), citation in zip_longest(own, citations)
    )


def _lines(section: re.Pattern[str], card: str) -> list[str]:
    return found[1].splitlines() if (found := section.search(card)) else []


def _unescaped(markdown: str) -> str:
    return re.sub(r"\\(.)", r"\1", markdown)
