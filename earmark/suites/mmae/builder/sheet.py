"""The sheet of collected edits: one request a row, with every fault of every row collected."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from earmark.benchmark.editing import terms_in
from earmark.benchmark.item import item_id
from earmark.benchmark.rubrics import RubricQuestion
from earmark.builders.linked_clips import LinkedRow
from earmark.builders.taxonomy import Taxonomy
from earmark.core.records import explain
from earmark.core.tables import Row, column_key, read_table
from earmark.corpora.excerpts import LinkedExcerpt, read_excerpts, timestamp_of
from earmark.suites.mmae.details import operation_tags

T = TypeVar("T")

TAXONOMY = Taxonomy.shipped("earmark.suites.mmae.builder")

_LINK_COLUMNS = ("url", "path", "audio")
_TIME_COLUMNS = ("timestamp", "start", "end")
_INSTRUCTION_COLUMNS = ("instruction", "instructions")
_NUMBERED = re.compile(r"(.*?)(_?\d)?")
_KNOWN_COLUMNS = {
    *(*_LINK_COLUMNS, *_TIME_COLUMNS, *_INSTRUCTION_COLUMNS, "id", "group", "operations"),
    *("keywords", "tags", "caption", "rubrics", "drafted", "listen_for"),
}
_RUBRICS = TypeAdapter(tuple[RubricQuestion, ...])


@dataclass(frozen=True)
class EditRow:
    """A row. What it leaves empty may be drafted."""

    id: str
    number: int
    #: For each input, what to cut and join.
    inputs: tuple[tuple[LinkedExcerpt, ...], ...]
    group: str
    instructions: tuple[str, ...]
    operations: tuple[str, ...]
    keywords: tuple[str, ...]
    #: One for each input, or empty.
    captions: tuple[str, ...]
    rubrics: tuple[RubricQuestion, ...] | None
    labels: dict[str, str]
    other_tags: dict[str, str]
    drafted: dict[str, str]

    @property
    def linked(self) -> list[LinkedRow]:
        return [LinkedRow(self.id, self.number, excerpts) for excerpts in self.inputs]


@dataclass(frozen=True)
class EditSheet:
    requests: list[EditRow] = field(default_factory=list)
    #: Rows that `earmark ideas` wrote, and that have no clip yet.
    ideas: list[EditRow] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)


def read_sheet(path: Path, taxonomy: Taxonomy) -> EditSheet:
    required = [
        (*_LINK_COLUMNS, "url1", "path1", "audio1"),
        (*_INSTRUCTION_COLUMNS, "instruction1"),
    ]
    sheet, first_rows = EditSheet(), dict[str, int]()
    for row in read_table(path, required).rows:
        reader = _EditRowReader(row, taxonomy)
        request = reader.request(path.parent)
        (sheet.ideas if reader.is_idea else sheet.requests).append(request)
        if request.id and (first := first_rows.setdefault(request.id, row.number)) != row.number:
            reader.problems.append(
                f"the id '{request.id}' is already used in row {first}; change one"
                if row["id"]
                else f"row {first} edits the same clip; give each of them an id"
            )
        sheet.problems.extend((row.number, problem) for problem in reader.problems)
    return sheet


class _EditRowReader:
    def __init__(self, row: Row, taxonomy: Taxonomy) -> None:
        self._row = row
        self._taxonomy = taxonomy
        self.is_idea = bool(row["listen_for"]) and not self._filled(_LINK_COLUMNS)
        self.problems: list[str] = []

    def request(self, folder: Path) -> EditRow:
        row, attempt = self._row, self._attempt
        inputs = () if self.is_idea else attempt(lambda: tuple(self._inputs(folder))) or ()
        typed = {facet: row[column_key(facet)] for facet in self._taxonomy.facets}
        known = _KNOWN_COLUMNS | set(map(column_key, typed))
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
            group=row["group"] or (inputs[0][0].link.name if inputs else ""),
            instructions=instructions,
            operations=operations,
            keywords=attempt(lambda: row.texts("keywords") or row.texts("tags") or ()) or (),
            captions=attempt(lambda: self._captions(len(inputs))) or (),
            rubrics=attempt(self._rubrics),
            labels=labels | operation_tags(operations),
            other_tags={n: row[n] for n in row.raw if row[n] and _split(n)[0] not in known},
            drafted=attempt(self._drafted) or {},
        )

    def _attempt(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except ValueError as error:
            self.problems.append(str(error))
            return None

    def _filled(self, names: tuple[str, ...]) -> list[str]:
        """The row's filled columns of those names, plain or numbered, in order."""
        columns = [name for name in self._row.raw if self._row[name] and _split(name)[0] in names]
        return sorted(columns, key=lambda name: _split(name)[1].lstrip("_"))

    def _entries(self, column: str, by_line: bool) -> list[str]:
        text = self._row[column]
        if re.match(r"""\[\s*["'“]""", text):
            return list(filter(None, self._row.texts(column) or ()))
        return list(filter(None, map(str.strip, text.splitlines() if by_line else [text])))

    def _inputs(self, folder: Path) -> Iterator[tuple[LinkedExcerpt, ...]]:
        """Each link is one input: a line of its cell, or a numbered column."""
        row = self._row
        if not (columns := self._filled(_LINK_COLUMNS)):
            raise ValueError("it names no clip; give a url or a path, or remove the row")
        for column in columns:
            times = {name: row[name + _split(column)[1]] for name in _TIME_COLUMNS}
            links, lines = self._entries(column, by_line=True), times["timestamp"].splitlines()
            if len(links) > 1 and any(times.values()) and len(lines) != len(links):
                raise ValueError(f"{len(links)} links need a timestamp line each, or no times")
            for index, link in enumerate(links):
                own = {"timestamp": lines[index]} if lines and len(links) > 1 else {}
                cells = {"url": link, **times, **own}
                yield read_excerpts(Row(row.number, cells, row.decimal_comma), folder)

    def _instructions(self, complexity: str | None) -> tuple[str, ...]:
        columns = self._filled(_INSTRUCTION_COLUMNS)
        by_line = complexity == "multi-round" and len(columns) == 1
        if not (turns := [text for column in columns for text in self._entries(column, by_line)]):
            raise ValueError("'instruction' is empty; fill it in or remove the row")
        return tuple(turns)

    def _operations(self) -> Iterator[str]:
        row = self._row
        column = "operations" if row["operations"] else "operation"
        given = (
            row.nested(column) if row[column].startswith("[") else re.split(r"[\n|;,]", row[column])
        )
        for entry in given:
            if isinstance(entry, dict):
                entry = f"{entry.get('granularity', '')} {entry.get('operation', '')}"
            yield from (self._operation(term) for term in terms_in(entry) if term.strip())

    def _operation(self, typed: str) -> str:
        """Its granularity may be left out, or stand in a column of its own."""
        key, terms = column_key(re.sub(r"[:/]", " ", typed)), self._taxonomy.facets["operation"]
        fitting = [term for term in terms if key == column_key(term.partition(" ")[2])]
        if len(fitting) > 1:
            hint = self._row["granularity"].casefold()
            if len(hinted := [term for term in fitting if term.split()[0] in hint]) != 1:
                raise ValueError(f"'{typed.strip()}' is ambiguous; write {' or '.join(fitting)}")
            fitting = hinted
        term = fitting[0] if fitting else key.replace("_", " ")
        return self._taxonomy.completed({"operation": term})["operation"]

    def _captions(self, inputs: int) -> tuple[str, ...]:
        captions = [
            t for column in self._filled(("caption",)) for t in self._entries(column, False)
        ]
        if captions and inputs and len(captions) != inputs:
            raise ValueError(f"give a caption for each of its {inputs} clips, or for none")
        return tuple(captions)

    def _rubrics(self) -> tuple[RubricQuestion, ...] | None:
        try:
            return _RUBRICS.validate_python(self._row.nested("rubrics") or ()) or None
        except ValidationError as error:
            raise ValueError(f"rubrics: {explain(error)}") from None

    def _drafted(self) -> dict[str, str]:
        if not isinstance(given := self._row.nested("drafted") or {}, dict):
            raise ValueError('drafted must look like {"instruction": "MODEL"}; mend or empty it')
        fields = {"question" if key == "instruction" else str(key): given[key] for key in given}
        return {key: str(model) for key, model in fields.items() if key != "listen_for"}


def _split(column: str) -> tuple[str, str]:
    """A column's name, and its number as spelt: `url_2` gives "url" and "_2"."""
    match = _NUMBERED.fullmatch(column)
    return (match[1], match[2] or "") if match else (column, "")


def _complexity(labels: dict[str, str], inputs: int, turns: int) -> dict[str, str]:
    """The complexity that the row's form shows, if it has none. Raises ValueError on a clash."""
    shown = [name for name, n in (("multi-round", turns), ("multi-audio", inputs)) if n > 1]
    if (typed := labels.get("complexity")) is None:
        return {"complexity": shown[0]} if shown else {}
    if typed == "multi-audio" and inputs < 2:
        raise ValueError("multi-audio needs two clips or more; give one link a line")
    if typed == "multi-round" and turns < 2:
        raise ValueError("multi-round needs two turns or more; give one instruction a line")
    return {}
