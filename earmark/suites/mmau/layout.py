"""MMAU's metadata, such as `mmau-test-mini.json`. It is a table with one clip in each row."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.core.errors import InputError, listing
from earmark.core.storage.files import write_json
from earmark.formats.format import Export
from earmark.formats.table import ChoiceTable, table_rows

_FIELDS = (b'"audio_id"', b'"question"', b'"choices"', b'"sub-category"', b'"difficulty"')
_BYTES_TO_RECOGNISE = 20_000


class MmauLayout(ChoiceTable):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return bool(_metadata_files(path))

    def read(self, path: Path) -> Benchmark:
        file, *others = _metadata_files(path) or [path]
        if others:
            names = ", ".join(each.name for each in (file, *others))
            raise InputError(f"{path} has several of MMAU's files ({names}). Give one of them.")
        benchmark = super().read(file)
        return replace(benchmark, header=benchmark.header.replace(protocol="mmau"))

    def write(self, export: Export) -> Iterable[str]:
        if unfit := [i.id for i in export.benchmark if len(i.audio) > 1 or i.kind != "choice"]:
            headline = (
                "MMAU's layout holds only questions with options and one clip. These items do not "
                "fit"
            )
            raise InputError(listing(headline, unfit, most=5))
        rows = table_rows(export)
        for row in rows:
            row["sub-category"] = row.pop("sub_category", row.get("sub-category", ""))
            row.setdefault("difficulty", "")
            del row["group"]
        write_json(export.path("mmau.json"), rows)
        return self.left_out(export)


def _metadata_files(path: Path) -> list[Path]:
    files = sorted([*path.glob("*.json"), *path.glob("*.jsonl")]) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and _has_mmau_fields(file)]


def _has_mmau_fields(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.read(_BYTES_TO_RECOGNISE).replace(b"\0", b"")  # UTF-16 too
    is_json = start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith((b"{", b"["))
    return is_json and all(name in start for name in _FIELDS)
