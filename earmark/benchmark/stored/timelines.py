"""Timelines that stay on disk until they are shown. They are most of a long item's size."""

from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from earmark.benchmark.item import Clip, Event, Item


class _Line(BaseModel):
    id: str


class _TimedLine(BaseModel):
    audio: tuple[Clip, ...] = ()
    timeline: tuple[Event, ...] | None = None


class StoredTimelines:
    def __init__(self, items_path: Path) -> None:
        self._path = items_path

    def of(self, item: Item) -> tuple[Event, ...]:
        """It is empty if the folder was rebuilt since, and no longer has the item's audio."""
        for offset in self._offsets.get(item.id, ()):
            with self._path.open("rb") as file:
                file.seek(offset)
                stored = _TimedLine.model_validate_json(file.readline())
            if stored.audio == item.audio:
                return stored.timeline or ()
        return ()

    @cached_property
    def _offsets(self) -> dict[str, list[int]]:
        """By id, where the lines with a timeline start. Published benchmarks may repeat an id."""
        offsets: dict[str, list[int]] = {}
        offset = 0
        with self._path.open("rb") as file:
            for line in file:
                if b'"timeline"' in line:
                    offsets.setdefault(_Line.model_validate_json(line).id, []).append(offset)
                offset += len(line)
        return offsets
