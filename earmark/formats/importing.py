"""Copying a benchmark into a folder of our own, without losing what that folder already holds."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.withdrawals import without_withdrawn
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.stored.header import Omission, tool_versions
from earmark.benchmark.stored.history import History
from earmark.benchmark.stored.writing import FolderWriter
from earmark.core.errors import counted
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file

_ABSENT = "it does not exist"
_FILE_FIELDS = {"path", "sha256", "rate_hz", "channels", "frames"}


class CopiedClips(NamedTuple):
    """Everything is listed by the clip's path in the source."""

    files: dict[str, Clip]
    #: The files that the source has lost, and that the folder still has.
    kept: dict[str, Clip]
    #: Why each of the other clips has no file.
    failures: dict[str, str]


def import_into(
    source: Benchmark, history: History, writer: FolderWriter, workers: Workers
) -> None:
    """Prepare the items and copy their audio. An item is kept even if its audio is missing."""
    check_clip_paths(source)
    with Cache() as cache:
        files, kept, failures = copy_clips(source, writer.folder, cache, workers)
        at_hand = files | kept
        items = [with_clips(item, at_hand) for item in source.items]
        writer.add_history(history)
        writer.inherit_settings(history.settings)
        items = without_withdrawn(items, writer.path, writer.prepared.items.log(), cache, workers)
    notes = list(source.header.notes)
    if withdrawn := len(source) - len(items):
        notes.append(f"left out {counted(withdrawn, 'item')} with a withdrawn recording")
    if kept:
        notes.append(f"kept {counted(len(kept), 'clip')} that the source no longer has")
    omissions = _omissions(source.items, failures)
    if omissions and not files and not kept and set(failures.values()) == {_ABSENT}:
        notes, omissions = [*notes, "no audio was found beside the metadata"], []
    header = source.header.replace(
        tools=tool_versions(),
        notes=list(dict.fromkeys(notes)),
        left_out=(*source.header.left_out, *omissions),
    )
    writer.set_items(header, items, history.plan or None)


def check_clip_paths(source: Benchmark) -> None:
    """Refuse a clip that lies outside the source, before anything is copied."""
    for clip in () if source.supply else (clip for item in source.items for clip in item.clips):
        source.own_audio_path(clip)


def copy_clips(
    source: Benchmark, folder: BenchmarkFolder, cache: Cache, workers: Workers
) -> CopiedClips:
    clips = {clip.path: clip for item in source.items for clip in item.clips}
    source.fetch_audio(clips.values())
    paths = {name: source.own_audio_path(clip) for name, clip in clips.items()}
    probed = Sources(cache, workers, "sha256").probe(p for p in paths.values() if p.is_file())
    files, failures = {}, {}
    with progress("Copying clips", len(probed)) as advance:
        for name, path in paths.items():
            if (span := probed.get(path)) is None or isinstance(span, UnreadableAudio):
                failures[name] = span.reason if span else _ABSENT
            elif clips[name].sha256 not in (None, span.digest):
                failures[name] = "it has changed since it was built or imported"
            else:
                new_name = audio_file_name(span.digest, path.suffix.lower() or ".wav")
                if not cache.holds(folder.path / new_name, span.digest):
                    copy_file(path, folder.path / new_name)
                files[name] = Clip(path=new_name, sha256=span.digest, **span.shape._asdict())
                advance()
    kept = _kept_clips(source, failures, folder, cache)
    return CopiedClips(
        files, kept, {name: why for name, why in failures.items() if name not in kept}
    )


def with_clips(item: Item, files: Mapping[str, Clip]) -> Item:
    """Return the item with its clips replaced by `files`, which are listed by the old paths."""

    def moved(clip: Clip) -> Clip:
        file = files.get(clip.path)
        return clip.replace(**file.model_dump(exclude_unset=True)) if file else clip

    references = {name: moved(clip) for name, clip in (item.references or {}).items()}
    return item.replace(audio=tuple(map(moved, item.audio)), references=references or None)


def _kept_clips(
    source: Benchmark, failed: Collection[str], folder: BenchmarkFolder, cache: Cache
) -> dict[str, Clip]:
    """The folder's own files for the clips that can no longer be copied."""
    if not (failed and folder.is_finished):
        return {}
    # A table's ids may have changed, so its clips are known by their paths.
    held = {}
    for clip in (clip for item in folder.items.uncorrected() for clip in item.clips if clip.sha256):
        held[clip.sha256] = held[clip.published_path] = clip
    kept = {}
    for new in (clip for item in source.items for clip in item.clips if clip.path in failed):
        old = held.get(new.sha256 or new.published_path or "")
        if old and cache.holds(folder.path / old.path, old.sha256 or ""):
            kept[new.path] = Clip(**old.model_dump(include=_FILE_FIELDS))
    return kept


def _omissions(items: Sequence[Item], failures: Mapping[str, str]) -> list[Omission]:
    omissions = (
        Omission(task=item.task, name=clip.path, reason=failures[clip.path], kind="unusable")
        for item in items
        for clip in item.clips
        if clip.path in failures
    )
    return list(dict.fromkeys(omissions))
