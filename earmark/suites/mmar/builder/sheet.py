"""The annotators' sheet, which has one question in each row."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from earmark.benchmark.item import item_id
from earmark.benchmark.rubrics.rubric import ScoringPoint
from earmark.builders.sheets.item_sheet import ItemRow, RowParser
from earmark.builders.sheets.linked_clips import LinkedRow
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of
from earmark.formats.option_cells import option_columns
from earmark.tables.rows import column_key

_LINK_COLUMNS = ("url", "path")
_KNOWN_COLUMNS = (
    *_LINK_COLUMNS,
    *("audio_path", "timestamp", "start", "end", "question", "choices", "options", "answer"),
    *("rationale", "reasoning", "thinking", "cue", "rubric", "rubrics"),
    "other_answers",
)
_RUBRICS = TypeAdapter(tuple[ScoringPoint, ...])


@dataclass(frozen=True)
class QuestionRow(ItemRow):
    """A field that the row leaves empty is None, and a model may draft it."""

    excerpts: tuple[LinkedExcerpt, ...]
    question: str
    answer: str
    choices: tuple[str, ...] | None
    #: Whether it is asked without options, so that none are drafted.
    is_open: bool
    other_answers: tuple[str, ...] | None
    rationale: str | None
    thinking: str | None
    cue: tuple[str, ...] | None
    rubrics: tuple[ScoringPoint, ...] | None

    @property
    def linked(self) -> LinkedRow:
        return LinkedRow(self.id, self.number, self.excerpts)


class QuestionParser(RowParser[QuestionRow]):
    REQUIRED_COLUMNS = (_LINK_COLUMNS, "question", "answer")

    def __init__(self, path: Path, taxonomy: Taxonomy) -> None:
        super().__init__(path)
        self._taxonomy = taxonomy

    @property
    def is_idea(self) -> bool:
        return not any(self.row[column] for column in (*_LINK_COLUMNS, "answer"))

    def read_row(self) -> QuestionRow:
        row, attempt = self.row, self.attempt
        excerpts = () if self.is_idea else attempt(self._excerpts) or ()
        labels = {facet: row[column_key(facet)] for facet in self._taxonomy.facets}
        choices = attempt(lambda: self.options(allows_empty=True))
        cue = attempt(lambda: row.texts("cue"))
        # A column `kind` with other values is a tag of the sheet's own.
        known = [*_KNOWN_COLUMNS, *(["kind"] if self._kind in ("choice", "open") else [])]
        return QuestionRow(
            id=row["id"]
            or (item_id("clips", " ".join(timestamp_of(excerpts))) if excerpts else ""),
            number=row.number,
            excerpts=excerpts,
            group=self.group(excerpts),
            question=attempt(lambda: row.required("question")) or "",
            answer="" if self.is_idea else attempt(lambda: self.answer(choices)) or "",
            choices=choices,
            is_open=bool(attempt(lambda: self._is_open(choices))),
            other_answers=attempt(lambda: row.texts("other_answers")) or None,
            rationale=row["rationale"] or row["reasoning"] or None,
            thinking=row["thinking"] or None,
            cue=cue and tuple(filter(None, cue)),
            rubrics=self.records("rubric", _RUBRICS) or self.records("rubrics", _RUBRICS),
            labels=attempt(lambda: self._taxonomy.completed(labels)) or {},
            other_tags=self.other_tags([*known, *labels, *option_columns(row.raw)]),
            drafted=self.drafted(),
        )

    def _excerpts(self) -> tuple[LinkedExcerpt, ...]:
        column = next((name for name in _LINK_COLUMNS if self.row[name]), "url")
        return read_excerpts(self.row, self.path.parent, column)

    @property
    def _kind(self) -> str:
        return self.row["kind"].casefold()

    def _is_open(self, choices: tuple[str, ...] | None) -> bool:
        if self._kind == "open" and choices:
            raise ValueError("an open question has no options; remove them, or empty the kind")
        if self._kind != "open" and self.row["other_answers"]:
            raise ValueError("only an open question has other_answers; write open as its kind")
        return self._kind == "open"
