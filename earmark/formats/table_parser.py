"""From the rows of a table of questions to items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.benchmark.item import Clip, Item
from earmark.core.errors import InputError, counted
from earmark.core.storage.files import writable
from earmark.formats.answer_cells import first_index_of, resolve_answer
from earmark.formats.option_cells import options_in_cell, options_in_columns
from earmark.formats.table_columns import (
    KINDS,
    TableOptions,
    audio_entries,
    find_sources,
    holds_audio_paths,
)
from earmark.formats.table_files import EMBEDDED
from earmark.tables import arrow_files
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.rows import Row, Table

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}

_LONGEST_TAG = 80
_TRANSCRIBE = "Transcribe the speech in this recording."


class TableParser:
    """Faulty content is read as it is, so that the QA checks can report it."""

    def __init__(self, table: Table, options: TableOptions, audio_root: Path) -> None:
        self._table = table
        self._audio_root = audio_root.absolute()
        self._sources = find_sources(table, options)
        #: Spaces around a text are kept in JSON. In a sheet, they are only padding.
        self._keeps_spaces = table.path.suffix.lower() in {*JSON_SUFFIXES, *arrow_files.SUFFIXES}
        self._used = {c for each in self._sources.values() for s in each for c in s.columns}
        self._kind_without_options = options.answers or (
            "open" if self._sources["question"] else "transcript"
        )
        #: How many answers were matched in each way, and how many rows were of each kind.
        self._counts: Counter[str] = Counter()
        self._outside: list[str] = []
        self._rows_split_at_commas: set[int] = set()
        if table.rows and not (
            self._sources["choices"] or self._sources["kind"] or options.answers
        ):
            self._refuse_overlooked_options()
        self._first_index = self._index_of_first_option(options)

    def item(self, row: Row) -> Item:
        id_, choices = self._cell(row, "id") or f"row-{row.number}", self._choices(row)
        kind = self._kind(row, choices)
        clips = tuple(map(self._clip, self._audio(row)))
        answer, *others = self._answers(row, kind, choices) or [None]
        self._counts[kind] += 1
        return Item(
            id=id_,
            task=self._cell(row, "task") or "questions",
            question=self._question(row) or (_TRANSCRIBE if kind == "transcript" else ""),
            choices=choices,
            answer=answer,
            answer_kind="open" if kind == "open" else None,
            other_answers=tuple(filter(None, others)) or None,
            audio=clips,
            tags={c: row[c] for c in row.raw if c not in self._used and _is_a_tag(row[c])},
            split=self._cell(row, "split") or "test",
            group=self._cell(row, "group") or (clips[0].path if clips else id_),
            thinking=self._cell(row, "thinking") or None,
        )

    def _refuse_overlooked_options(self) -> None:
        """Without options the questions are open, unless the table suggests that it has some."""
        rows = self._table.rows
        answers = [self._cell(row, "answer") for row in rows]
        unused = [column for column in self._table.columns if column not in self._used]

        def offers_answer(row: Row, answer: str) -> bool:
            cells = (row[name] for name in unused)
            return any(
                answer in cell and (cell == answer or looks_like_a_list(cell) or "|" in cell)
                for cell in cells
            )

        are_labels = all(len(answer.strip("().")) <= 1 for answer in answers)
        if self._sources["question"] and (
            not any(answers)
            or (are_labels and (unused or not all(map(str.isdecimal, answers))))
            or all(map(offers_answer, rows, answers))
        ):
            raise InputError(
                f"{self._table.path} has no column of options; its header has: "
                f"{', '.join(self._table.columns):.200}. Name it with --option choices=COLUMN, or "
                "several as choices=A,B,C,D. If the questions have no options, add --option "
                "answers=open."
            )

    def _index_of_first_option(self, options: TableOptions) -> int | None:
        if options.first_index is not None:
            return None if options.first_index == "none" else options.first_index
        questions = self._table.convert(lambda row: (self._cell(row, "answer"), self._choices(row)))
        is_named_index = any(s.name.endswith(("_index", "_idx")) for s in self._sources["answer"])
        try:
            return first_index_of(questions, is_named_index)
        except ValueError as error:
            raise InputError(
                f"{self._table.path}: {error}. Add --option first_index=0 or first_index=1 if they "
                "are indexes, or first_index=none if they are the options' texts."
            ) from None

    def _cell(self, row: Row, field: str) -> str:
        return "".join(source.text(row) for source in self._sources[field])

    def _question(self, row: Row) -> str:
        for source in self._sources["question"]:
            return source.text(row) if source.is_pattern else self._text(row, source.columns[0])
        return ""

    def _kind(self, row: Row, choices: Sequence[str]) -> str:
        stated = self._cell(row, "kind").casefold()
        if stated not in ("", *KINDS):
            raise ValueError(f"the kind '{stated}' is unknown; write one of {', '.join(KINDS)}")
        if stated and (stated == "choice") != bool(choices):
            has = "has options" if choices else "has no options"
            raise ValueError(f"its kind is {stated}, but it {has}; correct one of the two")
        return stated or ("choice" if choices else self._kind_without_options)

    def _text(self, row: Row, column: str) -> str:
        return row.as_written(column) if self._keeps_spaces else row[column]

    def _choices(self, row: Row) -> tuple[str, ...]:
        columns = [column for source in self._sources["choices"] for column in source.columns]
        if len(columns) != 1:
            return options_in_columns(row, columns, keeps_spaces=self._keeps_spaces)
        answer = self._cell(row, "answer")
        return options_in_cell(
            row, columns[0], answer, lambda: self._rows_split_at_commas.add(row.number)
        )

    def _answers(self, row: Row, kind: str, choices: Sequence[str]) -> Sequence[str | None]:
        """The answer, followed by any others that an open question accepts."""
        if not (given := self._cell(row, "answer")):
            return []
        if kind != "open":
            if self._cell(row, "other_answers"):
                raise ValueError("only an open question has other_answers; empty that cell")
            return [self._option_named(given, choices) if choices else given]
        (source,) = self._sources["answer"]
        is_list = looks_like_a_list(given) or source.name in ("answers", "references")
        answers = row.texts(source.columns[0]) if is_list else given.split("|")
        others = (row.texts(each.columns[0]) or () for each in self._sources["other_answers"])
        listed = [*(answers or ()), *(answer for each in others for answer in each)]
        return list(dict.fromkeys(filter(None, map(str.strip, listed))))

    def _option_named(self, given: str, choices: Sequence[str]) -> str:
        """Return the option that the cell names, or else the cell itself for QA to report."""
        if (answer := resolve_answer(given, choices, first_index=self._first_index)) is None:
            return given
        self._counts[answer.matched_by] += 1
        return answer.option

    def _audio(self, row: Row) -> Iterator[Any]:
        for source in self._sources["audio"]:
            entries = (
                [source.text(row)] if source.is_pattern else audio_entries(row, *source.columns)
            )
            yield from (e for e in entries if (e.get("path") if isinstance(e, dict) else e))

    def _clip(self, entry: Any) -> Clip:
        if isinstance(entry, dict) and EMBEDDED in entry:
            return Clip(path=entry["path"], sha256=entry[EMBEDDED])
        spelled = writable(str(entry["path"] if isinstance(entry, dict) else entry))
        path = PureWindowsPath(spelled.replace("\0", ""))
        if Path(path.as_posix()).is_relative_to(self._audio_root):
            path = PureWindowsPath(Path(path.as_posix()).relative_to(self._audio_root))
        if path.anchor or ".." in path.parts:
            self._outside.append(spelled)
            path = PureWindowsPath("audio", *(p for p in path.parts[1:] if p != ".."))
        return Clip(path=path.as_posix(), published_path=spelled)

    def notes(self) -> Iterator[str]:
        counts = self._counts
        taken = [
            f"{field} from " + " and ".join(f"'{source.name}'" for source in sources)
            for field, sources in self._sources.items()
            if sources
        ]
        yield f"these columns were taken: {', '.join(taken)}"
        if not self._sources["id"]:
            yield "the table has no id column, so items are named after their rows"
        if not self._sources["audio"]:
            yield "no column was taken for the audio; you can name one with --option audio=COLUMN"
        for column in (name for name in self._table.columns if name not in self._used):
            if holds_audio_paths(self._table, column):
                yield f"the files in '{column}' are not played; to play them, use --option audio"
        if counts["open"]:
            yield f"{counted(counts['open'], 'row')} without options became open questions"
        if counts["letter"]:
            yield f"{counted(counts['letter'], 'answer')} named an option by its letter"
        if counts["index"]:
            answers = counted(counts["index"], "answer")
            yield f"{answers} named an option by its index, counted from {self._first_index}"
        if self._rows_split_at_commas:
            rows = counted(len(self._rows_split_at_commas), "row")
            yield f"the options of {rows} were split at commas or similar marks"
        if self._outside:
            yield (
                f"{counted(len(self._outside), 'path')} led outside the table's folder and cannot "
                f"be followed, such as {self._outside[0]}; name a folder above the audio with "
                "--option audio_root=FOLDER, or move the table there"
            )


def _is_a_tag(cell: str) -> bool:
    return 0 < len(cell) <= _LONGEST_TAG
