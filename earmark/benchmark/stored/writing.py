"""The one way to write a benchmark folder: check it, prepare the next version, then switch.

Clips go straight into `audio/`. A clip's name is its digest, so it disturbs no other version.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from earmark.benchmark.decisions.approvals import inherited_log
from earmark.benchmark.decisions.corrections import corrections_log
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.settings.inherited import as_inherited, is_inherited
from earmark.benchmark.stored.folder import (
    ADDRESSES,
    AUDIO_FOLDER,
    AUDIO_NAME_LENGTH,
    BenchmarkFolder,
)
from earmark.benchmark.stored.git_files import add_git_rules
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.history import SETTINGS_FILES, History
from earmark.benchmark.stored.item_files import ITEMS, PLAN, UNCORRECTED, WRITTEN
from earmark.benchmark.stored.origins import Origin
from earmark.core.errors import InputError
from earmark.core.records import Record
from earmark.core.storage.files import copy_file, partial_files, write_lines, write_text
from earmark.core.storage.jsonl import Log, write_records

RecordT = TypeVar("RecordT", bound=Record)

#: Long enough for a review's push or pull.
_LOCK_WAIT_S = 15
_OUR_AUDIO_NAME = re.compile(rf"[0-9a-f]{{{AUDIO_NAME_LENGTH}}}\.\w+")


@contextmanager
def writing(folder: BenchmarkFolder, origin: Origin | None) -> Iterator["FolderWriter"]:
    """Lock the folder. It changes only if the block calls `switch`.

    Only a command that keeps the folder's items has no origin. After a full disk or an
    interruption, the finished clips stay, so that the command resumes.
    """
    if origin:
        origin.check(folder)  # Even the lock must not be put into a wrong folder.
    is_new, state = not folder.path.exists(), _state_of(folder)
    with folder.output.claimed(_LOCK_WAIT_S):
        folder.staging.finish_switch()
        folder.staging.discard()
        writer = FolderWriter(folder, origin)
        try:
            if origin and _state_of(folder) != state:  # Another command came first.
                origin.check(folder)
            if origin and folder.is_finished:
                refuse_hand_edits(folder.path, folder.items.hand_edits())
            folder.stage_upgrade()
            yield writer
        except InputError:
            writer.remove_new_clips()
            raise
        finally:
            folder.staging.discard()
            if not folder.is_finished:
                with suppress(OSError):
                    (folder.path / AUDIO_FOLDER).rmdir()
                folder.output.unclaim()
            if is_new:
                with suppress(OSError):
                    folder.path.rmdir()


class FolderWriter:
    def __init__(self, folder: BenchmarkFolder, origin: Origin | None) -> None:
        self.path = folder.path
        #: The folder as it is, and as it is with what has been prepared so far.
        self.folder, self.prepared = folder, folder.prepared()
        self._staging = folder.staging
        self._addresses = origin.addresses if origin else None
        self._clips_at_start = self._clips() if origin else None
        self._used_clips: set[str] | None = None

    def set_items(
        self, header: Header, items: Iterable[Item], plan: Iterable[PlannedItem | str] | None = None
    ) -> None:
        """The items are uncorrected. `plan` may give its items as lines of JSON."""
        used = self._used_clips = set()

        def noted(item: Item) -> Item:
            used.update(clip.path for clip in item.clips)
            return item

        write_records(self._staging.new(UNCORRECTED), map(noted, items))
        if plan is None:
            self._staging.remove(PLAN)
        else:
            write_records(self._staging.new(PLAN), plan)
        self.folder.stage_header(header)

    def add_history(self, history: History) -> None:
        """Add the corrections and approvals that the folder lacks."""
        self.add_missing(corrections_log(self.path), history.corrections)
        self.add_missing(inherited_log(self.path), history.reviews)

    def add_missing(self, log: Log[RecordT], records: Sequence[RecordT]) -> None:
        """Records are not compared as a whole, because a release leaves out who wrote them."""

        def identity(record: RecordT) -> object:
            return getattr(record, "id", record), getattr(record, "subject", None)

        present = set(map(identity, self._read(log))) if records else ()
        self.extend(log, [record for record in records if identity(record) not in present])

    def extend(self, log: Log[RecordT], records: Sequence[RecordT]) -> None:
        """Add lines to one of the folder's logs."""
        if records:
            write_records(self._staging.new(self._name_of(log)), [*self._read(log), *records])

    def inherit_settings(self, settings: Mapping[str, str]) -> None:
        """Replace the settings files that came from a source. One that a person wrote stays."""
        for name in SETTINGS_FILES:
            if (path := self._staging.prepared(name)).exists() and not is_inherited(path):
                continue
            if name in settings:
                write_text(self._staging.new(name), as_inherited(settings[name]))
            else:
                self._staging.remove(name)

    def switch(self) -> None:
        """Make all that was prepared the folder's version. The clips must be in place."""
        files, has_withdrawn = self.prepared.items, False
        if files.log():
            decisions = files.decisions()
            if restatements := list(decisions.restatements()):
                self.extend(corrections_log(self.path), restatements)
                decisions = files.decisions(decisions.sources)
            write_records(self._staging.new(ITEMS), decisions.live.values())
            has_withdrawn = bool(decisions.withdrawn)
            del decisions
        else:
            copy_file(self._staging.prepared(UNCORRECTED), self._staging.new(ITEMS), synced=True)
        files.record_as_written(self._staging.new(WRITTEN))
        if self._addresses:
            write_lines(self._staging.new(ADDRESSES), self._addresses)
        elif self._addresses is not None:
            self._staging.remove(ADDRESSES)
        self._staging.switch()
        self._clips_at_start = None
        if has_withdrawn:
            self.folder.items.refresh()
        if self._used_clips is not None:
            self._remove_clips_but(self._used_clips)
        add_git_rules(self.path)

    def remove_new_clips(self) -> None:
        if self._clips_at_start is not None:
            self._remove_clips_but(self._clips_at_start)

    def _read(self, log: Log[RecordT]) -> list[RecordT]:
        return log.at(self._staging.prepared(self._name_of(log))).read()

    def _name_of(self, log: Log[RecordT]) -> str:
        return log.path.relative_to(self.path).as_posix()

    def _clips(self) -> set[str]:
        names = (path.name for path in (self.path / AUDIO_FOLDER).glob("*"))
        return {f"{AUDIO_FOLDER}/{name}" for name in names if _OUR_AUDIO_NAME.fullmatch(name)}

    def _remove_clips_but(self, kept: set[str]) -> None:
        unused = (self.path / name for name in self._clips() - kept)
        for path in (*unused, *partial_files(self.path / AUDIO_FOLDER)):
            path.unlink(missing_ok=True)


def _state_of(folder: BenchmarkFolder) -> bytes | None:
    return folder.header_path.read_bytes() if folder.header_path.is_file() else None
