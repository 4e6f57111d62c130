"""The findings as a page: each beside its item, its audio and a spectrogram."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.evaluate.option_labels import option_labels
from earmark.qa.distributions import distributions
from earmark.qa.files import AudioFile
from earmark.qa.findings import Finding, Moment, QaReport
from earmark.qa.spectrograms import spectrograms
from earmark.qa.subject import Subject
from earmark.qa.wording import some_of
from earmark.report.blocks import Card, Cell, Figure, Option, Page, PageTable, Section
from earmark.report.page import write_page

_TITLE = "Earmark QA"
_MOST_CARDS = 2000
_MOST_ILLUSTRATED = 100
_MOST_IDS_NAMED = 100
_MOST_WAIVED_ROWS = 200
_EMBEDDED_MINUTES = 20


def check_page_path(path: Path) -> None:
    """Refuse a path that holds anything but an earlier page."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the page itself, such as {path / 'qa.html'}.")
    if path.exists():
        with path.open("rb") as file:
            if f"<title>{_TITLE}".encode() not in file.read(4096):
                raise InputError(
                    f"{path} is not a QA page, so it was not overwritten. Choose another path "
                    "with -o."
                )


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
        _card(finding, items, moments[id(finding)], figures if id(finding) in illustrated else {})
        for finding in report.findings
        if id(finding) in moments
    ]
    ran = sum(check.ran for check in report.checks)
    page = Page(
        title=f"{_TITLE}: {report.benchmark}",
        subtitle=f"{counted(ran, 'check')} on {counted(report.item_count, 'item')}",
        tallies={str(severity): count for severity, count in report.counts.items()},
        notes=list(_notes(report, len(cards), len(illustrated))),
        sections=[*_summaries(report), distributions(subject)],
        cards=cards,
        cards_title="Findings",
    )
    write_page(path, page, subject.cache, subject.workers, _EMBEDDED_MINUTES)


def _moments(finding: Finding, items: Mapping[str, Item], subject: Subject) -> Sequence[Moment]:
    """The audio that the finding refers to, or else the first item's clips."""
    if finding.moments or not finding.items or finding.items[0] not in items:
        return finding.moments
    return [Moment(path=file.path) for _, file in subject.audio.heard(items[finding.items[0]])]


def _card(
    finding: Finding,
    items: Mapping[str, Item],
    moments: Sequence[Moment],
    figures: Mapping[Moment, Figure],
) -> Card:
    item = items.get(finding.items[0]) if finding.items else None
    choices = item.choices if item else ()
    texts = {"Finding": finding.message}
    if len(finding.items) > 1:
        texts["Items, of which the first is shown"] = some_of(finding.items, _MOST_IDS_NAMED)
    drawn = [figures[moment] for moment in moments if moment in figures]
    return Card(
        name=item.id if item else finding.task or "the whole benchmark",
        verdict=finding.severity,
        question=item.question if item else "",
        options=[
            Option(label, choice, is_key=item is not None and choice == item.answer)
            for label, choice in zip(option_labels(choices), choices, strict=True)
        ],
        clips=[moment.path for moment in moments],
        texts=texts,
        facets={"check": finding.check} | ({"task": finding.task} if finding.task else {}),
        figures=drawn,
        needs_attention=bool(drawn),
    )


def _notes(report: QaReport, cards: int, illustrated: int) -> Iterator[str]:
    yield from report.notes
    if not report.findings:
        yield "Nothing was found."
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
