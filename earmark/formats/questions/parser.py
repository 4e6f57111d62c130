"""From the rows of a table of questions to items."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

from earmark.benchmark.item import Clip, Item
from earmark.core.errors import InputError, counted
from earmark.core.storage.files import writable
from earmark.formats.questions.answers import AnswerCells, with_references_joined
from earmark.formats.questions.columns import (
    TableOptions,
    audio_entries,
    find_sources,
    holds_audio_paths,
)
from earmark.formats.questions.cuts import HOW_TO_IGNORE, Cut, cut_columns
from earmark.formats.questions.files import EMBEDDED
from earmark.formats.questions.options import OptionCells
from earmark.tables.cell_lists import looks_like_a_list
from earmark.tables.file_names import name_on_disk
from earmark.tables.rows import Row, Table, column_key

_LONGEST_TAG = 80
#: These are meant for a prompt, so they are kept however long they are.
_PROMPT_COLUMNS = ("context", "hint", "passage")
_TRANSCRIBE = "Transcribe the speech in this recording."


class TableParser:
    """Faulty content is read as it is, so that the QA checks can report it."""

    def __init__(self, table: Table, options: TableOptions, audio_root: Path) -> None:
        self._table = table
        self._audio_root = audio_root.absolute()
        self._sources = sources = find_sources(table, options)
        self._used = {c for each in sources.values() for s in each for c in s.columns}
        self._options = OptionCells(table, sources, options, self._unused)
        self._answers = AnswerCells(sources, options.answers)
        self._span = cut_columns(table, options, self._unused) if sources["audio"] else None
        self._used |= {*self._options.wrong_columns, *filter(None, (self._span or ())[:2])}
        self._long_tags = {*_PROMPT_COLUMNS, *map(column_key, (options.tags or "").split(","))}
        #: How many rows were of each kind.
        self._counts: Counter[str] = Counter()
        self._outside: list[str] = []
        #: The parts of recordings that the rows ask about.
        self.cuts: list[Cut] = []
        if table.rows and not (self._options.are_found or sources["kind"] or options.answers):
            self._refuse_overlooked_options()
        self._refuse_overlooked_translation(options)

    def items(self) -> tuple[Item, ...]:
        items = self._table.convert(self._item)
        try:
            joined = with_references_joined(items, has_ids=bool(self._sources["id"]))
        except ValueError as error:
            raise InputError(f"{self._table.path}: {error}.") from None
        self._counts["joined"] = len(items) - len(joined)
        return tuple(joined)

    @property
    def _unused(self) -> list[str]:
        return [column for column in self._table.columns if column not in self._used]

    def _item(self, row: Row) -> Item:
        id_, (question, choices) = self._cell(row, "id") or row.name, self._options.asked(row)
        kind = self._answers.kind(row, choices)
        fields = self._answers.fields(row, kind, choices, self._options.first_index)
        if kind == "choice" and fields["answer"]:
            fields["answer"] = self._options.option_named(row, fields["answer"], choices)
        recordings = tuple(self._clips(row))
        self._counts[kind] += 1
        # Only a number has a unit, so elsewhere that column is a tag.
        used = self._used if kind == "number" else self._used - {"unit"}
        return Item(
            id=id_,
            task=self._cell(row, "task") or "questions",
            question=question or (_TRANSCRIBE if kind == "transcript" else ""),
            choices=choices,
            audio=self._cut(row, recordings, kind),
            tags={c: row[c] for c in row.raw if c not in used and self._is_a_tag(row, c)},
            split=self._cell(row, "split") or "test",
            group=self._cell(row, "group") or (recordings[0].path if recordings else id_),
            thinking=self._cell(row, "thinking") or None,
            **fields,
        )

    def _is_a_tag(self, row: Row, column: str) -> bool:
        return bool(row[column]) and (len(row[column]) <= _LONGEST_TAG or column in self._long_tags)

    def _cut(self, row: Row, recordings: tuple[Clip, ...], kind: str) -> tuple[Clip, ...]:
        if not (self._span and recordings):
            return recordings
        try:
            start_s, end_s = self._span.times_s(row)
        except ValueError as error:
            raise ValueError(f"{error}. {HOW_TO_IGNORE}") from None
        if not start_s and end_s is None:
            return recordings
        if end_s is not None and end_s <= (start_s or 0):
            raise ValueError(f"the end ({end_s:g} s) must be after the start ({start_s or 0:g} s)")
        if len(recordings) > 1:
            raise ValueError(f"one start and end cannot cut several clips. {HOW_TO_IGNORE}")
        if kind == "span" and not self._cell(row, "answer"):
            raise ValueError(
                "its times would cut the clip, and it has no answer; if they are the answer, add "
                f"--option 'answer={{{self._span.start}}}-{{{self._span.end}}}'"
            )
        place = f"{self._table.path}, row {row.number}"
        self.cuts.append(cut := Cut(recordings[0], start_s or 0, end_s, place))
        return (cut.clip,)

    def _refuse_overlooked_translation(self, options: TableOptions) -> None:
        """Without a question, the model is asked to transcribe."""
        if self._sources["question"] or options.answers:
            return
        answers = [column for source in self._sources["answer"] for column in source.columns]
        for column in answers if options.answer else self._table.columns:
            if "translation" in column:
                raise InputError(
                    f"{self._table.path} has the column '{column}', but no question. To score it, "
                    f"add --option answer={column} --option 'question=Translate the speech.' To "
                    "score transcripts, add --option answers=transcript."
                )

    def _refuse_overlooked_options(self) -> None:
        """Without options the questions are open, unless the table suggests that it has some."""
        rows = self._table.rows
        answers = [self._cell(row, "answer") for row in rows]
        unused = self._unused

        def offers_answer(row: Row, answer: str) -> bool:
            cells = (row[name] for name in unused)
            return any(
                answer in cell and (cell == answer or looks_like_a_list(cell) or "|" in cell)
                for cell in cells
            )

        are_labels = all(len(answer.strip("().")) <= 1 for answer in answers)
        if (
            self._sources["question"]
            and not self._sources["tolerance"]
            and (
                not any(answers)
                or (are_labels and (unused or not all(map(str.isdecimal, answers))))
                or all(map(offers_answer, rows, answers))
            )
        ):
            raise InputError(
                f"{self._table.path} has no column of options; its header has: "
                f"{', '.join(self._table.columns):.200}. Name it with --option choices=COLUMN, or "
                "several as choices=A,B,C,D. If the questions have no options, add --option "
                "answers=open."
            )

    def _cell(self, row: Row, field: str) -> str:
        return "".join(source.text(row) for source in self._sources[field])

    def _clips(self, row: Row) -> Iterator[Clip]:
        for source in self._sources["audio"]:
            entries = (
                [source.text(row)] if source.is_pattern else audio_entries(row, *source.columns)
            )
            written = "" if source.is_pattern else row.as_written(*source.columns)
            for entry in entries:
                if entry.get("path") if isinstance(entry, dict) else entry:
                    yield self._clip(entry, written)

    def _clip(self, entry: Any, as_written: str) -> Clip:
        if isinstance(entry, dict) and EMBEDDED in entry:
            return Clip(path=entry["path"], sha256=entry[EMBEDDED])
        spelled = writable(str(entry["path"] if isinstance(entry, dict) else entry))
        path = PureWindowsPath(spelled.replace("\0", ""))
        if Path(path.as_posix()).is_relative_to(self._audio_root):
            path = PureWindowsPath(Path(path.as_posix()).relative_to(self._audio_root))
        if path.anchor or ".." in path.parts:
            self._outside.append(spelled)
            path = PureWindowsPath("audio", *(p for p in path.parts[1:] if p != ".."))
        name = name_on_disk(self._audio_root, path.as_posix(), as_written)
        return Clip(path=name, published_path=spelled)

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
        if counts["joined"]:
            rows = counted(counts["joined"], "row")
            yield f"{rows} repeated a question about the same audio, and added to its answers"
        if self.cuts and self._span:
            names = " and ".join(f"'{name}'" for name in self._span if name)
            yield f"{counted(len(self.cuts), 'clip')} were cut from their files by {names}"
        for column in (name for name in _PROMPT_COLUMNS if name in self._unused):
            yield f"a model sees '{column}' only if the template of --prompt has {{{column}}}"
        yield from self._options.notes()
        if self._outside:
            yield (
                f"{counted(len(self._outside), 'path')} led outside the table's folder and cannot "
                f"be followed, such as {self._outside[0]}; name a folder above the audio with "
                "--option audio_root=FOLDER, or move the table there"
            )
