"""The findings as a page: each beside its item, its audio and a spectrogram."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.core.errors import counted
from earmark.evaluate.report.cards import card_options
from earmark.qa.files import AudioFile
from earmark.qa.findings import Finding, Moment, QaReport
from earmark.qa.report.distributions import distributions
from earmark.qa.report.spectrograms import spectrograms
from earmark.qa.subject import Subject
from earmark.qa.wording import quoted, some_of
from earmark.report.blocks import (
    Card,
    Cell,
    Entry,
    Figure,
    Page,
    PageTable,
    Player,
    Section,
    TimeSpan,
)
from earmark.report.item_cards import clip_path, heard_players, reference_players, rubric_entries
from earmark.report.page import check_page_path, write_page

_TITLE = "Earmark QA"
_SEVERITIES = {
    "error": "The item is broken. An error stops a release unless it is waived.",
    "warning": "The item is probably faulty, and somebody should look at it.",
    "note": "This is worth knowing, but needs no action.",
}
#: How much is played of a fault that has only a start, such as a click.
_POINT_S = 0.5
_MOST_CARDS = 2000
_MOST_ILLUSTRATED = 100
_MOST_IDS_NAMED = 100
_MOST_WAIVED_ROWS = 200
_NAMED_RUBRIC = re.compile(r"\b(?:[Rr]ubric |R)(\d+)\b")


def check_qa_page_path(path: Path) -> None:
    check_page_path(path, "QA")


def write_qa_page(path: Path, report: QaReport, subject: Subject) -> None:
    items = {item.id: item for item in reversed(subject.items)}
    # Checks take turns, so that one with thousands of findings cannot crowd out the others.
    in_turns = zip_longest(*report.by_check().values())
    chosen = [finding for turn in in_turns for finding in turn if finding][:_MOST_CARDS]
    moments = {id(finding): _moments(finding, items, subject) for finding in chosen}
    illustrated = dict.fromkeys(
        [finding_id for finding_id in moments if moments[finding_id]][:_MOST_ILLUSTRATED]
    )
    drawn = [moment for finding_id in illustrated for moment in moments[finding_id]]
    probed = subject.audio.probe(moment.path for moment in drawn)
    files = {moment: file for moment in drawn if isinstance(file := probed[moment.path], AudioFile)}
    figures = spectrograms(files, subject.audio)
    cards = [
        _card(
            subject.benchmark,
            finding,
            items,
            moments[id(finding)],
            figures if id(finding) in illustrated else {},
        )
        for finding in report.findings
        if id(finding) in moments
    ]
    ran = sum(check.ran for check in report.checks)
    page = Page(
        kind="QA",
        title=f"{_TITLE}: {report.benchmark}",
        subtitle=f"{counted(ran, 'check')} on {counted(report.item_count, 'item')}",
        warning=_partial_warning(report),
        terms=_SEVERITIES,
        tally_caption="These count the findings below.",
        notes=list(_notes(report, len(cards), len(illustrated))),
        sections=[*_summaries(report), distributions(subject)],
        cards=cards,
        cards_title="Findings",
    )
    write_page(path, page, subject.cache, subject.workers)


def _moments(finding: Finding, items: Mapping[str, Item], subject: Subject) -> Sequence[Moment]:
    """The audio that the finding points at or names, or else the first item's clips."""
    if finding.moments or not finding.items or finding.items[0] not in items:
        return finding.moments
    item = items[finding.items[0]]
    named = [clip for clip in dict.fromkeys(item.clips) if quoted(clip.path) in finding.message]
    has_audio = subject.audio.is_present
    return [Moment(path=clip_path(subject.benchmark, c)) for c in named or item.audio if has_audio]


def _card(
    benchmark: Benchmark,
    finding: Finding,
    items: Mapping[str, Item],
    moments: Sequence[Moment],
    figures: Mapping[Moment, Figure],
) -> Card:
    named = [items[id_] for id_ in finding.items[:_MOST_IDS_NAMED] if id_ in items]
    entries = [Entry("Finding", finding.message)]
    drawn = [figures[moment] for moment in moments if moment in figures]
    card = Card(
        name=finding.task or "the whole benchmark",
        verdict=finding.severity,
        question="",
        players=_players(benchmark, named, moments),
        entries=entries,
        facets={"check": finding.check, **({"task": finding.task} if finding.task else {})},
        figures=drawn,
        needs_attention=bool(drawn),
    )
    if not named:
        return card
    item = named[0]
    if len(finding.items) > 1:
        entries.append(
            Entry("Items, of which the first is shown", some_of(finding.items, _MOST_IDS_NAMED))
        )
    if len(named) == 2 and named[1].question != item.question:
        entries.append(Entry(f"The question of {named[1].id}", named[1].question))
    entries += _rubrics_named(finding, item)
    return replace(
        card, name=item.id, question=item.question, options=card_options(item.choices, item.answer)
    )


def _players(
    benchmark: Benchmark, items: Sequence[Item], moments: Sequence[Moment]
) -> list[Player]:
    """Each is labelled with its role, and marks the stretch that shows the fault."""
    known: dict[Path, Player] = {}
    for item in items:
        for player in (*heard_players(benchmark, item), *reference_players(benchmark, item)):
            label = player.label if item is items[0] else f"{player.label} of {item.id}"
            known.setdefault(player.path, replace(player, label=label))
    players = []
    for moment in moments:
        player = known.get(moment.path) or Player(moment.path.name, moment.path)
        if moment.start_s or moment.end_s:
            span = TimeSpan(moment.start_s, moment.end_s or moment.start_s + _POINT_S, "finding")
            player = replace(player, timeline=[span, *player.timeline])
        players.append(player)
    return players


def _rubrics_named(finding: Finding, item: Item) -> list[Entry]:
    """The rubrics that the message names by number, or all of them if it is about rubrics."""
    rubrics = dict(enumerate(rubric_entries(item), 1))
    numbers = sorted(rubrics.keys() & map(int, _NAMED_RUBRIC.findall(finding.message)))
    return [rubrics[number] for number in numbers or (rubrics if "rubric" in finding.check else ())]


def _partial_warning(report: QaReport) -> str | None:
    if not (left_out := sum(not check.asked_for for check in report.checks)):
        return None
    return (
        f"This page is partial: {left_out} of {len(report.checks)} checks were left out with "
        "--only or --skip. The benchmark may have other problems."
    )


def _notes(report: QaReport, cards: int, illustrated: int) -> Iterator[str]:
    yield from report.notes
    if not report.findings:
        yield "These checks found nothing." if _partial_warning(report) else "Nothing was found."
    if cards < len(report.findings):
        yield (
            f"This page shows {cards:,} of {len(report.findings):,} findings: the first of each "
            "check. `earmark qa --json` lists them all."
        )
    if illustrated == _MOST_ILLUSTRATED:
        yield (
            "Only the first findings of each check have spectrograms. To see more for one check, "
            "run with --only CHECK."
        )


def _summaries(report: QaReport) -> Iterator[Section]:
    about = {check.name: check.about for check in report.checks}
    rows: list[list[Cell]] = [
        [check, severity, len(each), len({i for f in each for i in f.items}), about[check]]
        for (check, severity), each in report.by_check().items()
    ]
    if rows:
        yield Section(
            "Summary", [PageTable(["Check", "Severity", "Findings", "Items", "Looks for"], rows)]
        )
    if report.waived:
        rows = [[f.check, some_of(f.items), f.message, f.reason] for f in report.waived]
        table = PageTable(["Check", "Items", "Finding", "Reason"], rows[:_MOST_WAIVED_ROWS])
        yield Section(f"Waived ({len(rows):,})", [table], is_folded=True)
    rows = [[c.name, "yes" if c.ran else "no", c.about, c.remark or ""] for c in report.checks]
    yield Section(
        "Checks", [PageTable(["Check", "Ran", "Looks for", "Remark"], rows)], is_folded=True
    )
