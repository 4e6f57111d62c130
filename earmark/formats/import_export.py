"""Importing a published benchmark into a folder of our own, and exporting one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.sources import Sources
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.corrections import corrections_log, lapsed, with_corrections
from earmark.benchmark.folder import BenchmarkFolder, audio_file_name
from earmark.benchmark.header import Omission, tool_versions
from earmark.benchmark.item import Clip, Item
from earmark.core.cache import Cache
from earmark.core.errors import InputError, counted
from earmark.core.files import copy_file
from earmark.core.folders import new_folder
from earmark.core.parallel import Workers
from earmark.core.progress import progress
from earmark.formats.format import Export, Format


@dataclass(frozen=True)
class ExportSummary:
    path: Path
    items: int
    notes: tuple[str, ...]


def import_into(
    source: Benchmark, folder: BenchmarkFolder, cache: Cache, workers: Workers
) -> Benchmark:
    """Copy the items and their audio. An item is kept even if its audio is missing."""
    folder.check_writable(source.name)
    if folder.plan_path.exists():
        raise InputError(f"{folder.path} holds a benchmark that was built. Choose another folder.")
    clips = {clip.path: clip for item in source.items for clip in item.clips}
    source.fetch_audio(clips.values())
    paths = {name: source.own_audio_path(clip) for name, clip in clips.items()}
    probed = Sources(cache, workers, "sha256").probe(filter(Path.is_file, paths.values()))
    stored: dict[str, Clip] = {}
    with folder.claimed(source.name), progress("Copying clips", len(probed)) as advance:
        for name, path in paths.items():
            if (span := probed.get(path)) is None or isinstance(span, UnreadableAudio):
                continue
            new_name = audio_file_name(span.digest, path.suffix.lower() or ".wav")
            if not cache.holds(folder.path / new_name, span.digest):
                copy_file(path, folder.path / new_name)
            stored[name] = Clip(path=new_name, sha256=span.digest, **span.shape._asdict())
            advance()
        header = source.header.replace(tools=tool_versions())
        if clips and not probed:
            header = header.replace(notes=(*header.notes, "no audio was found beside the metadata"))
        else:
            reasons = {p: e.reason for p, e in probed.items() if isinstance(e, UnreadableAudio)}
            omissions = {
                Omission(
                    task=item.task,
                    name=clip.path,
                    reason=reasons.get(paths[clip.path], "it does not exist"),
                    kind="unusable",
                ): None
                for item in source.items
                for clip in item.clips
                if clip.path not in stored
            }
            header = header.replace(left_out=(*header.left_out, *omissions))
        corrections = corrections_log(folder.path).read()
        items = tuple(with_corrections((with_clips(i, stored) for i in source.items), corrections))
        header = header.replace(notes=(*header.notes, *lapsed(items, corrections)))
        folder.write(header, items)
    return Benchmark(folder.path, header, items)


def with_clips(item: Item, files: Mapping[str, Clip]) -> Item:
    """Return the item with its clips replaced by `files`, which are listed by the old paths."""

    def moved(clip: Clip) -> Clip:
        file = files.get(clip.path)
        return clip.replace(**file.model_dump(exclude_unset=True)) if file else clip

    references = {name: moved(clip) for name, clip in (item.references or {}).items()}
    return item.replace(audio=tuple(map(moved, item.audio)), references=references or None)


def export_into(benchmark: Benchmark, layout: Format, path: Path) -> ExportSummary:
    with new_folder(path) as scratch:
        benchmark.fetch_audio(clip for item in benchmark.items for clip in item.clips)
        export = Export(benchmark, scratch)
        notes = list(layout.write(export))
    if missing := sorted(export.missing_audio):
        notes.append(f"{counted(len(missing), 'clip')} had no file to copy, such as {missing[0]}")
    return ExportSummary(path, len(benchmark.items), tuple(notes))
