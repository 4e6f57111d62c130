"""Where a table of questions has its options, and which of them a row's answer names."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from earmark.core.digests import seeded_random
from earmark.core.errors import InputError, counted
from earmark.formats.answer_cells import first_index_of, resolve_answer
from earmark.formats.columns import Source
from earmark.formats.option_cells import (
    labelled_options,
    lettered_options,
    options_in_cell,
    options_in_columns,
)
from earmark.formats.questions.columns import TableOptions, wrong_option_columns
from earmark.formats.value_cells import entries_of
from earmark.tables import arrow_files
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, Table

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}


class OptionCells:
    def __init__(
        self,
        table: Table,
        sources: Mapping[str, Sequence[Source]],
        options: TableOptions,
        unused: Sequence[str],
    ) -> None:
        self._sources = sources
        self._columns = [column for source in sources["choices"] for column in source.columns]
        #: Spaces around a text are kept in JSON. In a sheet, they are only padding.
        self._keeps_spaces = table.path.suffix.lower() in {*JSON_SUFFIXES, *arrow_files.SUFFIXES}
        self._are_all_sets = options.answers == "set"
        self._looks_further = not (self._columns or options.choices or options.answers)
        self.wrong_columns = wrong_option_columns(unused) if self._looks_further else []
        #: How many answers were matched in each way.
        self._counts: Counter[str] = Counter()
        self._rows_split_at_commas: set[str] = set()
        choices = table.convert(lambda row: self.asked(row)[1])
        self.are_found = bool(self._columns) or any(choices)
        # If the options are the notes C and A, only the other rows can tell what "A" means.
        labels = [(self._label(row), self._labelled(row)) for row in table.rows]
        self._prefers_labels = all(label in each for label, each in labels if label and each)
        self.first_index = self._first_index(table, choices, options)

    def asked(self, row: Row) -> tuple[str, tuple[str, ...]]:
        """The question and its options."""
        question, answer = self._question(row), self._answer(row)
        if len(self._columns) == 1:
            # A comma may separate options if the answer, or for a set its first entry, is one.
            named = next(iter(entries_of(answer)), "") if self._is_set(row) else answer
            return question, options_in_cell(
                row, self._columns[0], named, lambda: self._rows_split_at_commas.add(row.name)
            )
        if wrong := list(self._wrong_options(row)):
            options = [answer, *wrong]
            seeded_random(0, question, *options).shuffle(options)
            return question, tuple(options)
        if self._looks_further and self._kind(row) in ("", "choice"):
            inline = lettered_options(question)
            if inline and inline[0] and resolve_answer(answer, inline[1]):
                return inline
        return question, options_in_columns(row, self._columns, keeps_spaces=self._keeps_spaces)

    def option_named(self, row: Row, given: str, choices: Sequence[str]) -> str:
        """Return the option that the cell names, or else the cell itself for QA to report."""
        labelled = self._labelled(row)
        if self._prefers_labels and self._label(row) in labelled:
            self._counts["letter"] += 1
            return labelled[self._label(row)]
        letters = list(labelled) or ascii_lowercase
        answer = resolve_answer(given, choices, letters=letters, first_index=self.first_index)
        if answer is None:
            return given
        self._counts[answer.matched_by] += 1
        return answer.option

    def notes(self) -> Iterator[str]:
        if self._counts["letter"]:
            yield f"{counted(self._counts['letter'], 'answer')} named an option by its letter"
        if self._counts["index"]:
            answers = counted(self._counts["index"], "answer")
            yield f"{answers} named an option by its index, counted from {self.first_index}"
        if self._rows_split_at_commas:
            rows = counted(len(self._rows_split_at_commas), "row")
            yield f"the options of {rows} were split at commas or similar marks"
        if self.wrong_columns:
            yield f"the options are the answer and {', '.join(self.wrong_columns)}, shuffled"

    def _first_index(
        self, table: Table, choices: Sequence[Sequence[str]], options: TableOptions
    ) -> int | None:
        if options.first_index is not None:
            self._prefers_labels &= options.first_index != "none"
            return None if options.first_index == "none" else options.first_index

        def named(row: Row) -> list[str]:
            if self.wrong_columns or (self._prefers_labels and self._labelled(row)):
                return []
            return entries_of(self._answer(row)) if self._is_set(row) else [self._answer(row)]

        cells = zip(table.convert(named), choices, strict=True)
        is_named_index = any(s.name.endswith(("_index", "_idx")) for s in self._sources["answer"])
        try:
            return first_index_of(((a, each) for row, each in cells for a in row), is_named_index)
        except ValueError as error:
            raise InputError(
                f"{table.path}: {error}. Add --option first_index=0 or first_index=1 if they "
                "are indexes, or first_index=none if they are the options' texts."
            ) from None

    def _wrong_options(self, row: Row) -> Iterator[str]:
        for column in (column for column in self.wrong_columns if row[column]):
            is_list = looks_like_a_list(row[column]) or column.endswith("s")
            yield from (row.texts(column) or ()) if is_list else [row[column]]

    def _labelled(self, row: Row) -> dict[str, str]:
        return labelled_options(row, self._columns[0]) if len(self._columns) == 1 else {}

    def _question(self, row: Row) -> str:
        for source in self._sources["question"]:
            if source.is_pattern or not self._keeps_spaces:
                return source.text(row)
            return row.as_written(source.columns[0])
        return ""

    def _answer(self, row: Row) -> str:
        return "".join(source.text(row) for source in self._sources["answer"])

    def _label(self, row: Row) -> str:
        return self._answer(row).strip("().").lower()

    def _kind(self, row: Row) -> str:
        return "".join(source.text(row) for source in self._sources["kind"]).casefold()

    def _is_set(self, row: Row) -> bool:
        return self._kind(row) == "set" or (self._are_all_sets and not self._kind(row))
