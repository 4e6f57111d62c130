"""The items on which runs differ: as cards of a page, and as rows of a sheet."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.benchmark.rubrics.audio_references import OUTPUT
from earmark.evaluate.comparing.columns import Column
from earmark.evaluate.comparing.shared_items import ITEM_SCORE, SharedItems
from earmark.evaluate.report.cards import card_options
from earmark.evaluate.runs.questions import AskedItem
from earmark.evaluate.runs.reply_lines import ReplyLine
from earmark.report.blocks import Card, Entry, Player, shown_figure

ITEM_COLUMNS = ("id", "outcome", "task", "question", "answer")
#: The filter that lists, for example, the items that one run has right and another has wrong.
DIFFERENCE = "difference"
_DIFFER, _ALL_WRONG = "runs differ", "all wrong"


@dataclass(frozen=True)
class ComparedItem:
    id: str
    #: Its task and its tags.
    tags: Mapping[str, str]
    #: None if all the runs are from before runs kept their questions.
    asked: AskedItem | None
    #: The run folder that the paths in `asked` start from.
    run_path: Path
    measured_by: Column
    #: By run, from the best to the worst. None if the score leaves the run's reply out.
    scores: Mapping[str, float | None]
    lines: Mapping[str, Sequence[ReplyLine]]

    @property
    def outcome(self) -> str | None:
        """None if there is nothing to look at."""
        if not (known := [score for score in self.scores.values() if score is not None]):
            return None
        if len(known) < len(self.scores) or not math.isclose(min(known), max(known)):
            return _DIFFER
        return _ALL_WRONG if self.measured_by.is_fraction and max(known) <= 0 else None

    def row(self) -> dict[str, object]:
        asked = self.asked
        texts = (asked.question, asked.answer) if asked else (None, None)
        described = (self.id, self.outcome, self.tags["task"], *texts)
        row: dict[str, object] = dict(zip(ITEM_COLUMNS, described, strict=True))
        for name, lines in self.lines.items():
            row |= {f"score of {name}": self.scores[name], f"reply of {name}": self._replies(lines)}
        return row

    def card(self) -> Card:
        asked, first_lines = self.asked, next(iter(self.lines.values()))
        outputs = [
            Player(f"{OUTPUT} of {name}", Path(line.reply.audio))
            for name, lines in self.lines.items()
            for line in lines
            if line.reply and line.reply.audio
        ]
        entries = [
            Entry(name, self._replies(lines), self._verdict(self.scores[name]))
            for name, lines in self.lines.items()
        ]
        answer = asked.answer if asked and not self._answer_varies else None
        if self._answer_varies:
            requests = (self._request(line) for line in first_lines if not line.sample)
            entries.insert(
                0, Entry("Each request has its own answer", "\n".join(dict.fromkeys(requests)))
            )
        elif asked and answer and not asked.choices:
            entries.append(Entry("Answer", answer))
        return Card(
            name=self.id,
            verdict=self.outcome or "",
            question=asked.question if asked else "(To see the question, score a run again.)",
            options=card_options(asked.choices if asked else first_lines[0].choices or (), answer),
            players=[*(asked.players(self.run_path) if asked else ()), *outputs],
            entries=entries,
            facets={DIFFERENCE: list(self._patterns()), **self.tags},
            needs_attention=self.outcome == _DIFFER,
        )

    @property
    def _answer_varies(self) -> bool:
        return any(line.answer for lines in self.lines.values() for line in lines)

    def _request(self, line: ReplyLine) -> str:
        order = ", ".join(str(place + 1) for place in line.played or ())
        played = f"The clips were played in the order {order}, and numbered anew. "
        answer = line.answer or (self.asked and self.asked.answer)
        name = line.variant or "first request"
        return f"{name}: {played if order else ''}The answer is {answer}."

    def _patterns(self) -> Iterator[str]:
        known = [(name, score) for name, score in self.scores.items() if score is not None]
        for (first, ours), (second, theirs) in itertools.permutations(known, 2):
            if self.measured_by.is_fraction and (ours, theirs) == (1, 0):
                yield f"{first} right, {second} wrong"
            elif ours < theirs if self.measured_by.lower_is_better else ours > theirs:
                yield f"{first} ahead of {second}"

    def _verdict(self, score: float | None) -> str:
        column = self.measured_by
        if score is None:
            return "left out"
        if column.is_fraction and score in (0, 1):
            return "correct" if score else "wrong"
        unit = "%" if column.unit is None else column.unit
        return f"{shown_figure(score, column.unit)} {unit}".strip()

    def _replies(self, lines: Sequence[ReplyLine]) -> str:
        """With the option that was read, because a letter means another option in each rotation."""
        texts: list[str] = []
        for line in lines:
            reply, text = line.reply, "(no reply)"
            if reply:
                text = reply.error or reply.text or ("" if reply.audio else "(empty)")
            if line.parsed and line.parsed != text:
                text += f" → {line.parsed}"
            if text and self._answer_varies:
                text += f" ({line.outcome})"
            name = line.variant or ("first request" if lines[1:] else "")
            texts += [f"{name}: {text}" if name else text] if text else []
            failed = (each for each in line.rubrics or () if each.verdict == "failed")
            texts += (f"{each.title}: failed. {each.text}" for each in failed)
        return "\n".join(texts)


def compared_items(shared: SharedItems, column: Column, order: Sequence[str]) -> list[ComparedItem]:
    """Those on which the runs differ, and those that no run gets right."""
    # A metric such as macro-F1 means nothing for one item, so the item shows its own score.
    is_stored = any(column.metric in line.scores for line in shared.first_lines)
    is_pooled = shared.has_formula(column.metric) and not is_stored
    ranked = shared.figures(column.metric)
    figures = shared.figures(ITEM_SCORE) if is_pooled else ranked
    scores = {
        row: [
            None if counted is None else score
            for counted, score in zip(
                ranked.item_values(row), figures.item_values(row), strict=True
            )
        ]
        for row in order
    }
    runs = {row.name: row.runs for row in shared.rows}
    items = (
        ComparedItem(
            id=version[0],
            tags={tag: str(value) for tag, value in shared.tags[place].items()},
            asked=shared.source.asked.get(version),
            run_path=shared.source.run.path,
            measured_by=column,
            scores={row: scores[row][place] for row in order},
            lines={
                row: [each for run in runs[row] for each in run.lines[version]] for row in order
            },
        )
        for place, version in enumerate(shared.versions)
    )
    return [item for item in items if item.outcome]
