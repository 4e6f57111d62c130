"""The annotators' sheet: one question a row, with every fault of every row collected."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from earmark.benchmark.item import item_id
from earmark.benchmark.rubrics import ScoringPoint
from earmark.builders.linked import LinkedRow
from earmark.builders.taxonomy import Taxonomy
from earmark.core.records import explain
from earmark.core.tables import Row, column_key, read_table
from earmark.corpora.excerpts import Excerpt, read_excerpts, timestamp_of

T = TypeVar("T")

_LINK_COLUMNS = ("url", "path")
_CHOICE_COLUMN = re.compile(r"(?:choice|option)_?([a-j]|\d+)")
_KNOWN_COLUMNS = {
    *_LINK_COLUMNS,
    "group",
    *("id", "audio_path", "timestamp", "start", "end", "question", "choices", "options", "answer"),
    *("rationale", "reasoning", "thinking", "cue", "rubric", "rubrics", "drafted", "listen_for"),
}
_RUBRICS = TypeAdapter(tuple[ScoringPoint, ...])


@dataclass(frozen=True)
class Question:
    """A row. What it leaves empty is None, and may be drafted."""

    id: str
    number: int
    excerpts: tuple[Excerpt, ...]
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
class Sheet:
    #: Faulty rows too, so that their spans can still be checked.
    questions: list[Question] = field(default_factory=list)
    #: Rows that have a question, but as yet neither a link nor an answer.
    ideas: list[Question] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)
    #: Row numbers, by what the reader must be told about those rows.
    remarks: dict[str, list[int]] = field(default_factory=dict)


def read_sheet(path: Path, taxonomy: Taxonomy) -> Sheet:
    sheet, first_rows = Sheet(), dict[str, int]()
    for row in read_table(path, [_LINK_COLUMNS, "question", "answer"]).rows:
        reader = _RowReader(row, sheet)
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


class _RowReader:
    def __init__(self, row: Row, sheet: Sheet) -> None:
        self._row = row
        self._sheet = sheet
        self._link_column = next((name for name in _LINK_COLUMNS if row[name]), "url")
        self.is_idea = not (row[self._link_column] or row["answer"])

    def question(self, folder: Path, taxonomy: Taxonomy) -> Question:
        row, attempt = self._row, self._attempt
        excerpts = None
        if not self.is_idea:
            excerpts = attempt(lambda: read_excerpts(row, folder, self._link_column))
        typed = {facet: row[column_key(facet)] for facet in taxonomy.facets}
        known = _KNOWN_COLUMNS | set(map(column_key, typed))
        choices = attempt(self._choices)
        cue = attempt(lambda: row.texts("cue"))
        return Question(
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
                if row[name] and name not in known and not _CHOICE_COLUMN.fullmatch(name)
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

    def _lettered(self) -> dict[str, str]:
        """The filled cells of `choice_a`, `choice_b`..., by their letter or number."""
        matches = filter(None, map(_CHOICE_COLUMN.fullmatch, self._row.raw))
        in_order = sorted(matches, key=lambda match: match[1].rjust(9))
        return {match[1]: self._row[match[0]] for match in in_order if self._row[match[0]]}

    def _choices(self) -> tuple[str, ...] | None:
        listed = self._row.texts("choices") or self._row.texts("options")
        lettered = tuple(self._lettered().values())
        if listed and lettered and listed != lettered:
            raise ValueError("choices and the choice_ columns differ; empty one of the two")
        if not (choices := listed or lettered):
            return None
        if len(filled := list(filter(None, choices))) < 2:
            raise ValueError(
                'there is only one option; list two or more, as ["Yes", "No"], or none'
            )
        if repeated := [choice for choice in filled if filled.count(choice) > 1]:
            raise ValueError(f"the option '{repeated[0]}' is listed twice; change one")
        if "" in choices:
            self._remark("an empty option was kept")
        return choices

    def _answer(self, choices: tuple[str, ...] | None) -> str:
        answer = self._row.required("answer")
        if choices is None or answer in choices:
            return answer
        if len(alike := [c for c in choices if c.casefold() == answer.casefold()]) == 1:
            self._remark("the answer was given its option's letter case")
            return alike[0]
        by_letter = self._lettered() or dict(zip("abcdefghij", choices, strict=False))
        # Among the notes A, C and E, the answer B is a mistake and not the second option.
        could_be_an_option = any(len(choice) == 1 and choice.isalpha() for choice in choices)
        if answer.isalpha() and not could_be_an_option and by_letter.get(answer.lower()):
            self._remark("the answer was read as an option's letter")
            return by_letter[answer.lower()]
        options = ", ".join(f"'{choice}'" for choice in choices)
        raise ValueError(f"the answer '{answer}' is no option; copy one of {options}")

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


def _id_for(excerpts: tuple[Excerpt, ...]) -> str:
    links, times = timestamp_of(excerpts)
    return item_id("clips", f"{links} {times}")
