"""`table`: a sheet that lists files, or spans of files, with their labels or transcripts."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from earmark.core.errors import InputError
from earmark.corpora.corpus import TEXT, Corpus, Mark, Recording, name_within
from earmark.corpora.timed.cutting import MarkIndex
from earmark.tables.file_names import name_on_disk
from earmark.tables.rows import Row, read_table
from earmark.tables.time_columns import with_usual_time_columns

#: The second is NeMo's name.
_PATH_COLUMNS = ("path", "audio_filepath")
_OWN_COLUMNS = {*_PATH_COLUMNS, "label", "text", "group", "start", "end"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl"}
#: Later than the end of any file.
_NO_END_S = 1e9


def _read(path: Path, annotation: str) -> list[Recording]:
    column = "text" if annotation == TEXT else "label"
    table = with_usual_time_columns(read_table(_table_at(path), required=[_PATH_COLUMNS, column]))
    tag_columns = [name for name in table.columns if name not in _OWN_COLUMNS]
    root = table.path.parent

    def recording_of(row: Row) -> Recording:
        row.required(column)
        audio_path = _audio_path(root, row)
        start_s, end_s = row.seconds("start"), row.seconds("end")
        if end_s is not None and end_s <= (start_s or 0):
            raise ValueError(f"end ({row['end']}) must be after start ({row['start'] or 0})")
        return Recording(
            audio_path,
            _name_of(audio_path, root),
            label=" ".join(row["label"].split()) or None,
            text=" ".join(row["text"].split()) or None,
            group=row["group"] or None,
            start_s=start_s,
            end_s=end_s,
            tags={name: row[name] for name in tag_columns if row[name]},
            listed_at=f"{table.path.name}, row {row.number}",
        )

    recordings = table.convert(recording_of)
    return recordings if annotation == TEXT else _with_overlaps(recordings)


def _with_overlaps(recordings: list[Recording]) -> list[Recording]:
    """Give each span the marks of the other labels that the table puts in the same stretch."""
    marks: dict[Path, list[Mark]] = defaultdict(list)
    for each in recordings:
        marks[each.path].append(_as_mark(each))
    indexes = {path: MarkIndex(found) for path, found in marks.items() if len(found) > 1}

    def with_marks(recording: Recording) -> Recording:
        index = indexes.get(recording.path)
        heard = index.during(*_as_mark(recording).times_s) if index else ()
        others = tuple(mark for mark in heard if mark.label != recording.label)
        return replace(recording, marks=others) if others else recording

    return list(map(with_marks, recordings))


def _as_mark(recording: Recording) -> Mark:
    return Mark(recording.label or "", recording.start_s or 0, recording.end_s or _NO_END_S)


def _audio_path(root: Path, row: Row) -> Path:
    column = next((name for name in _PATH_COLUMNS if row[name]), "path")
    name = row.required(column).replace("\\", "/")
    return root / name_on_disk(root, name, row.as_written(column))


def _name_of(path: Path, root: Path) -> str:
    """Keep an outside path absolute. Otherwise moving the table would change ids and sampling."""
    if path.is_relative_to(root):
        return name_within(root, path)
    return Path(path.anchor).as_posix() + name_within(Path(path.anchor), path)


def _table_at(path: Path) -> Path:
    if not path.is_dir():
        return path
    tables = [found for found in path.glob("[!.~]*") if found.suffix.lower() in _TABLE_SUFFIXES]
    if len(tables) != 1:
        raise InputError(f"{path} holds {len(tables)} tables. Give the path of the table itself.")
    return tables[0]


TABLE = Corpus(
    _read,
    layout="a CSV, xlsx or JSON table with the columns path and label (or text), "
    "and optionally group, start and end",
)
