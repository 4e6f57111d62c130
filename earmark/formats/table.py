"""Any table of questions as a benchmark. docs/researcher/tables.md states the rules."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from earmark.benchmark.benchmark import AudioSupply, Benchmark
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, listing
from earmark.core.plugins import plugin_names
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.files import write_json
from earmark.formats.columns import Source, is_sentence
from earmark.formats.format import Export, Format, load_format
from earmark.formats.questions.columns import (
    CAPTION_COLUMNS,
    RARER_QUESTION_COLUMNS,
    TRANSCRIPT_COLUMNS,
    USUAL_COLUMNS,
    TableOptions,
    has_a_meaning,
)
from earmark.formats.questions.cuts import CutClips
from earmark.formats.questions.data_sets import (
    DataFiles,
    data_files,
    is_alone,
    names_in,
    subsets_of,
)
from earmark.formats.questions.files import TableFiles
from earmark.formats.questions.options import JSON_SUFFIXES
from earmark.formats.questions.parser import TableParser
from earmark.tables import arrow_files
from earmark.tables.rows import MissingColumnError, Table, column_key

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", *JSON_SUFFIXES, *arrow_files.SUFFIXES}


class ChoiceTable(Format):
    OPTIONS = TableOptions
    options: TableOptions

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Accept any table that no other layout recognises."""
        is_table = path.suffix.lower() in _TABLE_SUFFIXES
        if not (subsets_of(path, names_in(path)) if path.is_dir() else is_table):
            return False
        others = (kind for kind in map(load_format, plugin_names("formats")) if kind is not cls)
        return not any(kind.recognises(path) for kind in others)

    def read(self, path: Path) -> Benchmark:
        if not path.is_dir():
            return self.read_files(path, {}, is_alone(path.absolute()))
        files = data_files(path, names_in(path), self.options.subset, path)
        return self.read_files(path, files, len(files) == 1)

    def read_files(
        self,
        path: Path,
        data: DataFiles,
        alone: bool,
        supply_of: Callable[[list[Clip]], AudioSupply] | None = None,
    ) -> Benchmark:
        """Read one table, or the `data` of a folder. `supply_of` fetches remote audio."""
        root = path if data else path.parent
        if self.options.audio_root and not (root := self.options.audio_root.expanduser()).is_dir():
            raise InputError(f"--option audio_root: {root} is not a folder.")
        files = TableFiles(path, data, root, alone)
        with collecting_remarks() as remarks:
            table = self._table(files)
        parser = TableParser(table, self.options, root)
        items = parser.items()
        if supply_of and not self.options.audio_root:
            clips = [clip for item in items for clip in item.audio if not clip.sha256]
            whole = {*clips, *(cut.recording for cut in parser.cuts)}
            files.beside = supply_of(list(whole - {cut.clip for cut in parser.cuts}))
        name = path.resolve().name if data else path.stem
        header = Header(name=name, notes=(*remarks, *parser.notes()))
        has_supply = files.has_embedded_audio or files.beside
        benchmark = Benchmark(root, header, items, files if has_supply else None)
        return (
            replace(benchmark, supply=CutClips(benchmark, parser.cuts))
            if parser.cuts
            else benchmark
        )

    def write(self, export: Export) -> Iterable[str]:
        if unfit := [item.id for item in export.benchmark if item.kind == "edit"]:
            raise InputError(listing("A table holds no editing requests, such as these", unfit, 5))
        write_json(export.path("questions.json"), table_rows(export))
        return self.left_out(export)

    def left_out(self, export: Export) -> list[str]:
        if any(i.rubrics or i.cue or i.timeline or i.references for i in export.benchmark):
            return [
                "a table holds no rubrics, cues, timelines or references, so they were left out"
            ]
        return []

    def _table(self, files: TableFiles) -> Table:
        """The header is the first line with the question's column, or else with a transcript's."""
        options = self.options
        answers = Source(options.answer).columns if options.answer else USUAL_COLUMNS["answer"]
        if options.question:
            headings = tuple(Source(options.question).columns[:1])
            if is_sentence(options.question):  # It may be the question of every row.
                headings += (
                    *answers,
                    *USUAL_COLUMNS["audio"],
                    *CAPTION_COLUMNS,
                    *TRANSCRIPT_COLUMNS,
                )
        elif options.answers == "transcript":
            headings = (*answers, *TRANSCRIPT_COLUMNS)
        else:
            headings = (*USUAL_COLUMNS["question"], *RARER_QUESTION_COLUMNS, *TRANSCRIPT_COLUMNS)
        try:
            return files.read([headings])
        except MissingColumnError as error:
            raise InputError(
                f"{error} Or name it with --option question=COLUMN, or give all rows one question, "
                "as in --option 'question=Which animal?'. The file was read as a table of "
                "questions, because it is neither a benchmark nor in a layout that Earmark knows."
            ) from error


def table_rows(export: Export) -> list[dict[str, Any]]:
    """Copy the audio, and return a row for each item."""
    rows = []
    for item in export.benchmark:
        for clip in item.audio:
            export.copy_audio(clip, clip.path)
        paths = [clip.path for clip in item.audio]
        tags = {
            f"tag_{name}" if has_a_meaning(column_key(name)) else name: value
            for name, value in item.tags.items()
        }
        own = item.model_dump(include=USUAL_COLUMNS.keys() - {"audio"}, exclude_none=True)
        kind = {} if item.kind == "choice" else {"kind": item.kind}
        audio = paths if len(paths) > 1 else next(iter(paths), None)
        rows.append(tags | own | kind | {"audio_id": audio})
    return rows
