"""The benchmark folder on disk."""

import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.hand_edits import refuse_hand_edits, with_hand_edits
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.git_files import DEFINITION, Definition, add_git_rules
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.item_files import ITEMS, PLAN, UNCORRECTED, ItemFiles
from earmark.benchmark.stored.timelines import StoredTimelines
from earmark.core.digests import file_digest
from earmark.core.errors import InputError
from earmark.core.storage.files import copy_file, partial_files, write_json
from earmark.core.storage.folders import OutputFolder
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import read_records, write_records

AUDIO_FOLDER = "audio"

_HEADER = "benchmark.json"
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
        return self.header_path.is_file() or self._newest(DEFINITION).is_file()

    def read(self, timelines: bool = True) -> Benchmark:
        """Scoring needs no timelines. `Benchmark.timeline_of` still finds each one."""
        header = self.read_header()
        if len(self.read_definitions()) > 1:
            raise InputError(
                f"Git has merged two versions of the items in {self.path}. Run the command that "
                "makes this folder again, such as `earmark build`. Every decision is kept."
            )
        items, stored_timelines = self.items.uncorrected(), None
        if not (timelines or self.items.may_have_hand_edits):
            items = (item.replace(timeline=None) if item.timeline else item for item in items)
            stored_timelines = StoredTimelines(self._newest(UNCORRECTED))
        decisions = self.items.decisions(items)
        edits = self.items.hand_edits(decisions)
        shown = tuple(with_hand_edits(decisions.live, edits))
        return Benchmark(self.path, header, shown, None, stored_timelines, decisions, edits)

    def read_header(self) -> Header:
        if not self.header_path.is_file() and (definitions := self.read_definitions()):
            return definitions[-1].header  # it is a fresh clone
        return read_header(self.header_path, Header)

    def read_definitions(self) -> list[Definition]:
        path = self._newest(DEFINITION)
        return read_records(path, Definition) if path.exists() else []

    def read_plan(self) -> list[PlannedItem]:
        return read_records(self.plan_path, PlannedItem) if self.plan_path.exists() else []

    def check_writable(self, name: str) -> None:
        """Refuse a folder that holds anything but a version of this benchmark."""
        self._output.check()
        if self.is_finished and (held := self.read_header().name) != name:
            raise InputError(
                f"{self.path} holds the benchmark '{held}', not '{name}', so nothing was written. "
                "Choose another folder."
            )

    def check_no_hand_edits(self) -> None:
        refuse_hand_edits(self.path, self.items.hand_edits() if self.is_finished else ())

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

        def noted(item: Item) -> Item:
            used_audio.update(clip.path for clip in item.clips)
            return item

        staging = self.path / ".staging"
        shutil.rmtree(staging, ignore_errors=True)  # left over from an interrupted attempt
        write_records(staging / UNCORRECTED, map(noted, items))
        if plan is not None:
            write_records(staging / PLAN, plan)
        self.write_header(header, staging)
        needs_refresh = False
        if (staged := ItemFiles(self.path, staging.joinpath)).log():
            decisions = staged.decisions()
            write_records(staging / ITEMS, decisions.live.values())
            needs_refresh = bool(decisions.withdrawn) or any(decisions.restatements())
        else:
            copy_file(staging / UNCORRECTED, staging / ITEMS)
        yield
        if plan is None:
            self.plan_path.unlink(missing_ok=True)
        staging.rename(self._incoming)
        self._move_into_place()
        self.items.record_as_written()
        if needs_refresh:
            self.items.refresh()
        self._remove_unused_audio(used_audio)
        add_git_rules(self.path)

    @staticmethod
    def write_header(header: Header, folder: Path) -> None:
        """Write it in today's format, beside the uncorrected items."""
        header = header.replace(format_version=Header.NEWEST_FORMAT)
        definition = Definition.of(header, file_digest(folder / UNCORRECTED))
        write_records(folder / DEFINITION, [definition])
        write_json(folder / _HEADER, header.model_dump(mode="json"))

    def _newest(self, name: str) -> Path:
        """The latest copy of a file, so that an interrupted move cannot mix two versions."""
        return self._incoming / name if (self._incoming / name).exists() else self.path / name

    def _move_into_place(self) -> None:
        if self._incoming.exists():
            for name in (PLAN, UNCORRECTED, ITEMS, DEFINITION, _HEADER):
                with suppress(FileNotFoundError):
                    (self._incoming / name).replace(self.path / name)
            shutil.rmtree(self._incoming)

    def _remove_unused_audio(self, used_names: Iterable[str]) -> None:
        used = {self.path / name for name in used_names}
        audio = self.path / AUDIO_FOLDER
        ours = {path for path in audio.glob("*") if _OUR_AUDIO_NAME.fullmatch(path.name)}
        for path in (*(ours - used), *partial_files(audio)):
            path.unlink()
