"""What one entry of the manifest's `tasks` planned. Its items are in a file, not in memory."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, NamedTuple

from blake3 import blake3

from earmark.audio.source_locations import SourceLocations
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Omission
from earmark.builders.audio_notes import needs_audio_note
from earmark.core.records import Record
from earmark.core.storage.jsonl import as_line


class PlanFacts(Record):
    ids: list[str]
    #: The digest of the task's lines in `plan.jsonl`.
    lines_digest: str
    #: The size in bytes of each clip, by its recipe's digest.
    clip_sizes: dict[str, int]
    #: The items that `audio_notes` speaks of, and those with a source that is not on this machine.
    noted_ids: list[str]
    sourceless_ids: list[str]
    left_out: tuple[Omission, ...] = ()
    reasons_to_give_up: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def is_complete(self) -> bool:
        return all(omission.kind != "undone" for omission in self.left_out)


class StoredItem(NamedTuple):
    """An item's id, and its three lines of JSON."""

    id: str
    planned: str
    #: The result of `PlannedItem.unrendered`, which loads ten times as fast.
    unrendered: str
    locations: str

    def load(self) -> PlannedItem:
        return PlannedItem.model_validate_json(self.planned)


@dataclass(frozen=True)
class TaskPlan:
    facts: PlanFacts
    file: IO[bytes]
    #: Whether an earlier build planned it.
    is_loaded: bool = False

    def __iter__(self) -> Iterator[StoredItem]:
        self.file.seek(0)
        for id_ in self.facts.ids:
            yield StoredItem(id_, *(self.file.readline()[:-1].decode() for _ in range(3)))

    def load(self, ids: Collection[str], locations: SourceLocations) -> Iterator[PlannedItem]:
        """Yield these items, and let `locations` know their sources and no others."""
        locations.entries.clear()
        for stored in self if any(id_ in ids for id_ in self.facts.ids) else ():
            if stored.id in ids:
                locations.entries.update(json.loads(stored.locations))
                yield stored.load()


def write_items(
    items: Iterable[PlannedItem], known: Mapping[str, str], file: IO[bytes]
) -> PlanFacts:
    """`known` has the entries of the `SourceLocations` that fill up while the items are planned."""
    ids, sizes, noted, sourceless, hasher = [], {}, [], [], blake3()
    for item in items:
        files, line = item.files, as_line(item)
        locations = {digest: known[digest] for digest in files if digest in known}
        file.write(f"{line}\n{as_line(item.unrendered())}\n{json.dumps(locations)}\n".encode())
        hasher.update(f"{line}\n".encode())
        ids.append(item.id)
        sizes.update({clip.recipe_sha256: clip.size_bytes for clip in item.clips})
        if needs_audio_note(item):
            noted.append(item.id)
        if len(locations) < len(files):
            sourceless.append(item.id)
    file.flush()
    return PlanFacts(
        ids=ids,
        lines_digest=hasher.hexdigest(),
        clip_sizes=sizes,
        noted_ids=noted,
        sourceless_ids=sourceless,
    )
