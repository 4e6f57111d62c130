"""Reading a sheet in which people describe one item in each row.

A suite subclasses `RowParser` to read its own columns. Reading does not stop at a fault, so the
user sees all faults of all rows at once.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from earmark.core.records import explain
from earmark.corpora.excerpts import LinkedExcerpt
from earmark.formats.answer_cells import typed_answer
from earmark.formats.option_cells import check_options, typed_options
from earmark.formats.value_cells import number_fields, typed_value
from earmark.tables.rows import Requirement, Row, column_key, read_table
from earmark.tables.time_columns import with_usual_time_columns

#: The id of a row that an annotator wrote in review begins with this.
COLLECTED_PREFIX = "collected-"

T = TypeVar("T")

COMMON_COLUMNS = ("id", "group", "drafted", "listen_for")

_ANSWER_REMARKS = {
    "letter case": "the answer's letter case or spacing was changed to match its option",
    "letter": "the answer was read as an option's letter",
}


@dataclass(frozen=True, kw_only=True)
class ItemRow:
    """The fields that the rows of all sheets have in common."""

    #: Empty if the row has neither an id nor a readable clip to derive one from.
    id: str
    number: int
    group: str
    #: The row's terms from the taxonomy, by facet.
    labels: dict[str, str] = field(default_factory=dict)
    #: The cells of columns that the parser does not know.
    other_tags: dict[str, str] = field(default_factory=dict)
    #: For each field that a model wrote, the name of that model.
    drafted: dict[str, str] = field(default_factory=dict)


RowT = TypeVar("RowT", bound=ItemRow)


@dataclass(frozen=True)
class ItemSheet(Generic[RowT]):
    #: Faulty rows are included, so that their time spans can still be checked.
    rows: list[RowT] = field(default_factory=list)
    #: Rows that `earmark ideas` proposed and that have no clip yet.
    ideas: list[RowT] = field(default_factory=list)
    #: Row numbers with their faults, for `raise_for_rows`.
    problems: list[tuple[int, str]] = field(default_factory=list)
    #: For each remark to the user, the numbers of the rows that it is about.
    remarks: dict[str, list[int]] = field(default_factory=dict)


class RowParser(ABC, Generic[RowT]):
    """Reads a sheet row by row. `row` is the row that is being read."""

    REQUIRED_COLUMNS: ClassVar[Sequence[Requirement]]
    row: Row

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def read_row(self) -> RowT:
        """Read `self.row`. Wrap each step that may raise ValueError in `attempt`."""

    @property
    def is_idea(self) -> bool:
        return False

    def read(self) -> ItemSheet[RowT]:
        self._sheet = ItemSheet[RowT]()
        first_numbers: dict[str, int] = {}
        for row in with_usual_time_columns(read_table(self.path, self.REQUIRED_COLUMNS)).rows:
            self.row = row
            item = self.read_row()
            (self._sheet.ideas if self.is_idea else self._sheet.rows).append(item)
            if item.id and (first := first_numbers.setdefault(item.id, row.number)) != row.number:
                problem = (
                    f"the id '{row['id']}' is already used in row {first}; change one of them"
                    if row["id"]
                    else f"row {first} uses the same clip; give each of the rows its own id"
                )
                self._sheet.problems.append((row.number, problem))
        return self._sheet

    def attempt(self, read: Callable[[], T]) -> T | None:
        """Call `read`. If it raises ValueError, record that as a fault and return None."""
        try:
            return read()
        except ValueError as error:
            self._sheet.problems.append((self.row.number, str(error)))
            return None

    def remark(self, text: str) -> None:
        self._sheet.remarks.setdefault(text, []).append(self.row.number)

    def options(self, *, allows_empty: bool = False) -> tuple[str, ...] | None:
        """The row's options, or None if it has none."""
        if not (options := typed_options(self.row, self.row["answer"])):
            return None
        check_options(options, allows_empty=allows_empty)
        if "" in options:
            self.remark("an empty option was kept")
        return options

    def answer(self, options: Sequence[str] | None) -> str:
        """The option that the row names. Without options, the cell's own text."""
        if not options:
            return self.row.required("answer")
        answer = typed_answer(self.row, options)
        if answer.matched_by in _ANSWER_REMARKS:
            self.remark(_ANSWER_REMARKS[answer.matched_by])
        return answer.option

    def value(self, kind: str, options: Sequence[str] | None) -> dict[str, Any]:
        """The fields of an item whose answer is a number, a span or a set."""
        row = self.row
        answer = typed_value(row, kind, row.required("answer"), options or ())
        others = tuple(typed_value(row, kind, each) for each in row.texts("other_answers") or ())
        fields = {"answer": answer, "other_answers": others or None}
        if kind != "number":
            return fields
        return fields | number_fields(row, [answer, *others], row["unit"], row["tolerance"])

    def group(self, excerpts: Sequence[LinkedExcerpt]) -> str:
        """By default, the items that are cut from one recording form a group."""
        return self.row["group"] or (excerpts[0].link.name if excerpts else "")

    def other_tags(self, known_columns: Iterable[str]) -> dict[str, str]:
        known = {*COMMON_COLUMNS, *map(column_key, known_columns)}
        return {
            name: self.row[name] for name in self.row.raw if self.row[name] and name not in known
        }

    def records(self, column: str, adapter: TypeAdapter[T]) -> T | None:
        """Validate a cell that holds JSON. Return None if the cell or its list is empty."""

        def validated() -> T | None:
            given = self.row.nested(column)
            try:
                return adapter.validate_python(given) if given else None
            except ValidationError as error:
                raise ValueError(f"{column}: {explain(error)}") from None

        return self.attempt(validated)

    def drafted(self, question_column: str = "question") -> dict[str, str]:
        """Read which fields a model wrote. The mark on `question_column` goes to "question"."""

        def marks() -> dict[str, str]:
            if not isinstance(given := self.row.nested("drafted") or {}, dict):
                example = f'{{"{question_column}": "MODEL"}}'
                raise ValueError(f"drafted must look like {example}; correct it or leave it empty")
            return {
                "question" if name == question_column else str(name): str(model)
                for name, model in given.items()
                if name != "listen_for"
            }

        return self.attempt(marks) or {}


def sheet_notes(rows: Sequence[ItemRow], usual_tags: Collection[str] = ()) -> Iterator[str]:
    """List the unknown columns, where a mistyped heading shows up, and the drafted fields."""
    if unknown := {name for row in rows for name in row.other_tags}.difference(usual_tags):
        yield f"these columns were kept only as tags: {', '.join(sorted(unknown))}"
    if drafted := Counter(name for row in rows for name in row.drafted):
        counts = ", ".join(f"{name} of {count:,}" for name, count in drafted.items())
        yield f"a model drafted these fields, which need review: {counts}"
