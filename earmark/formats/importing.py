"""Copying a benchmark into a folder of our own, without losing what that folder already holds."""

from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.withdrawals import without_withdrawn
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.stored.header import Omission, tool_versions
from earmark.benchmark.stored.history import History
from earmark.core.errors import InputError, counted
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file, write_text

_ABSENT = "it does not exist"


def check_same_source(source: Benchmark, address: str, folder: BenchmarkFolder) -> None:
    """Refuse a folder whose items came from somewhere else.

    The source may have moved, so a folder also counts as its own if most of the items are equal.
    """
    folder.check_writable(source.name)
    if not folder.is_finished:
        return
    earlier_address = folder.source_path.read_text("utf-8") if folder.source_path.exists() else None
    if earlier_address == f"{address}\n":
        return
    if folder.plan_path.exists() and earlier_address is None:
        raise InputError(f"{folder.path} holds a benchmark that was built. Choose another folder.")
    held = [_text_of(item) for item in folder.items.uncorrected()]
    shared = len(set(held).intersection(map(_text_of, source.items)))
    if 2 * shared <= len(held):
        origin = f" ({earlier_address.strip()})" if earlier_address else ""
        raise InputError(
            f"{folder.path} was imported from another source{origin}: only {shared:,} of its "
            f"{counted(len(held), 'item')} are in {address}. Nothing was written. Choose another "
            "folder."
        )


def import_into(
    source: Benchmark, address: str, history: History, folder: BenchmarkFolder, workers: Workers
) -> Benchmark:
    """Copy the items and their audio. An item is kept even if its audio is missing."""
    check_clip_paths(source)
    with Cache() as cache, folder.claimed(source.name):
        folder.check_no_hand_edits()
        earlier = list(folder.items.uncorrected()) if folder.is_finished else []
        files, failures = copy_clips(source, folder, cache, workers)
        kept = _kept_clips(source, files, earlier, folder)
        items = [with_clips(item, files | kept) for item in source.items]

        history.add_to(folder.path)
        items = without_withdrawn(items, folder.path, folder.items.log(), cache, workers)
        notes = list(source.header.notes)
        if withdrawn := len(source) - len(items):
            notes.append(f"left out {counted(withdrawn, 'item')} with a withdrawn recording")
        if kept:
            notes.append(f"kept {counted(len(kept), 'clip')} that the source no longer has")
        omissions = _omissions(source.items, failures, kept)
        if omissions and not files and not kept and set(failures.values()) == {_ABSENT}:
            notes, omissions = [*notes, "no audio was found beside the metadata"], []
        header = source.header.replace(
            tools=tool_versions(),
            notes=list(dict.fromkeys(notes)),
            left_out=(*source.header.left_out, *omissions),
        )
        write_text(folder.source_path, address)
        folder.write(header, items, history.plan or None)
    return folder.read()


def check_clip_paths(source: Benchmark) -> None:
    """Refuse a clip that lies outside the source, before any folder is made."""
    for clip in () if source.supply else (clip for item in source.items for clip in item.clips):
        source.own_audio_path(clip)


def copy_clips(
    source: Benchmark, folder: BenchmarkFolder, cache: Cache, workers: Workers
) -> tuple[dict[str, Clip], dict[str, str]]:
    """By each clip's path in the source: its file in the folder, or why it has none."""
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
    return files, failures


def with_clips(item: Item, files: Mapping[str, Clip]) -> Item:
    """Return the item with its clips replaced by `files`, which are listed by the old paths."""

    def moved(clip: Clip) -> Clip:
        file = files.get(clip.path)
        return clip.replace(**file.model_dump(exclude_unset=True)) if file else clip

    references = {name: moved(clip) for name, clip in (item.references or {}).items()}
    return item.replace(audio=tuple(map(moved, item.audio)), references=references or None)


def _text_of(item: Item) -> tuple[object, ...]:
    """In a table without ids, a new row changes the ids of all that follow it."""
    names = [
        PureWindowsPath(clip.published_path).name for clip in item.audio if clip.published_path
    ]
    return (*(names or [item.id]), item.question, item.choices, item.answer)


def _kept_clips(
    source: Benchmark, copied: Mapping[str, Clip], earlier: Sequence[Item], folder: BenchmarkFolder
) -> dict[str, Clip]:
    """The files of an earlier import, for the clips that can no longer be copied."""
    by_id, kept = {item.id: item for item in earlier}, {}
    for item in (item for item in source.items if item.id in by_id):
        for new, old in zip(item.clips, by_id[item.id].clips, strict=False):
            is_same = new.published_path == old.published_path and new.sha256 in (None, old.sha256)
            is_at_hand = old.sha256 and (folder.path / old.path).is_file()
            if new.path not in copied and is_same and is_at_hand:
                kept[new.path] = old
    return kept


def _omissions(
    items: Sequence[Item], failures: Mapping[str, str], kept: Mapping[str, Clip]
) -> list[Omission]:
    omissions = (
        Omission(task=item.task, name=clip.path, reason=failures[clip.path], kind="unusable")
        for item in items
        for clip in item.clips
        if clip.path in failures and clip.path not in kept
    )
    return list(dict.fromkeys(omissions))
