"""Check a release or a benchmark against its digests, and list what differs."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from earmark.audio.decode import measure
from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.core.digests import file_digest
from earmark.core.errors import InputError, counted
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.release.contents import public_sources, recipes_of
from earmark.release.diffing import diff_items
from earmark.release.folder import CHANGED_LINE_ENDS, HEADER, ITEMS, LOCK, Release
from earmark.release.lock import changed_sources
from earmark.release.privacy.scrubbing import Scrubber
from earmark.release.shards import packed_clips

#: A rebuilt benchmark's header lists its missing or changed sources under this task name.
SOURCES_TASK = "sources"


class Difference(Record):
    kind: Literal["file", "clip", "source", "item"]
    name: str
    problem: str
    items: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind} {self.name}: {self.problem}" + (
            f" (in {', '.join(self.items)})" if self.items else ""
        )


class Verification(Record):
    format_version: int = 1
    #: What was compared, in words.
    checked: str
    differences: tuple[Difference, ...]
    notes: tuple[str, ...] = ()

    @property
    def is_equal(self) -> bool:
        return not self.differences


def verify_release(release: Release) -> Verification:
    header = release.header
    digests = _digests([release.file(name) for name in header.files])
    problems = {
        name: problem
        for (name, file), found in zip(header.files.items(), digests, strict=True)
        if (problem := _problem(file.sha256, found))
    }
    for name in problems:
        if (path := release.file(name)).is_file() and header.files[name].differs_by_line_ends(path):
            problems[name] = CHANGED_LINE_ENDS
    if header.sealed() != header:
        problems[HEADER] = "it has changed since it was released"
    # `datasets` would load a stray shard as part of its split.
    shards = {
        path.relative_to(release.path).as_posix() for path in release.path.glob("data/*.par*")
    }
    problems |= dict.fromkeys(sorted(shards - header.files.keys()), "it is not part of the release")
    differences = [Difference(kind="file", name=n, problem=p) for n, p in problems.items()]
    if problems and not {HEADER, LOCK, ITEMS} & problems.keys():
        differences += _damaged_clips(release, problems.keys() & header.files.keys())
    note = "It holds no audio. `earmark rebuild` renders that and compares it with the lock."
    return Verification(
        checked=f"{counted(len(header.files) + 1, 'file')} of version {header.version}",
        differences=tuple(differences),
        notes=(note,) if header.recipes_only else (),
    )


def _damaged_clips(release: Release, names: Iterable[str]) -> Iterator[Difference]:
    """Find the damaged clips. Every row is read, because a shared clip is stored in each row."""
    from pyarrow import ArrowException, parquet

    for name in sorted(name for name in names if name.endswith(".parquet")):
        shard = release.file(name)
        lost = {
            path
            for path, clip in release.lock.clips.items()
            if clip.place and clip.place.shard == name
        }
        damaged = defaultdict(list)
        try:
            row_groups = parquet.read_metadata(shard).num_row_groups
        except (OSError, ArrowException):
            row_groups = 0
        for row_group in range(row_groups):
            try:
                packed = list(packed_clips(shard, row_group))
            except ValueError:
                continue
            for id_, path, content in packed:
                lost.discard(path)
                locked = release.lock.clips.get(path)
                if locked and hashlib.sha256(content).hexdigest() != locked.sha256:
                    damaged[path].append(id_)
        for path, ids in damaged.items():
            yield Difference(kind="clip", name=path, problem="its bytes differ", items=tuple(ids))
        items_by_clip = _items_by_clip(release.read().items) if lost else {}
        for path in sorted(lost):
            problem = f"it cannot be read from {name}"
            yield Difference(
                kind="clip", name=path, problem=problem, items=items_by_clip.get(path, ())
            )


def check_clips(benchmark: Benchmark, against: Release | None = None) -> Verification:
    """Hash every clip again.

    The cache would not notice damage that leaves the file's times unchanged.
    """
    clips = {clip.path: clip for item in benchmark.items for clip in item.clips}
    has_own_digests = benchmark.supply and benchmark.supply.DIGESTS_ON_READING
    if has_own_digests and any(clip.sha256 for clip in clips.values()) and not against:
        raise InputError(
            f"{benchmark.name} holds no release, only a table, so there are no stored digests to "
            "compare its audio with. To check the audio itself, run `earmark qa`."
        )
    benchmark.fetch_audio(clips.values())
    paths = [benchmark.audio_path(clip) for clip in clips.values()]
    items_by_clip = _items_by_clip(benchmark.items)
    differences = [
        Difference(kind="clip", name=clip.path, problem=problem, items=items_by_clip[clip.path])
        for clip, path, found in zip(clips.values(), paths, _digests(paths), strict=True)
        if (problem := _clip_problem(clip, path, found))
    ]
    if differences:
        sources = (each for each in benchmark.header.left_out if each.task == SOURCES_TASK)
        differences[:0] = (
            Difference(kind="source", name=s.name, problem=s.reason) for s in sources
        )
    differences += _hand_edits(benchmark)
    checked, notes = counted(len(clips), "clip"), []
    if unlocked := sum(not clip.sha256 for clip in clips.values()):
        notes.append(
            f"For {counted(unlocked, 'clip')} without a digest, the only check was that the audio "
            "opens."
        )
    if against:
        differences += _differences_from_release(benchmark, against)
        checked += f", and {counted(len(benchmark.items), 'item')} with {against.header.version}"
    return Verification(checked=checked, differences=tuple(differences), notes=tuple(notes))


def _hand_edits(benchmark: Benchmark) -> Iterator[Difference]:
    for edit in benchmark.hand_edits:
        problem = f"{edit.summary}; to keep that, run: earmark fix {benchmark.root} --adopt"
        yield Difference(kind="item", name=edit.id, problem=problem)


def _differences_from_release(benchmark: Benchmark, release: Release) -> Iterator[Difference]:
    """Yield the differences between an independent build and the release."""
    if not (intact := verify_release(release)).is_equal:
        raise InputError(f"the release itself is damaged: {intact.differences[0]}")
    scrubber = Scrubber(benchmark, {})
    with Cache() as cache, Workers() as workers:
        plans = recipes_of(benchmark).values()
        names = public_sources(benchmark, plans, scrubber, Sources(cache, workers))
    for name in sorted(set(changed_sources(release.lock, names))):
        yield Difference(
            kind="source",
            name=name,
            problem="it is not the file that the release used",
        )
    shown = Benchmark(benchmark.root, benchmark.header, tuple(map(scrubber.item, benchmark.items)))
    diff = diff_items(release.read(), shown)
    for ids, problem in ((diff.removed, "it is missing"), (diff.added, "it is not in the release")):
        yield from (Difference(kind="item", name=id_, problem=problem) for id_ in ids)
    for change in diff.changed:
        yield Difference(
            kind="item", name=change.id, problem=f"differs in {', '.join(change.fields)}"
        )


def _clip_problem(clip: Clip, path: Path, found: str | None) -> str | None:
    if clip.sha256 or found is None:
        return _problem(clip.sha256, found)
    try:
        measure(path)
    except UnreadableAudio as error:
        return error.reason
    return None


def _problem(expected: str | None, found: str | None) -> str | None:
    if found is None:
        return "it is missing"
    return None if found == expected else "its bytes differ"


def _digests(paths: Sequence[Path]) -> list[str | None]:
    digests = []
    with ThreadPoolExecutor(4) as threads, progress("Reading files", len(paths)) as advance:
        for digest in threads.map(lambda p: file_digest(p) if p.is_file() else None, paths):
            digests.append(digest)
            advance()
    return digests


def _items_by_clip(items: Iterable[Item]) -> dict[str, tuple[str, ...]]:
    items_by_clip: dict[str, dict[str, None]] = defaultdict(dict)
    for item in items:
        for clip in item.clips:
            items_by_clip[clip.path][item.id] = None
    return {path: tuple(ids) for path, ids in items_by_clip.items()}
