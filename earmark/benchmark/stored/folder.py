"""The benchmark folder on disk."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.hand_edits import with_hand_edits
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.git_files import DEFINITION, Definition, add_git_rules
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.item_files import ITEMS, PLAN, UNCORRECTED, ItemFiles
from earmark.benchmark.stored.timelines import StoredTimelines
from earmark.core.digests import file_digest
from earmark.core.errors import InputError
from earmark.core.storage.files import write_json
from earmark.core.storage.folders import OutputFolder
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import read_records, write_records
from earmark.core.storage.staging import Staging

AUDIO_FOLDER = "audio"
AUDIO_NAME_LENGTH = 32
#: The file that says where the items came from, unless they were built.
ADDRESSES = ".earmark-source"

_HEADER = "benchmark.json"


def audio_file_name(sha256: str, suffix: str = ".wav") -> str:
    """A clip's path within the folder. It is a digest, so it does not reveal the answer."""
    return f"{AUDIO_FOLDER}/{sha256[:AUDIO_NAME_LENGTH]}{suffix}"


class BenchmarkFolder:
    def __init__(self, path: Path, locate: Callable[[str], Path] | None = None) -> None:
        self.path = path
        self.output = OutputFolder(path, "benchmark", _HEADER)
        self.staging = Staging(path)
        self._newest = locate or self.staging.current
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

    def read_addresses(self) -> list[str]:
        path = self._newest(ADDRESSES)
        return path.read_text("utf-8").splitlines() if path.exists() else []

    def prepared(self) -> "BenchmarkFolder":
        """This folder as it is with the files that a writer has prepared so far."""
        return BenchmarkFolder(self.path, self.staging.prepared)

    @contextmanager
    def locked(self) -> Iterator[Path]:
        """Lock the folder for a command that only adds to its logs. Others use `writing`."""
        with self.output.claimed():
            self.staging.finish_switch()
            self.staging.discard()
            self.stage_upgrade()
            if self.staging.switch():
                add_git_rules(self.path)
            yield self.path

    def write(
        self, header: Header, items: Sequence[Item], plan: Iterable[PlannedItem] | None = None
    ) -> None:
        """Put in these uncorrected items, whatever their origin. Their audio must be in place."""
        from earmark.benchmark.stored.writing import writing  # It needs this module.

        self.output.mark()
        with writing(self, None) as writer:
            writer.set_items(header, items, plan)
            writer.switch()

    def stage_upgrade(self) -> None:
        """Prepare today's form of the files. Only a folder of an earlier format needs that."""

    def stage_header(self, header: Header) -> None:
        """Prepare it in today's format. The uncorrected items must be final."""
        header = header.replace(format_version=Header.NEWEST_FORMAT)
        definition = Definition.of(header, file_digest(self.staging.prepared(UNCORRECTED)))
        write_records(self.staging.new(DEFINITION), [definition])
        write_json(self.staging.new(_HEADER), header.model_dump(mode="json"))
