"""Planned items wait in a temporary file, and only an outline of each stays in memory.

An item that joins 20 recordings takes about 25 kB as objects, and its outline under 1 kB.
"""

import os
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any, NamedTuple, Self

from pydantic_core import from_json

from earmark.audio.edits import Span
from earmark.audio.samples import Shape
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.planned import PlannedItem
from earmark.builders.audio_notes import needs_audio_note
from earmark.builders.builder import Services
from earmark.core.errors import EarmarkError
from earmark.core.lazy_list import LazyList
from earmark.core.storage.jsonl import as_line

_MOST_BYTES_IN_MEMORY = 8 << 20
_ITEM_FIELDS = frozenset(Item.model_fields)


class ClipOutline(NamedTuple):
    recipe_sha256: str
    size_bytes: int
    shape: Shape
    #: The hash of the recipe's `shared_work`, if it has any.
    shared_work: int | None

    @classmethod
    def of(cls, clip: ClipPlan) -> Self:
        work = clip.recipe.shared_work
        work_hash = None if work is None else hash(work)
        return cls(clip.recipe_sha256, clip.size_bytes, clip.recipe.shape, work_hash)


class ItemOutline(NamedTuple):
    """What a build needs to know of all its items at once."""

    id: str
    task: str
    planned_by: str | None
    answer: str | None
    split: str
    digest: str
    duration_s: float
    needs_audio_note: bool
    #: In the order of `PlannedItem.clips`.
    clips: tuple[ClipOutline, ...]


class SpooledItem(NamedTuple):
    outline: ItemOutline
    #: Whether the paths of all its sources were known when it was added.
    had_sources: bool
    spool: "ItemSpool"
    offset: int

    def line(self) -> str:
        """The item's line in `plan.jsonl`."""
        return self.spool.line_at(self.offset)

    def load(self) -> PlannedItem:
        return PlannedItem.model_validate_json(self.line())

    def clip(self, recipe_sha256: str) -> ClipPlan:
        for clip in self.load().clips:
            if clip.recipe_sha256 == recipe_sha256:
                return clip
        raise EarmarkError(
            f"a recipe of {self.outline.id} changes when it is written to plan.jsonl and read "
            "again. Report this to the maintainers of the builder."
        )

    def with_files(self, files: Mapping[str, Clip]) -> Item:
        """Does the same as `PlannedItem.with_files`, without the slow work of loading recipes."""
        fields = {k: v for k, v in from_json(self.line()).items() if k in _ITEM_FIELDS}
        outlines = iter(self.outline.clips)

        def file_of(clip: dict[str, Any]) -> Clip:
            return files[next(outlines).recipe_sha256].replace(sources=clip["sources"])

        fields["audio"] = list(map(file_of, fields["audio"]))
        if references := fields.get("references"):
            fields["references"] = {name: file_of(clip) for name, clip in references.items()}
        return Item(**fields)


class ItemSpool:
    """The temporary file. It is deleted when its last item is no longer used."""

    def __init__(self, services: Services) -> None:
        #: It is called with each item that is newly planned.
        self.on_added: Callable[[SpooledItem], None] | None = None
        self._locations = services.sources.locations
        self._folder = services.cache.root
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.SpooledTemporaryFile(  # noqa: SIM115
            _MOST_BYTES_IN_MEMORY, dir=str(self._folder)
        )
        weakref.finalize(self, _discard, self._file)

    def add(self, item: PlannedItem) -> SpooledItem:
        steps = [step for clip in item.clips for step in clip.recipe.walk()]
        outline = ItemOutline(
            id=item.id,
            task=item.task,
            planned_by=item.planned_by,
            answer=item.answer,
            split=item.split,
            digest=item.digest,
            duration_s=sum(clip.recipe.shape.duration_s for clip in item.audio),
            needs_audio_note=needs_audio_note(steps),
            clips=tuple(map(ClipOutline.of, item.clips)),
        )
        has_sources = all(s.digest in self._locations for s in steps if isinstance(s, Span))
        spooled = self.add_line(as_line(item), outline, has_sources)
        if self.on_added:
            self.on_added(spooled)
        return spooled

    def add_all(self, items: Iterable[PlannedItem]) -> list[SpooledItem]:
        return list(map(self.add, items))

    def add_line(self, line: str, outline: ItemOutline, has_sources: bool = False) -> SpooledItem:
        try:
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(f"{line}\n".encode())
            self._file.flush()
        except OSError as error:
            error.filename = error.filename or str(self._folder)  # A full disk names no file.
            raise
        return SpooledItem(outline, has_sources, self, offset)

    def line_at(self, offset: int) -> str:
        self._file.seek(offset)
        return self._file.readline()[:-1].decode()


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # Closing repeats a write that failed, and that was already reported.
        file.close()


def loaded(items: Sequence[SpooledItem]) -> Sequence[PlannedItem]:
    """The items as objects, each of which is made when it is read."""
    return LazyList(SpooledItem.load, items)
