"""The files that hold a folder's items.

`uncorrected.jsonl` has the items as they were built or imported. `items.jsonl` is that file with
the decisions applied. It is kept up to date for people and other programs to read, and whatever
else differs in it was edited by hand.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.corrections import REVIEW_FOLDER, Correction, corrections_log
from earmark.benchmark.decisions.hand_edits import HandEdit, find_hand_edits, with_hand_edits
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import Item
from earmark.core.digests import file_digest
from earmark.core.storage.files import path_inside, write_json
from earmark.core.storage.jsonl import read_records, stream_records, write_records
from earmark.core.text import read_lines

ITEMS, UNCORRECTED, PLAN = "items.jsonl", "uncorrected.jsonl", "plan.jsonl"
#: The digest of `items.jsonl` when it was last written on this machine.
WRITTEN = ".earmark-written.json"


@dataclass(frozen=True)
class ItemFiles:
    root: Path
    #: Finds a file by its name, also while a new version is being moved into place.
    locate: Callable[[str], Path]

    def uncorrected(self) -> Iterator[Item]:
        return stream_records(self.locate(UNCORRECTED), Item)

    def log(self) -> list[Correction]:
        log = corrections_log(Path())
        return log.at(self.locate(log.path.as_posix())).read()

    def plan_lines(self) -> Iterable[str]:
        return read_lines(self.locate(PLAN)) if self.locate(PLAN).exists() else ()

    def decisions(self, items: Iterable[Item] | None = None) -> Decisions[Item]:
        """Today's log, even if git has just brought new lines, applied to the uncorrected items."""
        sources = self.uncorrected() if items is None else items
        return Decisions(sources, self.log(), Recordings(self.plan_lines))

    @property
    def may_have_hand_edits(self) -> bool:
        if not (path := self.locate(ITEMS)).exists():
            return False
        with suppress(OSError, ValueError, TypeError, KeyError):  # then the items are compared
            return bool(json.loads(self.locate(WRITTEN).read_bytes())["items"] != file_digest(path))
        return True

    def hand_edits(self, decisions: Decisions[Item] | None = None) -> list[HandEdit]:
        if not self.may_have_hand_edits:
            return []
        stored = read_records(self.locate(ITEMS), Item)
        return list(find_hand_edits(stored, decisions or self.decisions()))

    def refresh(self) -> None:
        """Bring the files into line with the log. The folder must be locked."""
        decisions = self.decisions()
        if restatements := list(decisions.restatements()):
            corrections_log(self.root).extend(restatements)
            decisions = self.decisions(decisions.sources)
        hand_edits = self.hand_edits(decisions)
        write_records(self.locate(ITEMS), with_hand_edits(decisions.live, hand_edits))
        if not hand_edits:
            self.record_as_written(self.root / WRITTEN)
        if withdrawn := set(decisions.withdrawn):
            self._erase(decisions.sources, withdrawn)

    def record_as_written(self, path: Path) -> None:
        write_json(path, {"items": file_digest(self.locate(ITEMS))})

    def _erase(self, items: tuple[Item, ...], positions: set[int]) -> None:
        """The items go last, so that an interrupted attempt is finished by the next one."""
        kept = [item for position, item in enumerate(items) if position not in positions]
        clips = {clip.path for position in positions for clip in items[position].clips}
        for name in clips - {clip.path for item in kept for clip in item.clips}:
            path_inside(self.root, name).unlink(missing_ok=True)
        # Pages carry audio inside them, and review keeps copies that a browser can play.
        for page in ("browse.html", "qa.html"):
            (self.root / page).unlink(missing_ok=True)
        shutil.rmtree(self.root / REVIEW_FOLDER / "playable", ignore_errors=True)
        write_records(self.locate(UNCORRECTED), kept)
