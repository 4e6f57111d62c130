"""Any table of questions as a benchmark. docs/researcher/tables.md states the rules."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, listing
from earmark.core.plugins import plugin_names
from earmark.core.remarks import collecting_remarks
from earmark.core.storage.files import write_json
from earmark.formats.columns import Source
from earmark.formats.format import Export, Format, load_format
from earmark.formats.table_columns import TRANSCRIPT_COLUMNS, USUAL_COLUMNS, TableOptions
from earmark.formats.table_files import TableFiles, data_files
from earmark.formats.table_parser import JSON_SUFFIXES, TableParser
from earmark.tables import arrow_files
from earmark.tables.rows import MissingColumnError, Table, column_key

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", *JSON_SUFFIXES, *arrow_files.SUFFIXES}


class ChoiceTable(Format):
    OPTIONS = TableOptions
    options: TableOptions

    @classmethod
    def recognises(cls, path: Path) -> bool:
        """Accept any table that no other layout recognises."""
        if not (data_files(path) if path.is_dir() else path.suffix.lower() in _TABLE_SUFFIXES):
            return False
        others = (kind for kind in map(load_format, plugin_names("formats")) if kind is not cls)
        return not any(kind.recognises(path) for kind in others)

    def read(self, path: Path) -> Benchmark:
        root = path if path.is_dir() else path.parent
        if self.options.audio_root and not (root := self.options.audio_root.expanduser()).is_dir():
            raise InputError(f"--option audio_root: {root} is not a folder.")
        files = TableFiles(path, root)
        with collecting_remarks() as remarks:
            table = self._table(files)
        parser = TableParser(table, self.options, root)
        items = tuple(table.convert(parser.item))
        name = path.resolve().name if path.is_dir() else path.stem
        header = Header(name=name, notes=(*remarks, *parser.notes()))
        return Benchmark(root, header, items, files if files.has_embedded_audio else None)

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
        if options.question:
            headings = tuple(Source(options.question).columns[:1])
        elif options.answers == "transcript":
            named = Source(options.answer).columns if options.answer else USUAL_COLUMNS["answer"]
            headings = (*named, *TRANSCRIPT_COLUMNS)
        else:
            headings = (*USUAL_COLUMNS["question"], *TRANSCRIPT_COLUMNS)
        try:
            return files.read([headings])
        except MissingColumnError as error:
            raise InputError(
                f"{error} Or name it with --option question=COLUMN. The file was read as a table "
                "of questions, because it is neither a benchmark nor in a layout that Earmark "
                "knows."
            ) from error


def table_rows(export: Export) -> list[dict[str, Any]]:
    """Copy the audio, and return a row for each item."""
    reserved = {name for names in USUAL_COLUMNS.values() for name in names}
    rows = []
    for item in export.benchmark:
        for clip in item.audio:
            export.copy_audio(clip, clip.path)
        paths = [clip.path for clip in item.audio]
        tags = {
            f"tag_{name}" if column_key(name) in reserved else name: value
            for name, value in item.tags.items()
        }
        own = item.model_dump(include=USUAL_COLUMNS.keys() - {"audio"}, exclude_none=True)
        kind = {} if item.kind == "choice" else {"kind": item.kind}
        audio = paths if len(paths) > 1 else next(iter(paths), None)
        rows.append(tags | own | kind | {"audio_id": audio})
    return rows
