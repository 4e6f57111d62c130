"""The release folder on disk: its header, its lock, and the benchmark that it holds."""

import datetime
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, JsonValue

from earmark.benchmark.benchmark import Benchmark, file_within
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.header import Header
from earmark.benchmark.stored.history import History
from earmark.benchmark.withholding import is_withheld
from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import InputError
from earmark.core.records import Record, added_field
from earmark.core.storage.headers import read_header
from earmark.core.storage.jsonl import read_records
from earmark.release.card.about import About
from earmark.release.lock import Lock
from earmark.release.shards import PackedAudio

HEADER = "release.json"
ITEMS = "items.jsonl"
LOCK = "lock.json"
RECIPES = "recipes.jsonl"
HISTORY = "history"
CARD = "README.md"
CROISSANT = "croissant.json"
#: It is not sealed, because on the Hub it also holds the repository's own rules.
GIT_ATTRIBUTES = ".gitattributes"
KEEP_LINE_ENDS = "# The files have digests, so git must not change their line ends.\n* -text\n"
CHANGED_LINE_ENDS = (
    "its line ends were changed to CRLF, as git's autocrlf does; clone it again with "
    "`git clone -c core.autocrlf=false`"
)

#: The suffixes of the files that `History` reads.
_READ = (".jsonl", ".yaml")


class ReleasedFile(Record):
    sha256: str
    size_bytes: int

    def differs_by_line_ends(self, path: Path) -> bool:
        if path.suffix == ".parquet":
            return False
        digest = hashlib.sha256()
        with path.open("rb") as file:
            for line in file:
                digest.update(line.replace(b"\r\n", b"\n"))
        return digest.hexdigest() == self.sha256


class ReleaseHeader(Record):
    format: Literal["earmark-release"] = "earmark-release"
    format_version: int = 4
    version: str
    date: datetime.date
    benchmark: Header
    #: What the maintainer said for the card. The next version inherits it.
    about: About | None = added_field(None)
    recipes_only: bool = False
    metadata_only: bool = added_field(False)
    #: The splits whose answers are withheld.
    withheld: tuple[str, ...] = ()
    #: The reasons why the release would have been refused without `--force`.
    forced: tuple[str, ...] = ()
    #: For each severity, how many findings each check had.
    findings: dict[str, dict[str, int]] = Field(default_factory=dict)
    review: dict[str, JsonValue] = Field(default_factory=dict)
    #: Every other file of the release.
    files: dict[str, ReleasedFile] = Field(default_factory=dict)
    #: The digest of all the fields above. They include every file's digest, so it covers the whole
    #: release.
    seal: str = ""

    @property
    def has_audio(self) -> bool:
        return not (self.recipes_only or self.metadata_only)

    def sealed(self) -> Self:
        return self.replace(seal=digest_of(self.model_dump(mode="json", exclude={"seal"})))


@dataclass(frozen=True)
class Release:
    path: Path
    #: For a release on the Hub: downloads a file of it into `path`.
    download: Callable[[str], object] | None = None

    @classmethod
    def at(cls, path: Path) -> Self | None:
        """Return the release in this folder, or None.

        `path` may also be its header or items file.
        """
        folder = path.parent if path.name in (HEADER, ITEMS) else path
        header = folder / HEADER
        is_ours = header.is_file() and b'"earmark-release"' in header.read_bytes()
        return cls(folder) if is_ours else None

    @cached_property
    def header(self) -> ReleaseHeader:
        return read_header(self._needed(HEADER), ReleaseHeader)

    @cached_property
    def lock(self) -> Lock:
        return read_header(self._checked(LOCK), Lock)

    def file(self, name: str) -> Path:
        if self.download:
            self.download(name)
        return file_within(self.path, name)

    def read(self) -> Benchmark:
        header = self.header.benchmark
        if self.header.recipes_only:
            note = "this release holds recipes and no audio; `earmark rebuild` renders it"
            header = header.replace(notes=(*header.notes, note))
        items = tuple(read_records(self._checked(ITEMS), Item))
        if self.header.metadata_only:
            return Benchmark(self.path, header, items)
        if self.header.withheld:
            items = tuple(self._as_asked(item) if is_withheld(item) else item for item in items)
        return Benchmark(self.path, header, items, PackedAudio(lambda: self.lock, self._needed))

    def history(self) -> History:
        """It is empty if the release withholds answers, or has no `history` folder."""
        names = [name for name in self.header.files if name.startswith(f"{HISTORY}/")]
        present = (path for path in (self.path / HISTORY).rglob("*.*") if path.suffix in _READ)
        for name in {
            *names,
            *(path.relative_to(self.path).as_posix() for path in present if names),
        }:
            self._checked(name)
        return History.read(self.path / HISTORY) if names else History()

    def checked_text(self, name: str) -> str:
        return self._checked(name).read_text("utf-8")

    def _as_asked(self, item: Item) -> Item:
        """A withheld item, without the file digests of clips that lost their tags.

        A run would record them, and the maintainer's folder would take its own files for other
        audio. The item's id covers the audio already.
        """

        def asked(clip: Clip) -> Clip:
            locked = self.lock.clips.get(clip.path)
            return clip.replace(sha256=None) if locked and locked.hides_original else clip

        return item.replace(audio=tuple(map(asked, item.audio)))

    def _checked(self, name: str) -> Path:
        """A text file whose content is as released. Its line ends do not matter for reading."""
        path, released = self._needed(name), self.header.files.get(name)
        if not self._is_sealed:
            name = HEADER
        elif released is None:
            raise InputError(f"{name} is not a part of the release {self.path}. Remove that file.")
        elif file_digest(path) == released.sha256 or released.differs_by_line_ends(path):
            return path
        raise InputError(
            f"{name} has changed since {self.path} was released. Copy or download it again."
        )

    @cached_property
    def _is_sealed(self) -> bool:
        return self.header.sealed() == self.header

    def _needed(self, name: str) -> Path:
        if not (path := self.file(name)).is_file():
            raise InputError(
                f"{name} is missing from the release {self.path}. Copy or download it again."
            )
        return path
