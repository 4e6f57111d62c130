"""Open a benchmark on the Hub in its authors' layout. Audio is downloaded only when needed."""

import logging
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO
from unicodedata import normalize

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.benchmark.benchmark import AudioSupply, Benchmark
from earmark.benchmark.item import Clip
from earmark.core.digests import digest_of
from earmark.core.errors import EarmarkError, InputError, counted
from earmark.core.plugins import plugin_names
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file, path_inside, replacing
from earmark.formats.format import load_format, recognise_format
from earmark.formats.hub import HubSnapshot
from earmark.formats.questions.data_sets import CARD, DataFiles, data_files, is_alone, subsets_of
from earmark.formats.table import ChoiceTable

_log = logging.getLogger(__name__)

_ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
_DOWNLOADS_AT_ONCE = 8


def read_published(snapshot: HubSnapshot, options: Mapping[str, object]) -> Benchmark:
    """Let the layout read the real metadata, with empty files in place of the audio."""
    within, options = snapshot.address.within, dict(options)
    if within.endswith(".parquet") and within in snapshot.names:
        return _read_table(snapshot, options)
    with tempfile.TemporaryDirectory() as scratch:
        skeleton = Path(scratch).resolve()
        for name in snapshot.names:
            if PurePosixPath(name).suffix.lower() in AUDIO_SUFFIXES:
                (path := path_inside(skeleton, name)).parent.mkdir(parents=True, exist_ok=True)
                path.touch()
        if own := options.pop("metadata", None):
            if not Path(str(own)).is_file():
                raise InputError(f"--option metadata: {own} is not a file.")
            copy_file(Path(str(own)), start := path_inside(skeleton / within, Path(str(own)).name))
        else:
            start = path_inside(skeleton, within)
            for name, file in _downloaded(snapshot, _metadata_names(snapshot), "metadata"):
                copy_file(file, path_inside(skeleton, name))
        layout = recognise_format(start) if start.exists() else None
        if layout in (None, ChoiceTable) and not own and _holds_a_table(snapshot, layout):
            return _read_table(snapshot, options)
        if layout is None:
            raise InputError(
                f"{snapshot.address} holds no release, and no metadata in a layout that Earmark "
                f"reads ({', '.join(plugin_names('formats'))}). If its metadata is published "
                f"elsewhere, run: earmark import {snapshot.address} --option metadata=FILE -o BENCH"
            )
        if not issubclass(layout, ChoiceTable):
            options.pop("tags", None)  # A prompt's template asks for them, whatever the layout.
        benchmark = layout(options).read(start)
        base = benchmark.root.resolve().relative_to(skeleton).as_posix()
    supply = _HubAudio(snapshot, base, [clip for item in benchmark.items for clip in item.clips])
    return replace(benchmark, root=snapshot.folder / base, supply=supply)


def _names_within(snapshot: HubSnapshot, folder: str) -> list[str]:
    prefix = f"{folder}/" if folder else ""
    return [name.removeprefix(prefix) for name in snapshot.names if name.startswith(prefix)]


def _holds_a_table(snapshot: HubSnapshot, layout: object) -> bool:
    within = snapshot.address.within
    if within in snapshot.names:
        return layout is ChoiceTable
    snapshot.download(str(PurePosixPath(within, CARD)))
    return bool(subsets_of(snapshot.folder / within, _names_within(snapshot, within)))


def _read_table(snapshot: HubSnapshot, options: Mapping[str, object]) -> Benchmark:
    """Embedded audio is downloaded at once, with its table. Other audio waits until it is used."""
    layout, within = ChoiceTable(options), snapshot.address.within
    path, files = snapshot.folder / within, DataFiles()
    if within in snapshot.names:
        base, names = str(PurePosixPath(within).parent), [within]
        alone = is_alone(PurePosixPath(within), snapshot.names)
    else:
        files = data_files(
            path, _names_within(snapshot, within), layout.options.subset, snapshot.address
        )
        base, names, alone = within, [str(PurePosixPath(within, n)) for n in files], len(files) == 1
    _downloaded(snapshot, names, "tables")
    benchmark = layout.read_files(path, files, alone, partial(_HubAudio, snapshot, base))
    if within in snapshot.names and not within.endswith(".parquet"):
        return benchmark
    name = snapshot.address.repo.partition("/")[2]
    return replace(benchmark, header=benchmark.header.replace(name=name))


def _metadata_names(snapshot: HubSnapshot) -> list[str]:
    within = snapshot.address.within
    if within in snapshot.names:
        return [within]
    patterns = {each for name in plugin_names("formats") for each in load_format(name).METADATA}
    prefix = f"{within}/" if within else ""

    def is_metadata(name: str) -> bool:
        return any(
            fnmatchcase(spelling, pattern) and spelling.count("/") == pattern.count("/")
            for pattern in patterns
            for spelling in (name, name.removeprefix(prefix))
        )

    return [name for name in snapshot.names if name.startswith(prefix) and is_metadata(name)]


def _downloaded(snapshot: HubSnapshot, names: Sequence[str], noun: str) -> list[tuple[str, Path]]:
    files = []
    with (
        ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads,
        progress(f"Downloading {noun}", len(names)) as advance,
    ):
        for name, file in zip(names, threads.map(snapshot.download, names), strict=True):
            files += [(name, file)] if file else []
            advance()
    return files


class _HubAudio(AudioSupply):
    """Each clip is a file of the repository, or a member of one of its archives."""

    def __init__(self, snapshot: HubSnapshot, base: str, clips: Iterable[Clip]) -> None:
        self._snapshot = snapshot
        self._base = base
        self._cache = Cache()
        self._clips = list(clips)
        self._unopened = sorted(name for name in snapshot.names if name.endswith(_ARCHIVES))

    def place(self, clip: Clip) -> Path:
        if (name := self._name(clip)) in self._snapshot.names:
            return self._snapshot.folder / name
        key = digest_of([self._snapshot.address.repo, self._snapshot.folder.name, name])
        return self._cache.path("unpacked", key, PurePosixPath(name).suffix)

    def fetch(self, clips: Sequence[Clip]) -> None:
        names = [name for name in map(self._name, clips) if name in self._snapshot.names]
        _downloaded(self._snapshot, names, "clips")
        while self._unopened and (missing := self._not_unpacked(clips)):
            name = self._unopened.pop(0)
            _log.warning("Looking in %s for %s.", name, counted(len(missing), "clip"))
            if archive := self._snapshot.download(name):
                self._unpack(name, archive)

    def _name(self, clip: Clip) -> str:
        folder = self._snapshot.folder
        name = path_inside(folder / self._base, clip.path).relative_to(folder).as_posix()
        # A table in a subfolder may give its paths from the top of the repository.
        spellings = (name, normalize("NFC", name), normalize("NFD", name), clip.path)
        return next((each for each in spellings if each in self._snapshot.names), name)

    def _not_unpacked(self, clips: Iterable[Clip]) -> dict[str, Path]:
        places = {self._name(clip): self.place(clip) for clip in clips}
        return {
            name: place
            for name, place in places.items()
            if name not in self._snapshot.names and not place.is_file()
        }

    def _unpack(self, name: str, archive: Path) -> None:
        """Unpack every clip that an item needs, in one pass.

        Member names are never used as paths.
        """
        missing, beside = self._not_unpacked(self._clips), PurePosixPath(name).parent
        as_folder = beside / PurePosixPath(name).name.partition(".")[0]
        try:
            for member, stream in _members(name, archive):
                parts = PurePosixPath(member).parts
                spellings = (beside / member, as_folder / member, beside.joinpath(*parts[1:]))
                if place := next(filter(None, (missing.get(str(s)) for s in spellings)), None):
                    with replacing(place) as scratch, scratch.open("wb") as file:
                        shutil.copyfileobj(stream, file)
        except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise EarmarkError(f"{archive} is damaged ({error}). Delete it and retry.") from error


def _members(name: str, archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield the regular files of an archive. Links are never followed."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                with zipped.open(entry) as content:
                    yield entry.filename, content
    else:
        with tarfile.open(archive, "r|*") as tarred:
            for member in tarred:
                if member.isfile() and (stream := tarred.extractfile(member)):
                    yield member.name, stream
