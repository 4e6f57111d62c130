"""The sheet of collected edits, which has one request in each row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from earmark.benchmark.editing import terms_in
from earmark.benchmark.item import item_id
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.builders.sheets.item_sheet import COMMON_COLUMNS, ItemRow, RowParser
from earmark.builders.sheets.linked_clips import LinkedRow
from earmark.builders.taxonomy.facets import Taxonomy
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of
from earmark.suites.mmae.details import operation_tags
from earmark.tables.rows import Row, column_key

TAXONOMY = Taxonomy.shipped("earmark.suites.mmae.builder")

_LINK_COLUMNS = ("url", "path", "audio")
_TIME_COLUMNS = ("timestamp", "start", "end")
_INSTRUCTION_COLUMNS = ("instruction", "instructions")
_NUMBERED = re.compile(r"(.*?)(_?\d)?")
_KNOWN_COLUMNS = (
    *(*_LINK_COLUMNS, *_TIME_COLUMNS, *_INSTRUCTION_COLUMNS),
    *("operations", "keywords", "tags", "caption", "rubrics"),
)
_RUBRICS = TypeAdapter(tuple[RubricQuestion, ...])


@dataclass(frozen=True)
class EditRow(ItemRow):
    """A model may draft the captions and rubrics if the row has none."""

    #: For each input clip, the excerpts to cut and join.
    inputs: tuple[tuple[LinkedExcerpt, ...], ...]
    instructions: tuple[str, ...]
    operations: tuple[str, ...]
    keywords: tuple[str, ...]
    #: One for each input, or empty.
    captions: tuple[str, ...]
    rubrics: tuple[RubricQuestion, ...] | None

    @property
    def linked(self) -> list[LinkedRow]:
        return [LinkedRow(self.id, self.number, excerpts) for excerpts in self.inputs]


class EditParser(RowParser[EditRow]):
    REQUIRED_COLUMNS = (
        (*_LINK_COLUMNS, "url1", "path1", "audio1"),
        (*_INSTRUCTION_COLUMNS, "instruction1"),
    )

    def __init__(self, path: Path, taxonomy: Taxonomy) -> None:
        super().__init__(path)
        self._taxonomy = taxonomy

    @property
    def is_idea(self) -> bool:
        return bool(self.row["listen_for"]) and not self._filled(_LINK_COLUMNS)

    def read_row(self) -> EditRow:
        row, attempt = self.row, self.attempt
        inputs = () if self.is_idea else attempt(lambda: tuple(self._inputs())) or ()
        typed = {facet: row[column_key(facet)] for facet in self._taxonomy.facets}
        known = {*COMMON_COLUMNS, *_KNOWN_COLUMNS, *map(column_key, typed)}
        del typed["granularity"], typed["operation"]
        labels = attempt(lambda: self._taxonomy.completed(typed)) or {}
        operations = attempt(lambda: tuple(self._operations())) or ()
        instructions = attempt(lambda: self._instructions(labels.get("complexity"))) or ()
        if inputs and instructions and (labels or not row["complexity"]):
            labels |= attempt(lambda: _complexity(labels, len(inputs), len(instructions))) or {}
        anchor = " ".join(text for each in inputs for text in timestamp_of(each))
        return EditRow(
            id=row["id"] or (item_id("collected", anchor) if inputs else ""),
            number=row.number,
            inputs=inputs,
            group=self.group(inputs[0] if inputs else ()),
            instructions=instructions,
            operations=operations,
            keywords=attempt(lambda: row.texts("keywords") or row.texts("tags") or ()) or (),
            captions=attempt(lambda: self._captions(len(inputs))) or (),
            rubrics=self.records("rubrics", _RUBRICS),
            labels=labels | operation_tags(operations),
            other_tags=self.other_tags(name for name in row.raw if _split(name)[0] in known),
            drafted=self.drafted("instruction"),
        )

    def _filled(self, names: tuple[str, ...]) -> list[str]:
        """The row's filled columns of those names, plain or numbered, in order."""
        columns = [name for name in self.row.raw if self.row[name] and _split(name)[0] in names]
        return sorted(columns, key=lambda name: _split(name)[1].lstrip("_"))

    def _entries(self, column: str, by_line: bool) -> list[str]:
        text = self.row[column]
        if re.match(r"""\[\s*["'“]""", text):
            return list(filter(None, self.row.texts(column) or ()))
        return list(filter(None, map(str.strip, text.splitlines() if by_line else [text])))

    def _inputs(self) -> Iterator[tuple[LinkedExcerpt, ...]]:
        """Each link is one input. Links are in the lines of one cell, or in numbered columns."""
        row = self.row
        if not (columns := self._filled(_LINK_COLUMNS)):
            raise ValueError("it names no clip; give a url or a path, or remove the row")
        for column in columns:
            times = {name: row.time_text(name + _split(column)[1]) for name in _TIME_COLUMNS}
            links, lines = self._entries(column, by_line=True), times["timestamp"].splitlines()
            if len(links) > 1 and any(times.values()) and len(lines) != len(links):
                raise ValueError(
                    f"give one timestamp line for each of the {len(links)} links, or no times"
                )
            for index, link in enumerate(links):
                own = {"timestamp": lines[index]} if lines and len(links) > 1 else {}
                cells = {"url": link, **times, **own}
                yield read_excerpts(Row(row.number, cells, row.decimal_comma), self.path.parent)

    def _instructions(self, complexity: str | None) -> tuple[str, ...]:
        columns = self._filled(_INSTRUCTION_COLUMNS)
        by_line = complexity == "multi-round" and len(columns) == 1
        if not (turns := [text for column in columns for text in self._entries(column, by_line)]):
            raise ValueError("'instruction' is empty; fill it in or remove the row")
        return tuple(turns)

    def _operations(self) -> Iterator[str]:
        row = self.row
        column = "operations" if row["operations"] else "operation"
        given = (
            row.nested(column) if row[column].startswith("[") else re.split(r"[\n|;,]", row[column])
        )
        for entry in given:
            if isinstance(entry, dict):
                entry = f"{entry.get('granularity', '')} {entry.get('operation', '')}"
            yield from (self._operation(term) for term in terms_in(entry) if term.strip())

    def _operation(self, typed: str) -> str:
        """Find the taxonomy's term. The granularity may be omitted, or be in its own column."""
        name, terms = column_key(re.sub(r"[:/]", " ", typed)), self._taxonomy.facets["operation"]
        fitting = [term for term in terms if name == column_key(term.partition(" ")[2])]
        if len(fitting) > 1:
            hint = self.row["granularity"].casefold()
            if len(hinted := [term for term in fitting if term.split()[0] in hint]) != 1:
                raise ValueError(f"'{typed.strip()}' is ambiguous; write {' or '.join(fitting)}")
            fitting = hinted
        term = fitting[0] if fitting else name.replace("_", " ")
        return self._taxonomy.completed({"operation": term})["operation"]

    def _captions(self, inputs: int) -> tuple[str, ...]:
        captions = [
            t for column in self._filled(("caption",)) for t in self._entries(column, False)
        ]
        if captions and inputs and len(captions) != inputs:
            raise ValueError(f"give a caption for each of its {inputs} clips, or for none")
        return tuple(captions)


def _split(column: str) -> tuple[str, str]:
    """Split off a column's number: `url_2` gives "url" and "_2"."""
    match = _NUMBERED.fullmatch(column)
    return (match[1], match[2] or "") if match else (column, "")


def _complexity(labels: dict[str, str], inputs: int, turns: int) -> dict[str, str]:
    """Infer a missing complexity from the counts.

    Raises ValueError if a given one contradicts them.
    """
    shown = [name for name, n in (("multi-round", turns), ("multi-audio", inputs)) if n > 1]
    if (typed := labels.get("complexity")) is None:
        return {"complexity": shown[0]} if shown else {}
    if typed == "multi-audio" and inputs < 2:
        raise ValueError("multi-audio needs two clips or more; give one link on each line")
    if typed == "multi-round" and turns < 2:
        raise ValueError("multi-round needs two turns or more; give one instruction on each line")
    return {}
