"""The rows of a table of questions, from one file or from the folder of a Hugging Face data set."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from earmark.benchmark.benchmark import AudioSupply, file_within
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.folder import audio_file_name
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import replacing
from earmark.formats.questions.data_sets import DataFiles, row_prefix
from earmark.tables import arrow_files
from earmark.tables.rows import Requirement, Row, Table, read_table, table_of_records

#: In a cell of embedded audio, this field takes the place of the bytes.
EMBEDDED = "embedded_sha256"


class TableFiles(AudioSupply):
    """Reads the rows, and keeps any embedded audio as files in the cache."""

    DIGESTS_ON_READING = True

    def __init__(self, path: Path, files: DataFiles, audio_root: Path, is_alone: bool) -> None:
        """`files` is empty if `path` is itself the table. For `is_alone`, see `row_prefix`."""
        self._path = path
        self._audio_root = audio_root
        self._files = {path / name: split for name, split in files.items()} or {path: None}
        self._prefixes = {file: row_prefix(file.absolute(), is_alone) for file in self._files}
        if len(set(self._prefixes.values())) < len(self._files):
            self._prefixes = {path / name: f"{name.rpartition('.')[0]}-" for name in files}
        self._cache = Cache()
        self.has_embedded_audio = False
        #: Where the audio that is not embedded comes from, if it is not on this machine.
        self.beside: AudioSupply | None = None

    def read(self, required: Sequence[Requirement]) -> Table:
        rows = tuple(row for file in self._files for row in self._rows(file, required))
        columns = dict.fromkeys(column for row in rows for column in row.raw)
        return Table(self._path, tuple(columns), rows)

    def place(self, clip: Clip) -> Path:
        if clip.sha256:
            return self._cache.path("unpacked", clip.sha256, PurePosixPath(clip.path).suffix)
        return self.beside.place(clip) if self.beside else file_within(self._audio_root, clip.path)

    def fetch(self, clips: Sequence[Clip]) -> None:
        """Unpack again, in case the cache was emptied since the table was read."""
        if any(clip.sha256 for clip in clips):
            self.read(())
        if self.beside:
            self.beside.fetch([clip for clip in clips if not clip.sha256])

    def _rows(self, file: Path, required: Sequence[Requirement]) -> Iterator[Row]:
        if arrow_files.is_arrow(file):
            records = arrow_files.arrow_records(file)
            unpacked = ({name: self._unpacked(c) for name, c in each.items()} for each in records)
            table = table_of_records(file, enumerate(unpacked, 1), required)
        else:
            table = read_table(file, required)
        split, prefix = self._files[file], self._prefixes[file]
        for row in table.rows:
            cells = dict.fromkeys(table.columns) | dict(row.raw)
            if file.stem == "metadata" and file != self._path:
                cells = _relative_to(file.parent.relative_to(self._path), cells)
            if split and not row["split"]:
                cells["split"] = split
            yield replace(row, raw=cells, name_prefix=prefix)

    def _unpacked(self, cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(self._unpacked, cell))
        stored = cell if isinstance(cell, dict) else {"bytes": cell}
        if not isinstance(content := stored.get("bytes"), bytes):
            return cell
        self.has_embedded_audio = True
        sha256 = hashlib.sha256(content).hexdigest()
        suffix = PurePosixPath(stored.get("path") or "").suffix.lower()
        name = audio_file_name(sha256, suffix if re.fullmatch(r"\.\w{1,5}", suffix) else ".wav")
        if not (place := self.place(Clip(path=name, sha256=sha256))).is_file():
            with replacing(place) as scratch:
                scratch.write_bytes(content)
        return {"path": name, EMBEDDED: sha256}


def _relative_to(folder: Path, record: dict[str, Any]) -> dict[str, Any]:
    """An audio folder's `file_name` starts from the folder of its split."""

    def moved(cell: Any) -> Any:
        if isinstance(cell, list):
            return list(map(moved, cell))
        return (folder / cell).as_posix() if isinstance(cell, str) and cell else cell

    return {
        column: moved(cell) if column.endswith(("file_name", "file_names")) else cell
        for column, cell in record.items()
    }
