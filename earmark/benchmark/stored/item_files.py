"""The files that hold a folder's items.

`uncorrected.jsonl` has the items as they were built or imported. `items.jsonl` is that file with
the corrections applied. It is kept up to date for people and other programs to read, and whatever
else differs in it was edited by hand.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from earmark.benchmark.decisions.corrections import (
    corrections_log,
    with_corrections,
    without_dropped,
)
from earmark.benchmark.decisions.hand_edits import HandEdit, find_hand_edits
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.core.digests import digest_of, file_digest
from earmark.core.storage.files import write_json
from earmark.core.storage.jsonl import read_records, stream_records, write_records
from earmark.core.text import read_lines

ITEMS, UNCORRECTED, PLAN = "items.jsonl", "uncorrected.jsonl", "plan.jsonl"
#: The digests of the files when `items.jsonl` was last written on this machine.
WRITTEN = ".earmark-written.json"

#: Stands for the wording that a hand edit replaced, in a folder that kept no copy of it.
UNKNOWN_TEXT = "(not recorded)"


@dataclass(frozen=True)
class ItemFiles:
    root: Path
    #: Finds a file by its name, also while a new version is being moved into place.
    locate: Callable[[str], Path]

    @property
    def is_up_to_date(self) -> bool:
        """Whether `items.jsonl` has today's corrections and no hand edits."""
        return self._written() == self._digests()

    def current(self) -> list[Item]:
        """The items with today's corrections, even if git has brought new ones, and hand edits."""
        if self.is_up_to_date:
            return read_records(self.locate(ITEMS), Item)
        return self._derived(self.hand_edits())

    def uncorrected(self) -> Iterator[Item]:
        if self.locate(UNCORRECTED).exists():
            return stream_records(self.locate(UNCORRECTED), Item)
        return self._reconstructed()

    def hand_edits(self) -> list[HandEdit]:
        items_path = self.locate(ITEMS)
        if not items_path.exists() or self._written().get("items") == file_digest(items_path):
            return []
        stored, corrections = read_records(items_path, Item), corrections_log(self.root).read()
        return list(find_hand_edits(list(self.uncorrected()), stored, corrections))

    def refresh(self, keep_hand_edits: bool = True) -> list[Item]:
        """Write `items.jsonl` again after the log has changed. The folder must be locked."""
        if not self.locate(UNCORRECTED).exists():
            write_records(self.root / UNCORRECTED, self.uncorrected())
        hand_edits = self.hand_edits() if keep_hand_edits else []
        items = self._derived(hand_edits)
        write_records(self.locate(ITEMS), items)
        if not hand_edits:
            self.record_as_written()
        return items

    def record_as_written(self) -> None:
        write_json(self.root / WRITTEN, self._digests())

    def digests_before_hand_edits(self) -> dict[str, str]:
        """By id, the digest that each line of `items.jsonl` states, which no hand edit updates."""
        lines = map(json.loads, filter(str.strip, read_lines(self.locate(ITEMS))))
        return {line["id"]: line["digest"] for line in lines if "digest" in line}

    def _derived(self, hand_edits: Sequence[HandEdit]) -> list[Item]:
        corrections = corrections_log(self.root).read()
        replaced = {edit.position: edit.after for edit in hand_edits if edit.before}
        items = [replaced.get(position, item) for position, item in enumerate(self.uncorrected())]
        items += [edit.after for edit in hand_edits if not edit.before]
        return without_dropped(with_corrections(filter(None, items), corrections), corrections)

    def _digests(self) -> dict[str, str]:
        def digest(path: Path) -> str:
            return file_digest(path) if path.exists() else ""

        inputs = [self.locate(UNCORRECTED), corrections_log(self.root).path]
        return {"items": digest(self.locate(ITEMS)), "inputs": digest_of([*map(digest, inputs)])}

    def _written(self) -> dict[str, str]:
        with suppress(OSError, ValueError, TypeError):  # without it, the files are compared
            return dict(json.loads((self.root / WRITTEN).read_bytes()))
        return {}

    def _reconstructed(self) -> Iterator[Item]:
        """For a folder from before `uncorrected.jsonl`: from its plan, or else from its digests."""
        stored, stated = read_records(self.locate(ITEMS), Item), self.digests_before_hand_edits()
        plan = read_records(self.locate(PLAN), PlannedItem) if self.locate(PLAN).exists() else []
        planned, ids = {item.id: item for item in plan}, Counter(item.id for item in stored)
        for item in stored:
            files = {clip.recipe_sha256 or "": clip for clip in item.clips}
            original = planned.get(item.id)
            if original and all(clip.recipe_sha256 in files for clip in original.clips):
                yield original.with_files(files)
            elif ids[item.id] == 1 and stated.get(item.id, item.digest) != item.digest:
                yield item.replace(question=UNKNOWN_TEXT)
            else:
                yield item
