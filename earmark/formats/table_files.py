"""The rows of a table of questions, from one file or from the folder of a Hugging Face data set."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from earmark.benchmark.benchmark import AudioSupply, file_within
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.folder import audio_file_name
from earmark.benchmark.stored.item_files import ITEMS
from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import replacing
from earmark.tables import arrow_files
from earmark.tables.rows import Requirement, Table, read_table, table_of_records

#: In a cell of embedded audio, this field takes the place of the bytes.
EMBEDDED = "embedded_sha256"

_SHARD = re.compile(r"(?P<split>.+?)-\d{5}-of-\d{5}.*")
_SPLITS = {"train", "validation", "valid", "val", "dev", "test", "eval"}


def data_files(folder: Path) -> list[Path]:
    """What `save_to_disk` or `push_to_hub` wrote, or the metadata files of an audio folder."""

    def within_two_levels(*patterns: str) -> list[Path]:
        found = (file for p in patterns for depth in ("", "*/") for file in folder.glob(depth + p))
        return sorted(file for file in found if file.is_file())

    if (folder / ITEMS).exists() or any(folder.glob(".earmark-*")):
        return []  # A damaged release must not pass for a table.
    return (
        within_two_levels("data-*-of-*.arrow")
        or within_two_levels("metadata.csv", "metadata.jsonl", "metadata.parquet")
        or within_two_levels("*.parquet")
        or sorted(folder.glob("data/*/*.parquet"))
    )


class TableFiles(AudioSupply):
    """Reads the rows, and keeps any embedded audio as files in the cache."""

    DIGESTS_ON_READING = True

    def __init__(self, path: Path, audio_root: Path) -> None:
        self._path = path
        self._audio_root = audio_root
        self._files = data_files(path) if path.is_dir() else [path]
        self._cache = Cache()
        self.has_embedded_audio = False

    def read(self, required: Sequence[Requirement]) -> Table:
        if self._path.is_file() and not arrow_files.is_arrow(self._path):
            return read_table(self._path, required)
        self._refuse_several_subsets()
        records = (record for file in self._files for record in self._records(file, required))
        return table_of_records(self._path, enumerate(records, 1), required)

    def place(self, clip: Clip) -> Path:
        if clip.sha256 is None:
            return file_within(self._audio_root, clip.path)
        return self._cache.path("unpacked", clip.sha256, PurePosixPath(clip.path).suffix)

    def fetch(self, clips: Sequence[Clip]) -> None:
        """Unpack again, in case the cache was emptied since the table was read."""
        if any(clip.sha256 for clip in clips):
            self.read(())

    def _refuse_several_subsets(self) -> None:
        folders = {f.parent.name for f in self._files if f.match("*-of-*.parquet")}
        if len(folders) > 1 and (subsets := sorted(folders - _SPLITS)):
            raise InputError(
                f"{self._path} has several subsets ({', '.join(subsets)}). Give the folder of one "
                "of them."
            )

    def _records(self, file: Path, required: Sequence[Requirement]) -> Iterator[dict[str, Any]]:
        if arrow_files.is_arrow(file):
            records = arrow_files.arrow_records(file)
        else:
            records = (dict(row.raw) for row in read_table(file, required).rows)
        split = self._split_of(file)
        for record in records:
            if file.stem == "metadata" and self._path.is_dir():
                record = _relative_to(file.parent.relative_to(self._path), record)
            record = {column: self._unpacked(cell) for column, cell in record.items()}
            yield record | {"split": record.get("split") or split} if split else record

    def _split_of(self, file: Path) -> str | None:
        if file == self._path:
            return None
        if (shard := _SHARD.fullmatch(file.name)) and shard["split"] != "data":
            return shard["split"]
        if file.stem in _SPLITS:
            return file.stem
        return None if file.parent == self._path or file.parent.name == "data" else file.parent.name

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
