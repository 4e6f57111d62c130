"""Where a folder's items come from. A command may replace only items of its own origin."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.stored.folder import AUDIO_FOLDER, BenchmarkFolder
from earmark.benchmark.stored.header import PARENT_TAG
from earmark.benchmark.variants import variation_of
from earmark.core.errors import InputError, counted
from earmark.core.storage.folders import own_folder_around


@dataclass(frozen=True)
class Origin(ABC):
    #: The benchmark's name.
    name: str
    #: The files and folders that the command reads.
    inputs: Sequence[Path]

    @property
    def addresses(self) -> list[str]:
        """What the folder records of this origin. A clone lacks that, and a source may move."""
        return []

    def check(self, folder: BenchmarkFolder) -> None:
        """Refuse a folder that is not empty and has another origin, or that the command reads."""
        if fault := self._fault_of_place(folder.path.resolve()) or self._fault_of_content(folder):
            raise InputError(
                f"{folder.path} {fault}, so nothing was written. Choose another folder."
            )

    def _fault_of_place(self, output: Path) -> str | None:
        for path in (path.resolve() for path in self.inputs):
            if path == output:
                return "is an input of this command"
            if path.is_relative_to(self._replaced_part(output)):
                return f"holds {path}, which is an input of this command"
        if around := own_folder_around(output):
            return f"lies inside the {around[0]} {around[1]}"
        return None

    def _fault_of_content(self, folder: BenchmarkFolder) -> str | None:
        folder.output.check()
        if not folder.is_finished:
            return None
        if (held := folder.read_header().name) != self.name:
            return f"holds the benchmark '{held}', not '{self.name}'"
        return self._difference(folder)

    def _replaced_part(self, output: Path) -> Path:
        return output

    @abstractmethod
    def _difference(self, folder: BenchmarkFolder) -> str | None:
        """Why a folder whose benchmark has the right name is of another origin."""


class Built(Origin):
    """A manifest. Its sheets may lie in the folder, because review collects them there."""

    def _replaced_part(self, output: Path) -> Path:
        return output / AUDIO_FOLDER

    def _difference(self, folder: BenchmarkFolder) -> str | None:
        if (header := folder.read_header()).parents:
            return f"was made from {header.parents[0].name} with `select`, `merge` or `vary`"
        return None if header.manifest else "holds a benchmark that was imported"


@dataclass(frozen=True)
class Imported(Origin):
    """Published files, a release or another folder."""

    source: Benchmark
    address: str

    @property
    def addresses(self) -> list[str]:
        return [self.address]

    def _difference(self, folder: BenchmarkFolder) -> str | None:
        if (earlier := folder.read_addresses()) == self.addresses:
            return None
        decisions = folder.items.decisions()
        texts = set(map(_text_of, self.source))
        absent = {
            position
            for position, item in enumerate(decisions.sources)
            if texts.isdisjoint(map(_text_of, (item, decisions.corrected[position])))
        }
        has_parents = folder.read_header().parents
        is_made_here = len(earlier) != 1 and (folder.plan_path.exists() or has_parents)
        # A clone cannot tell how it was made, so there it is enough that no item is lost.
        if is_made_here and (absent or folder.header_path.exists()):
            return "holds a benchmark that `earmark build` or another command built"
        if has_parents and not self.source.header.parents:
            return f"was made from {has_parents[0].name} with `select`, `merge` or `vary`"
        if 2 * len(absent) >= len(decisions.sources):
            return (
                f"was imported from another source{f' ({earlier[0]})' if earlier else ''}: only "
                f"{len(decisions.sources) - len(absent):,} of its "
                f"{counted(len(decisions.sources), 'item')} are in {self.address}"
            )
        # An export or a release of this very folder has all the other items.
        is_only_copy = any(Path(each).is_absolute() and not Path(each).exists() for each in earlier)
        if is_only_copy and (dropped := absent & decisions.removals.keys()):
            return (
                f"holds {counted(len(dropped), 'dropped item')} that {self.address} lacks, and "
                "that could never be brought back"
            )
        return None


@dataclass(frozen=True)
class Derived(Origin):
    """Other benchmarks. A merge may gain parents, but it would lose items with a parent."""

    command: str
    parents: Sequence[Benchmark]

    @property
    def addresses(self) -> list[str]:
        return [self.command, *map(_address_of, self.parents)]

    def _difference(self, folder: BenchmarkFolder) -> str | None:
        records, earlier = folder.read_header().parents, folder.read_addresses()
        if not records or (earlier and earlier[0] != self.command):
            return f"already holds a benchmark that `{self.command}` did not make"
        if earlier and set(earlier) <= set(self.addresses):
            return None
        offered = [i for parent in self.parents for i in (*parent, *parent.decisions.sources)]
        items = list(folder.items.uncorrected())
        if self.command != "vary" and _has_variants(items) and not _has_variants(offered):
            return "already holds a benchmark that `vary` made"
        known, are_known = set(map(_identity_of, offered)), defaultdict(list)
        for item in (item for item in items if not variation_of(item)):
            parent = item.tags.get(PARENT_TAG) if len(records) > 1 else records[0].name
            are_known[parent].append(_identity_of(item) in known)
        # A manifest's name was chosen by a person, whereas many tables are called `questions`.
        built = {o.name for parent in self.parents for o in parent.by_parent if o.header.manifest}
        for record in records:
            flags = are_known[record.name]
            is_namesake = record.manifest and record.name in built
            if flags and 2 * sum(flags) <= len(flags) and not is_namesake:
                return f"already holds items of another benchmark, '{record.name}'"
        return None


def _address_of(parent: Benchmark) -> str:
    return f"{parent.name} in {parent.root.resolve()}"


def _has_variants(items: Sequence[Item]) -> bool:
    return any(map(variation_of, items))


def _identity_of(item: Item) -> Hashable:
    """What neither a correction nor a new row of a table changes."""
    heard = tuple(clip.published_path or clip.sha256 or clip.path for clip in item.audio)
    return (heard, tuple(clip.sha256 for clip in item.audio)) if heard else item.question


def _text_of(item: Item) -> Hashable:
    """In a table without ids, a new row changes the ids of all that follow it."""
    names = [
        PureWindowsPath(clip.published_path).name for clip in item.audio if clip.published_path
    ]
    return (*(names or [item.id]), item.question, item.choices, item.answer)
