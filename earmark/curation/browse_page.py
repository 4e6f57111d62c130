"""The page of `earmark browse`: an overview of a benchmark, and then every item."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence

from earmark.annotation.workflow.status import ReviewStatus
from earmark.benchmark.answer_values import accepted_answers
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.details import VideoDetails
from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.curation.correction_list import ListedCorrection
from earmark.curation.overview import overview
from earmark.evaluate.report.cards import card_options
from earmark.qa.findings import Finding, QaReport
from earmark.qa.subject import grouped
from earmark.qa.wording import some_of
from earmark.report.blocks import Card, Entry, Marking, Page
from earmark.report.item_cards import (
    entries_of,
    heard_players,
    item_facets,
    reference_players,
    rubric_entries,
)
from earmark.tables.retyped_text import RETYPED

_MOST_SOURCES_NAMED = 12
_MOST_GENERAL_FINDINGS = 10
#: Enough to notice that an item has changed, and short enough for 100,000 cards.
_DIGEST_LENGTH = 16
_STATE_NAMES = {"pending": "not reviewed", "unsampled": "needs no review"}


def browse_page(
    benchmark: Benchmark,
    review: ReviewStatus,
    qa: QaReport,
    corrections: Sequence[ListedCorrection],
    notes: Sequence[str],
    marks_upgrade: str,
) -> Page:
    findings_of: dict[str, list[Finding]] = defaultdict(list)
    for finding in qa.findings:
        for id_ in finding.items:
            findings_of[id_].append(finding)
    corrections_of = grouped(corrections, lambda correction: correction.item)
    decisions = benchmark.decisions
    states = [
        *((item, _STATE_NAMES.get(s := review.states[item.id], s)) for item in benchmark),
        *((decisions.corrected[n], "held back") for n in sorted(decisions.held_positions)),
        *((decisions.corrected[n], "dropped") for n, by in decisions.removals.items() if by.drop),
    ]
    cards = [
        _card(benchmark, item, state, findings_of.get(item.id, ()), corrections_of.get(item.id, ()))
        for item, state in states
    ]
    general = [
        f"QA {each.severity}, {each.check}: {each.message}"
        for each in qa.findings
        if not each.items
    ]
    tasks = len({item.task for item in benchmark.items})
    size = f"{counted(len(benchmark.items), 'item')} in {counted(tasks, 'task')}"
    return Page(
        kind="browse",
        title=benchmark.name,
        subtitle=f"{size} · QA: {qa.tally}",
        tally_caption="These count the items by their state in review.",
        notes=[
            *notes,
            *(f"Held back: {each}" for each in decisions.held[:_MOST_GENERAL_FINDINGS]),
            *general[:_MOST_GENERAL_FINDINGS],
        ],
        sections=list(overview(benchmark.items, benchmark.header.parents)),
        cards=cards,
        main_filters=["QA", "corrections"],
        marking=Marking(_marking_facts(benchmark, corrections), marks_upgrade),
    )


def _marking_facts(
    benchmark: Benchmark, corrections: Sequence[ListedCorrection]
) -> dict[str, object]:
    """From the whole log, undone corrections included, the page sees which marks were applied."""
    by_item = defaultdict(list)
    for each in corrections:
        outcome = {"drop": each.change == "drop", "answer": each.edit.answer, "reason": each.reason}
        by_item[each.item].append({"id": each.id, "created_at": each.created_at, **outcome})
    return {
        "benchmark": benchmark.name,
        # A digest, because the page may be sent to others and a path may hold a user's name.
        "folder": digest_of(benchmark.root.resolve().as_uri())[:_DIGEST_LENGTH],
        "corrections": by_item,
        "retyped": RETYPED,
    }


def _card(
    benchmark: Benchmark,
    item: Item,
    state: str,
    findings: Sequence[Finding],
    corrections: Sequence[ListedCorrection],
) -> Card:
    facets = item_facets(item)
    if findings:
        facets["QA"] = list(dict.fromkeys(finding.check for finding in findings))
    if corrections:
        facets["corrections"] = list(dict.fromkeys(each.state for each in corrections))
    return Card(
        name=item.id,
        verdict=state,
        question=item.question,
        options=card_options(item.choices, item.answer),
        players=[*heard_players(benchmark, item), *reference_players(benchmark, item)],
        entries=[
            *(Entry(f"QA: {each.check}", each.message, each.severity) for each in findings),
            *map(_correction_entry, corrections),
            *_own_entries(item),
        ],
        facets=facets,
        needs_attention=bool(findings) or state == "held back",
        digest=None if state == "dropped" else item.digest[:_DIGEST_LENGTH],
    )


def _own_entries(item: Item) -> Iterator[Entry]:
    sources = dict.fromkeys(
        name for clip in item.clips for name in clip.sources or [clip.published_path]
    )
    video = VideoDetails.of(item)
    texts = {
        "Answer": None if item.answer in item.choices else accepted_answers(item),
        "Reasoning": item.thinking,
        "Cues": "\n".join(item.cue or ()),
    }
    yield from entries_of(texts)
    yield from rubric_entries(item)
    yield from entries_of(
        {
            "Drafted by a model": ", ".join(
                f"{name} ({model})" for name, model in (item.drafted or {}).items()
            ),
            "Video": " ".join(filter(None, [video.url, video.timestamp])),
            "Sources": some_of(filter(None, sources), _MOST_SOURCES_NAMED),
            "Group": None if item.group == item.id else item.group,
        }
    )


def _correction_entry(correction: ListedCorrection) -> Entry:
    values = correction.edit.model_dump(mode="json", exclude_none=True)
    lines = [f"{name} → {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()]
    signature = ", ".join(filter(None, [correction.author, (correction.created_at or "")[:10]]))
    text = "\n".join(filter(None, [*(lines or [correction.change]), correction.reason, signature]))
    return Entry(f"Correction {correction.id}", text, correction.state)
