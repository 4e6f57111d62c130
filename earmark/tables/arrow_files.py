"""Read Parquet and Arrow files, in which pandas and Hugging Face's `datasets` store tables."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.storage.file_changes import note_input

SUFFIXES = (".parquet", ".arrow")

# A row may hold a long recording, so only a few are in memory at a time.
_ROWS_AT_A_TIME = 16


def is_arrow(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def arrow_records(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each row. A class label of `datasets` is given by its name, not by its number."""
    import pyarrow as pa

    note_input(path)
    try:
        for batch in _batches(path):
            labels = _class_labels(batch.schema)
            for record in batch.to_pylist():
                for column, names in labels.items():
                    record[column] = names.get(record[column])  # -1 stands for no label
                record.pop("__index_level_0__", None)  # the unnamed index of a DataFrame
                yield record
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{path} is not a readable Parquet or Arrow file ({error}). Download or save it again."
        ) from error


def _batches(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow import parquet

    if path.suffix.lower() == ".parquet":
        with parquet.ParquetFile(path) as file:
            yield from file.iter_batches(_ROWS_AT_A_TIME)
        return
    with pa.memory_map(str(path)) as source:
        for batch in pa.ipc.open_stream(source):
            for start in range(0, len(batch), _ROWS_AT_A_TIME):
                yield batch.slice(start, _ROWS_AT_A_TIME)


def _class_labels(schema: Any) -> dict[str, dict[int, str]]:
    described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return {
        column: dict(enumerate(feature["names"]))
        for column, feature in described.get("info", {}).get("features", {}).items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        if column in schema.names
    }
