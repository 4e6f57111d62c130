"""The page of a comparison, and the same items as rows of a sheet."""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.benchmark.rubrics.audio_references import OUTPUT
from earmark.core.errors import counted
from earmark.evaluate.comparing import leaderboard
from earmark.evaluate.comparing.comparison import ComparedItem, Comparison
from earmark.evaluate.comparing.score_table import ScoreTable
from earmark.evaluate.report.cards import card_options
from earmark.evaluate.runs.folder import ReplyLine, RunFolder
from earmark.evaluate.scoring.metric_descriptions import SCORER_MEANINGS
from earmark.report.blocks import Card, Cell, Entry, Link, Page, PageTable, Player, Score, Section

ITEM_COLUMNS = ("id", "outcome", "task", "question", "answer")
_DIFFER, _ALL_WRONG = "runs differ", "all wrong"


def listed_items(items: Sequence[ComparedItem]) -> list[ComparedItem]:
    """Those on which the runs differ, and those that no run gets right."""
    return [item for item in items if _outcome(item)]


def comparison_page(comparison: Comparison, items: Sequence[ComparedItem]) -> Page:
    terms = {each.named(name): each.meaning for name, each in comparison.measures.items()}
    if comparison.metric in SCORER_MEANINGS:
        terms[comparison.metric] = SCORER_MEANINGS[comparison.metric]
    unlisted = counted(comparison.items - len(items), "item")
    return Page(
        kind="comparison",
        title=leaderboard.title_of(comparison),
        terms=terms,
        tally_caption=f"The runs have equal scores on the other {unlisted}.",
        notes=comparison.notes,
        sections=list(_sections(comparison)),
        cards=list(map(_card, items)),
        cards_title="Items on which the runs differ, or all fail",
    )


def score_table_page(table: ScoreTable) -> Page:
    rows: list[list[Cell]] = [
        [model, *(metric.as_score() if metric else None for metric in metrics)]
        for model, metrics in table.rows.items()
    ]
    return Page(
        kind="comparison",
        title=leaderboard.scores_title(table),
        terms={table.scorer: SCORER_MEANINGS[table.scorer]},
        notes=table.notes,
        sections=[Section("Models by benchmarks", [PageTable(["Model", *table.columns], rows)])],
    )


def item_row(item: ComparedItem) -> dict[str, object]:
    asked = item.asked
    described = (
        item.id,
        _outcome(item),
        item.task,
        asked and asked.question,
        asked and asked.answer,
    )
    row: dict[str, object] = dict(zip(ITEM_COLUMNS, described, strict=True))
    for name, lines in item.lines.items():
        row |= {f"score of {name}": item.scores[name], f"reply of {name}": _replies(lines)}
    return row


def _sections(comparison: Comparison) -> Iterator[Section]:
    standings = comparison.standings
    ranking: list[list[Cell]] = [
        [
            Link(each.name, RunFolder(each.path.absolute()).report_path),
            each.rank,
            Score(*each.score, comparison.chance),
        ]
        for each in standings
    ]
    yield Section("Leaderboard", [PageTable(["Run", "Rank", "Score"], ranking), leaderboard.METHOD])
    yield Section("Paired tests", [PageTable(*leaderboard.pairs_table(comparison))])
    if len(tasks := standings[0].by_task) > 1:
        rows: list[list[Cell]] = [
            [task, *(Score(*run.by_task[task]) for run in standings)] for task in tasks
        ]
        yield Section("By task", [PageTable(["Task", *(run.name for run in standings)], rows)])
    by_tag = itertools.groupby(comparison.differences, lambda each: each.tag)
    for number, (tag, differences) in enumerate(by_tag):
        rows = [
            [
                each.value,
                each.second,
                each.items,
                leaderboard.points(each.difference.value),
                leaderboard.interval(*each.difference[1:]),
            ]
            for each in differences
        ]
        explanation = (
            f"How many points {standings[0].name} is ahead. An interval that includes 0 shows no "
            "clear difference. The intervals are not corrected for the number of rows."
        )
        table = PageTable([tag.capitalize(), "Against", "Items", "Ahead by", "95 % interval"], rows)
        yield Section(f"Differences by {tag}", [explanation, table], is_folded=number > 0)


def _outcome(item: ComparedItem) -> str | None:
    lowest, highest = min(item.scores.values()), max(item.scores.values())
    if not math.isclose(lowest, highest):
        return _DIFFER
    return _ALL_WRONG if highest <= 0 else None


def _card(item: ComparedItem) -> Card:
    asked, scores = item.asked, item.scores
    first_line = next(iter(item.lines.values()))[0]
    outputs = [
        Player(f"{OUTPUT} of {name}", Path(line.reply.audio))
        for name, lines in item.lines.items()
        for line in lines
        if line.reply and line.reply.audio
    ]
    entries = [
        Entry(name, _replies(lines), _verdict(scores[name])) for name, lines in item.lines.items()
    ]
    if asked and asked.answer and not asked.choices:
        entries.append(Entry("Answer", asked.answer))
    return Card(
        name=item.id,
        verdict=_outcome(item) or "",
        question=asked.question if asked else "(To see the question, score one of the runs again.)",
        options=card_options(asked.choices, asked.answer)
        if asked
        else card_options(first_line.choices or (), None),
        players=[*(asked.players(item.run_path) if asked else ()), *outputs],
        entries=entries,
        facets={"difference": list(_patterns(item)), **item.slices},
        needs_attention=_outcome(item) == _DIFFER,
    )


def _patterns(item: ComparedItem) -> Iterator[str]:
    for (first, ahead), (second, behind) in itertools.permutations(item.scores.items(), 2):
        if (ahead, behind) == (1, 0):
            yield f"{first} right, {second} wrong"
        elif ahead > behind:  # a transcript, or an item that is asked several times
            yield f"{first} ahead of {second}"


def _verdict(score: float) -> str:
    if score in (0, 1):
        return "correct" if score else "wrong"
    return f"{100 * score:.0f} %"


def _replies(lines: Sequence[ReplyLine]) -> str:
    """With the option that was read, because a letter means another option in each rotation."""
    texts: list[str] = []
    for line in lines:
        reply = line.reply
        text = (
            (reply.error or reply.text or ("" if reply.audio else "(empty)"))
            if reply
            else "(no reply)"
        )
        read_as = f" → {line.parsed}" if line.parsed and line.parsed != text else ""
        failed = [
            f"{each.title}: failed" for each in line.rubrics or () if each.verdict == "failed"
        ]
        texts += filter(None, [f"{line.variant}: " * bool(line.variant) + text + read_as, *failed])
    return "\n".join(texts)
