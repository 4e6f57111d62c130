"""The annotators' sheet, which has one question in each row."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter

from earmark.benchmark.item import StatedKind, item_id
from earmark.benchmark.rubrics.rubric import ScoringPoint
from earmark.builders.sheets.item_sheet import ItemRow, RowParser
from earmark.builders.sheets.linked_clips import LinkedRow
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of
from earmark.formats.option_cells import option_columns
from earmark.formats.value_cells import VALUE_KINDS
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
    #: No options are drafted for a row that states its kind.
    answer_kind: StatedKind | None
    rationale: str | None
    thinking: str | None
    cue: tuple[str, ...] | None
    rubrics: tuple[ScoringPoint, ...] | None
    other_answers: tuple[str, ...] | None = None
    unit: str | None = None
    tolerance: str | None = None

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
        kind = next((each for each in get_args(StatedKind) if each == self._kind), None)
        known = [*_KNOWN_COLUMNS, *(["kind"] if kind or self._kind == "choice" else [])]
        known += ["unit", "tolerance"] if kind == "number" else []
        attempt(lambda: self._check_kind(kind, choices))
        answers = None if self.is_idea else attempt(lambda: self._answers(kind, choices))
        return QuestionRow(
            id=row["id"]
            or (item_id("clips", " ".join(timestamp_of(excerpts))) if excerpts else ""),
            number=row.number,
            excerpts=excerpts,
            group=self.group(excerpts),
            question=attempt(lambda: row.required("question")) or "",
            choices=choices,
            answer_kind=kind,
            **(answers or {"answer": ""}),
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

    def _answers(self, kind: str | None, choices: tuple[str, ...] | None) -> dict[str, Any]:
        if kind and kind in VALUE_KINDS:
            return self.value(kind, choices)
        others = self.row.texts("other_answers") or None
        return {"answer": self.answer(choices), "other_answers": others}

    def _check_kind(self, kind: str | None, choices: tuple[str, ...] | None) -> None:
        if kind not in (None, "set") and choices:
            noun = "an open question" if kind == "open" else f"a {kind}"
            raise ValueError(f"{noun} has no options; remove them, or empty the kind")
        if kind in (None, "set") and self.row["other_answers"]:
            raise ValueError(
                "only an open question, a number or a span has other_answers; write one as its kind"
            )
        if kind != "number" and self.row["tolerance"]:
            raise ValueError("only a number has a tolerance; write number as its kind")
