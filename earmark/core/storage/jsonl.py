"""JSON Lines files of records: files that are written at once, and logs that are appended to."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from earmark.core.errors import InputError, listing
from earmark.core.records import explain
from earmark.core.storage.files import write_lines
from earmark.core.text import read_lines

RecordT = TypeVar("RecordT", bound=BaseModel)


def write_records(path: Path, records: Iterable[BaseModel | str]) -> None:
    """A string stands for a record that `as_line` has already encoded."""
    write_lines(path, (each if isinstance(each, str) else as_line(each) for each in records))


def read_records(path: Path, kind: type[RecordT]) -> list[RecordT]:
    return list(stream_records(path, kind))


def stream_records(path: Path, kind: type[RecordT], holding: str = "") -> Iterator[RecordT]:
    """Yield the records one at a time, from the lines that contain the text `holding`."""
    return _parse(path, (line if holding in line else "" for line in read_lines(path)), kind)


class Log(Generic[RecordT]):
    """An append-only file.

    If a crash left the last line incomplete, that line is ignored, and the next record replaces it.
    """

    def __init__(self, path: Path, kind: type[RecordT]) -> None:
        self.path = path
        self._kind = kind

    def at(self, path: Path) -> "Log[RecordT]":
        return Log(path, self._kind)

    def read(self) -> list[RecordT]:
        if not self.path.exists():
            return []
        *lines, last = self.path.read_bytes().split(b"\n")
        if self._is_complete(last):
            lines.append(last)
        return list(_parse(self.path, lines, self._kind))

    def extend(self, records: Sequence[RecordT]) -> None:
        """Add all these records or, if the command is interrupted, none of them."""
        if records:
            write_records(self.path, [*self.read(), *records])

    def append(self, record: RecordT) -> None:
        with self.path.open("a+b") as file:
            if file.seek(0, os.SEEK_END) and _last_byte(self.path) != b"\n":
                content = self.path.read_bytes()
                last_line_start = content.rfind(b"\n") + 1
                if self._is_complete(content[last_line_start:]):
                    file.write(b"\n")
                else:
                    file.truncate(last_line_start)
            file.write(as_line(record).encode() + b"\n")

    def _is_complete(self, line: bytes) -> bool:
        try:
            self._kind.model_validate_json(line)
        except ValidationError:
            return False
        return True


def _last_byte(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1)


def as_line(record: BaseModel) -> str:
    return record.model_dump_json(exclude_none=True)


def _parse(path: Path, lines: Iterable[str | bytes], kind: type[RecordT]) -> Iterator[RecordT]:
    problems = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield kind.model_validate_json(line)
        except ValidationError as error:
            problems.append(f"line {number}: {explain(error)}")
    if problems:
        raise InputError(listing(f"{path} is damaged; correct these lines or restore it", problems))
