"""Any table of multiple-choice questions: MMAU's layout, or columns named with `--option`."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.header import Header
from earmark.benchmark.item import Clip, Item
from earmark.core.cell_lists import looks_like_a_list
from earmark.core.errors import InputError, counted, listing, suggestion
from earmark.core.files import writable, write_json
from earmark.core.plugins import plugin_names
from earmark.core.records import Settings
from earmark.core.remarks import collecting_remarks
from earmark.core.tables import Row, Table, column_key, read_table
from earmark.formats.answer_cells import option_columns, resolve_answer
from earmark.formats.format import Export, Format, load_format

#: For each field, the columns that are tried in order unless an option names another.
_USUAL_COLUMNS = {
    "id": ("id", "uid", "question_id", "key"),
    "question": ("question", "prompt", "instruction"),
    "choices": ("choices", "options"),
    "answer": ("answer", "answer_gt", "correct_answer", "label"),
    "audio": ("audio_id", "audio_path", "audio", "path", "file_name", "file"),
    "task": ("task",),
    "group": ("group",),
    "split": ("split",),
    "thinking": ("thinking",),
}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", *_JSON_SUFFIXES}
_LONGEST_TAG = 80
_DOUBTFUL_SEPARATORS = (", ", ",", "，", "、", "；", " / ")


class _Columns(Settings):
    id: str | None = None
    question: str | None = None
    #: One column that holds a list, or several separated by commas.
    choices: str | None = None
    answer: str | None = None
    audio: str | None = None
    task: str | None = None
    group: str | None = None
    split: str | None = None
    thinking: str | None = None
    #: If the answers are indexes, the index of the first option.
    first_index: int | None = None


class ChoiceTable(Format):
    OPTIONS = _Columns
    options: _Columns

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Accept any table that no other layout recognises."""
        if not (path.is_file() and path.suffix.lower() in _TABLE_SUFFIXES):
            return False
        others = (kind for kind in map(load_format, plugin_names("formats")) if kind is not cls)
        return not any(kind.recognises(path) for kind in others)

    def read(self, path: Path) -> Benchmark:
        questions = (column_key(q),) if (q := self.options.question) else _USUAL_COLUMNS["question"]
        try:
            with collecting_remarks() as remarks:
                table = read_table(path, [questions])
        except InputError as error:
            if "needs a column" not in str(error):
                raise
            raise InputError(
                f"{error} Or name it with --option question=COLUMN. The file was read as a table "
                "of questions, because it is neither a benchmark nor in a layout that Earmark "
                "knows."
            ) from error
        reader = _TableReader(table, self.options)
        items = tuple(table.convert(reader.item))
        header = Header(name=path.stem, notes=(*remarks, *reader.notes()))
        return Benchmark(path.parent, header, items)

    def write(self, export: Export) -> Iterable[str]:
        items = export.benchmark.items
        if unfit := [item.id for item in items if len(item.audio) > 1 or not item.choices]:
            headline = (
                "MMAU's layout holds only questions with options and one clip. These items do not "
                "fit"
            )
            raise InputError(listing(headline, unfit, most=5))
        rows = []
        for item in items:
            for clip in item.audio:
                export.copy_audio(clip, clip.path)
            own = item.model_dump(include=_USUAL_COLUMNS.keys() - {"audio"}, exclude_none=True)
            rows.append(item.tags | own | {"audio_id": item.audio[0].path if item.audio else None})
        write_json(export.path("questions.json"), rows)
        if any(item.rubrics or item.cue or item.timeline or item.references for item in items):
            yield "a table holds no rubrics, cues, timelines or references, so they were left out"


class _TableReader:
    """Faulty content is read as it is, so that the QA checks can report it."""

    def __init__(self, table: Table, options: _Columns) -> None:
        self._table = table
        self._first_index = options.first_index
        self._columns = {name: self._find(name, getattr(options, name)) for name in _USUAL_COLUMNS}
        self._columns["choices"] = self._columns["choices"] or list(
            option_columns(table.columns, bare_letters=True)
        )
        if table.rows and not self._columns["choices"]:
            raise InputError(
                f"{table.path} has no column of options; its header has: "
                f"{', '.join(table.columns):.200}. Name it with --option choices=COLUMN, or "
                "several as choices=A,B,C,D."
            )
        self._answers_by_letter = 0
        self._rows_split_at_commas = 0
        self._outside: list[str] = []

    def _find(self, field: str, given: str | None) -> list[str]:
        columns = self._table.columns
        if given is None:
            return [name for name in _USUAL_COLUMNS[field] if name in columns][:1]
        names = [column_key(name) for name in (given.split(",") if field == "choices" else [given])]
        for name in (name for name in names if name not in columns):
            raise InputError(
                f"{self._table.path} has no column '{name}' for --option {field}. "
                f"{suggestion(name, columns)}"
            )
        return names

    def item(self, row: Row) -> Item:
        def cell(field: str) -> str:
            return "".join(row[column] for column in self._columns[field])

        id_, choices = cell("id") or f"row-{row.number}", self._choices(row)
        used = {column for columns in self._columns.values() for column in columns}
        clips = tuple(map(self._clip, self._paths(row)))
        return Item(
            id=id_,
            task=cell("task") or "questions",
            question=self._text(row, self._columns["question"][0]),
            choices=choices,
            answer=self._answer(cell("answer"), choices),
            audio=clips,
            tags={c: row[c] for c in row.raw if c not in used and 0 < len(row[c]) <= _LONGEST_TAG},
            split=cell("split") or "test",
            group=cell("group") or (clips[0].path if clips else id_),
            thinking=cell("thinking") or None,
        )

    def _text(self, row: Row, column: str) -> str:
        """Spaces around the text are kept in JSON. In a sheet, they are only padding."""
        is_json = self._table.path.suffix.lower() in _JSON_SUFFIXES
        return row.as_written(column) if is_json else row[column]

    def _choices(self, row: Row) -> tuple[str, ...]:
        first, *others = columns = self._columns["choices"]
        if others:
            while columns and not row[columns[-1]]:  # a row with fewer options than the widest
                columns = columns[:-1]
            return tuple(self._text(row, column) for column in columns)
        if row[first].startswith("{") and isinstance(lettered := row.nested(first), dict):
            return tuple(writable(str(text)) for text in lettered.values())
        texts = row.texts(first) or ()
        if not looks_like_a_list(row[first]):
            return self._split_at_commas(row, texts[0]) if len(texts) == 1 else texts
        entries = row.nested(first)
        return tuple(
            writable(entry) if isinstance(entry, str) else text
            for entry, text in zip(entries, texts, strict=True)
        )

    def _split_at_commas(self, row: Row, cell: str) -> tuple[str, ...]:
        """A comma may also stand inside an option, so the answer must confirm the split."""
        answer = "".join(row[column] for column in self._columns["answer"])
        separators = [each for each in _DOUBTFUL_SEPARATORS if each in cell]
        if not separators or answer == cell:
            return (cell,)
        options = tuple(filter(None, map(str.strip, cell.split(separators[0]))))
        if answer.casefold() not in map(str.casefold, options):
            raise ValueError(
                f"it is unclear where the options in '{cell:.60}' end; separate them with |"
            )
        self._rows_split_at_commas += 1
        return options

    def _answer(self, given: str, choices: Sequence[str]) -> str | None:
        """Return the option that the cell names, or else the cell itself for QA to report."""
        if not given:
            return None
        if (answer := resolve_answer(given, choices, first_index=self._first_index)) is None:
            return given
        self._answers_by_letter += answer.matched_by == "letter"
        return answer.option

    def _paths(self, row: Row) -> Sequence[str]:
        for column in self._columns["audio"]:
            if looks_like_a_list(row[column]):
                return row.texts(column) or ()
            if isinstance(stored := row.raw.get(column), dict):  # as `datasets` writes audio
                return [str(stored["path"])] if stored.get("path") else []
            return [row[column]] if row[column] else []
        return []

    def _clip(self, spelled: str) -> Clip:
        folder, path = (
            self._table.path.parent.absolute(),
            PureWindowsPath(spelled.replace("\0", "")),
        )
        if Path(path.as_posix()).is_relative_to(folder):
            path = PureWindowsPath(Path(path.as_posix()).relative_to(folder))
        if path.anchor or ".." in path.parts:
            self._outside.append(spelled)
            path = PureWindowsPath("audio", *(p for p in path.parts[1:] if p != ".."))
        return Clip(path=path.as_posix(), published_path=spelled)

    def notes(self) -> tuple[str, ...]:
        notes = []
        if not self._columns["id"]:
            notes.append("the table has no id column, so items are named after their rows")
        if self._answers_by_letter:
            notes.append(
                f"{counted(self._answers_by_letter, 'answer')} named an option by its letter"
            )
        if self._rows_split_at_commas:
            rows = counted(self._rows_split_at_commas, "row")
            notes.append(f"the options of {rows} were split at commas or similar marks")
        if self._outside:
            notes.append(
                f"{counted(len(self._outside), 'path')} led outside the table's folder and cannot "
                f"be followed, such as {self._outside[0]}; move the table above its audio"
            )
        return tuple(notes)
