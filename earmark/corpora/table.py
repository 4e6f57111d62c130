"""`table`: a sheet that lists files, or spans of files, with their labels or transcripts."""

from pathlib import Path

from earmark.core.errors import InputError
from earmark.corpora.corpus import TEXT, Corpus, Recording, name_within
from earmark.tables.file_names import name_on_disk
from earmark.tables.rows import Row, read_table
from earmark.tables.time_columns import with_usual_time_columns

#: The second is NeMo's name.
_PATH_COLUMNS = ("path", "audio_filepath")
_OWN_COLUMNS = {*_PATH_COLUMNS, "label", "text", "group", "start", "end"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl"}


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

    return table.convert(recording_of)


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
