"""The annotators' sheet: one question a row, with every fault of every row collected."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from earmark.benchmark.item import item_id
from earmark.benchmark.rubrics import ScoringPoint
from earmark.builders.linked_clips import LinkedRow
from earmark.builders.sheet_choices import CHOICE_COLUMN, answer_in, choices_in
from earmark.builders.taxonomy import Taxonomy
from earmark.core.records import explain
from earmark.core.tables import Row, column_key, read_table
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of

T = TypeVar("T")

_LINK_COLUMNS = ("url", "path")
_KNOWN_COLUMNS = {
    *_LINK_COLUMNS,
    "group",
    *("id", "audio_path", "timestamp", "start", "end", "question", "choices", "options", "answer"),
    *("rationale", "reasoning", "thinking", "cue", "rubric", "rubrics", "drafted", "listen_for"),
}
_RUBRICS = TypeAdapter(tuple[ScoringPoint, ...])


@dataclass(frozen=True)
class QuestionRow:
    """A row. What it leaves empty is None, and may be drafted."""

    id: str
    number: int
    excerpts: tuple[LinkedExcerpt, ...]
    group: str
    question: str
    answer: str
    choices: tuple[str, ...] | None
    rationale: str | None
    thinking: str | None
    cue: tuple[str, ...] | None
    rubrics: tuple[ScoringPoint, ...] | None
    #: Those of the taxonomy.
    labels: dict[str, str]
    other_tags: dict[str, str]
    #: For each field that a model wrote, that model.
    drafted: dict[str, str]

    @property
    def linked(self) -> LinkedRow:
        return LinkedRow(self.id, self.number, self.excerpts)


@dataclass(frozen=True)
class QuestionSheet:
    #: Faulty rows too, so that their spans can still be checked.
    questions: list[QuestionRow] = field(default_factory=list)
    #: Rows that have a question, but as yet neither a link nor an answer.
    ideas: list[QuestionRow] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    #: Row numbers, by what the reader must be told about those rows.
    remarks: dict[str, list[int]] = field(default_factory=dict)


def read_sheet(path: Path, taxonomy: Taxonomy) -> QuestionSheet:
    sheet, first_rows = QuestionSheet(), dict[str, int]()
    for row in read_table(path, [_LINK_COLUMNS, "question", "answer"]).rows:
        reader = _QuestionRowReader(row, sheet)
        question = reader.question(path.parent, taxonomy)
        (sheet.ideas if reader.is_idea else sheet.questions).append(question)
        if (
            not question.id
            or (first := first_rows.setdefault(question.id, row.number)) == row.number
        ):
            continue
        if row["id"]:
            problem = f"the id '{question.id}' is already used in row {first}; change one"
        else:
            problem = f"row {first} asks about the same clip; give each of them an id"
        sheet.problems.append((row.number, problem))
    return sheet


class _QuestionRowReader:
    def __init__(self, row: Row, sheet: QuestionSheet) -> None:
        self._row = row
        self._sheet = sheet
        self._link_column = next((name for name in _LINK_COLUMNS if row[name]), "url")
        self.is_idea = not (row[self._link_column] or row["answer"])

    def question(self, folder: Path, taxonomy: Taxonomy) -> QuestionRow:
        row, attempt = self._row, self._attempt
        excerpts = None
        if not self.is_idea:
            excerpts = attempt(lambda: read_excerpts(row, folder, self._link_column))
        typed = {facet: row[column_key(facet)] for facet in taxonomy.facets}
        known = _KNOWN_COLUMNS | set(map(column_key, typed))
        choices = attempt(self._choices)
        cue = attempt(lambda: row.texts("cue"))
        return QuestionRow(
            id=row["id"] or (_id_for(excerpts) if excerpts else ""),
            number=row.number,
            excerpts=excerpts or (),
            group=row["group"] or (excerpts[0].link.name if excerpts else ""),
            question=attempt(lambda: row.required("question")) or "",
            answer="" if self.is_idea else attempt(lambda: self._answer(choices)) or "",
            choices=choices,
            rationale=row["rationale"] or row["reasoning"] or None,
            thinking=row["thinking"] or None,
            cue=cue and tuple(filter(None, cue)),
            rubrics=attempt(self._rubrics),
            labels=attempt(lambda: taxonomy.completed(typed)) or {},
            other_tags={
                name: row[name]
                for name in row.raw
                if row[name] and name not in known and not CHOICE_COLUMN.fullmatch(name)
            },
            drafted=attempt(self._drafted) or {},
        )

    def _attempt(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except ValueError as error:
            self._sheet.problems.append((self._row.number, str(error)))
            return None

    def _remark(self, text: str) -> None:
        self._sheet.remarks.setdefault(text, []).append(self._row.number)

    def _choices(self) -> tuple[str, ...] | None:
        choices = choices_in(self._row)
        if choices and "" in choices:
            self._remark("an empty option was kept")
        return choices

    def _answer(self, choices: tuple[str, ...] | None) -> str:
        row = self._row
        return answer_in(row, choices, self._remark) if choices else row.required("answer")

    def _rubrics(self) -> tuple[ScoringPoint, ...] | None:
        given = self._row.nested("rubric") or self._row.nested("rubrics")
        try:
            return _RUBRICS.validate_python(given) if given else None
        except ValidationError as error:
            raise ValueError(f"rubric: {explain(error)}") from None

    def _drafted(self) -> dict[str, str]:
        given = self._row.nested("drafted") or {}
        if not isinstance(given, dict):
            raise ValueError('drafted must look like {"question": "MODEL"}; mend or empty it')
        return {str(k): str(model) for k, model in given.items() if k != "listen_for"}


def _id_for(excerpts: tuple[LinkedExcerpt, ...]) -> str:
    links, times = timestamp_of(excerpts)
    return item_id("clips", f"{links} {times}")
