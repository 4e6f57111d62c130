"""The benchmark folder on disk."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.corrections import (
    corrections_log,
    with_corrections,
    without_dropped,
)
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.item_files import ITEMS, PLAN, UNCORRECTED, ItemFiles
from earmark.benchmark.stored.timelines import StoredTimelines
from earmark.core.errors import InputError, listing
from earmark.core.storage.files import copy_file, partial_files, write_json, write_text
from earmark.core.storage.folders import OutputFolder
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import read_records, stream_records, write_records

AUDIO_FOLDER = "audio"

_HEADER = "benchmark.json"
_GIT_FILES = {
    ".gitignore": """\
# Earmark writes these again. Everything else in this folder belongs in git.
/audio/
/items.jsonl
/*.html
/review/playable/
/.earmark.lock
/.earmark-source
/.earmark-written.json
/.incoming/
/.staging/
""",
    ".gitattributes": """\
# When two branches add lines to a log, git keeps the lines of both.
/review/*.jsonl merge=union
""",
}
_NAME_LENGTH = 32
_OUR_AUDIO_NAME = re.compile(rf"[0-9a-f]{{{_NAME_LENGTH}}}\.\w+")


def audio_file_name(sha256: str, suffix: str = ".wav") -> str:
    """A clip's path within the folder. It is a digest, so it does not reveal the answer."""
    return f"{AUDIO_FOLDER}/{sha256[:_NAME_LENGTH]}{suffix}"


class BenchmarkFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        #: A new version's records, which appear here together and are then moved into place.
        self._incoming = path / ".incoming"
        self._output = OutputFolder(path, "benchmark", _HEADER)
        #: Says from where the items were imported. A build removes it.
        self.source_path = path / ".earmark-source"
        self.items = ItemFiles(path, self._newest)

    @property
    def header_path(self) -> Path:
        return self._newest(_HEADER)

    @property
    def items_path(self) -> Path:
        return self._newest(ITEMS)

    @property
    def plan_path(self) -> Path:
        return self._newest(PLAN)

    @property
    def is_finished(self) -> bool:
        return self.header_path.is_file()

    def read(self) -> Benchmark:
        return Benchmark(self.path, self.read_header(), tuple(self.items.current()))

    def read_without_timelines(self) -> Benchmark:
        """For scoring, which needs none. `Benchmark.timeline_of` still finds each one."""
        if not self.items.is_up_to_date:
            return self.read()
        stored = stream_records(self.items_path, Item)
        items = tuple(item.replace(timeline=None) if item.timeline else item for item in stored)
        timelines = StoredTimelines(self.items_path)
        return Benchmark(self.path, self.read_header(), items, timelines=timelines)

    def read_header(self) -> Header:
        return read_header(self.header_path, Header)

    def read_plan(self) -> list[PlannedItem]:
        return read_records(self.plan_path, PlannedItem) if self.plan_path.exists() else []

    def check_writable(self, name: str) -> None:
        """Refuse a folder that holds anything but an earlier version of this benchmark."""
        self._output.check()
        if self.is_finished and (held := self.read_header().name) != name:
            raise InputError(
                f"{self.path} holds the benchmark '{held}', not '{name}', so nothing was written. "
                "Choose another folder."
            )

    def check_no_hand_edits(self) -> None:
        """Refuse to go on while `items.jsonl` has changes that no correction records."""
        if self.is_finished and (edits := self.items.hand_edits()):
            raise InputError(
                listing(
                    f"{self.items_path} was edited by hand, so nothing was written",
                    [*map(str, edits)],
                    most=10,
                )
                + f"\nTo keep these changes, run: earmark fix {self.path} --adopt"
                + f"\nTo take them back, run: earmark fix {self.path} --discard"
            )

    def remove_if_empty(self) -> None:
        """Undo a claim that came to nothing."""
        with suppress(OSError):
            (self.path / AUDIO_FOLDER).rmdir()
        self._output.remove_if_empty()

    def locked(self) -> AbstractContextManager[Path]:
        """Lock the folder against other commands, whichever benchmark it holds."""
        return self._output.claimed()

    @contextmanager
    def claimed(self, name: str) -> Iterator[None]:
        with self.locked():
            self.check_writable(name)
            self._move_into_place()
            yield

    def write(
        self, header: Header, items: Sequence[Item], plan: Iterable[PlannedItem] | None = None
    ) -> None:
        """Switch a claimed folder to these uncorrected items, whose audio must be in place."""
        with self.switching(header, items, plan):
            pass

    @contextmanager
    def switching(
        self, header: Header, items: Iterable[Item], plan: Iterable[PlannedItem | str] | None = None
    ) -> Iterator[None]:
        """Write these uncorrected items, and switch to them if the block ends without an error.

        Their audio must be in place by then. `plan` may give its items as lines of JSON.
        """
        used_audio: set[str] = set()
        has_open_items = False

        def noted(item: Item) -> Item:
            nonlocal has_open_items
            has_open_items |= bool(item.answer_kind)
            used_audio.update(clip.path for clip in item.clips)
            return item

        staging = self.path / ".staging"
        shutil.rmtree(staging, ignore_errors=True)  # left over from an interrupted attempt
        write_records(staging / UNCORRECTED, map(noted, items))
        if corrections := corrections_log(self.path).read():
            written = stream_records(staging / UNCORRECTED, Item)
            corrected = without_dropped(with_corrections(written, corrections), corrections)
            write_records(staging / ITEMS, corrected)
        else:
            copy_file(staging / UNCORRECTED, staging / ITEMS)
        if has_open_items:
            header = header.replace(format_version=3)
        write_json(staging / _HEADER, header.model_dump(mode="json"))
        if plan is not None:
            write_records(staging / PLAN, plan)
        yield
        if plan is None:
            self.plan_path.unlink(missing_ok=True)
        staging.rename(self._incoming)
        self._move_into_place()
        self.items.record_as_written()
        self._remove_unused_audio(used_audio)
        for name, content in _GIT_FILES.items():
            if not (self.path / name).exists():
                write_text(self.path / name, content)

    def _newest(self, name: str) -> Path:
        """The latest copy of a file, so that an interrupted move cannot mix two versions."""
        return self._incoming / name if (self._incoming / name).exists() else self.path / name

    def _move_into_place(self) -> None:
        if self._incoming.exists():
            for name in (PLAN, UNCORRECTED, ITEMS, _HEADER):
                with suppress(FileNotFoundError):
                    (self._incoming / name).replace(self.path / name)
            shutil.rmtree(self._incoming)

    def _remove_unused_audio(self, used_names: Iterable[str]) -> None:
        used = {self.path / name for name in used_names}
        audio = self.path / AUDIO_FOLDER
        ours = {path for path in audio.glob("*") if _OUR_AUDIO_NAME.fullmatch(path.name)}
        for path in (*(ours - used), *partial_files(audio)):
            path.unlink()
