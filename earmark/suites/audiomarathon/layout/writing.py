"""Writing a benchmark in the folders and files that AudioMarathon's own scripts expect."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any

import soundfile

from earmark.audio.samples import as_float
from earmark.audio.transcode import file_recipe
from earmark.benchmark.item import Item
from earmark.core.errors import InputError, counted
from earmark.core.storage.files import replacing, write_json, write_text
from earmark.formats.format import Export
from earmark.suites.audiomarathon.details import JoinedDetails
from earmark.suites.audiomarathon.layout.task_files import (
    ENVELOPE,
    LAYOUTS,
    TRANSCRIPTS,
    TaskLayout,
    option_named,
)


def write_release(export: Export) -> list[str]:
    items = export.benchmark.items
    tasks = {"asr", *(layout.task for layout in LAYOUTS)}
    fitting = [item for item in items if item.task in tasks and len(item.audio) == 1]
    if not fitting:
        raise InputError(
            f"{export.benchmark.name} has none of AudioMarathon's tasks "
            f"({', '.join(sorted(tasks))}). Choose another --format."
        )
    notes = list(_write_transcripts([item for item in fitting if item.task == "asr"], export))
    for layout in LAYOUTS:
        if members := [item for item in fitting if item.task == layout.task]:
            notes += _write_task(layout, members, export)
    left_out = Counter(item.task for item in items) - Counter(item.task for item in fitting)
    notes += [
        f"{task}: {counted(count, 'item')} left out, since the layout has no place for them"
        for task, count in left_out.items()
    ]
    if len({item.split for item in fitting}) > 1:
        notes.append("the layout has one split, so the benchmark's splits are merged")
    if any(item.timeline for item in fitting):
        notes.append("the layout has no place for timelines or sources")
    return notes


def _write_transcripts(items: Sequence[Item], export: Export) -> Iterator[str]:
    rounded = 0
    for number, item in enumerate(items):
        speaker, chapter = _plain(item.group), _plain(item.tags.get("chapter", 0))
        name = item.audio[0].published_path or f"{speaker}/{chapter}/{chapter}_{number:04d}.flac"
        relative, source = f"{TRANSCRIPTS}/{name}", export.benchmark.own_audio_path(item.audio[0])
        if item.answer is not None:
            write_text(export.path(relative).with_suffix(".txt"), item.answer)
        if source.is_file() and not item.audio[0].published_path:
            rounded += not _copy_as_flac(source, export.path(relative))
        else:
            export.copy_audio(item.audio[0], relative)
    if rounded:
        yield f"asr: {counted(rounded, 'clip')} rounded to 24 bits, the most that FLAC holds here"


def _copy_as_flac(source: Path, destination: Path) -> bool:
    """Write the audio as FLAC, and return whether the samples stayed exactly the same."""
    recipe, locations = file_recipe(source)
    rate_hz, channels, _ = recipe.shape
    original = soundfile.info(source).subtype
    subtype = "PCM_16" if original == "PCM_16" else "PCM_24"
    with (
        replacing(destination) as scratch,
        soundfile.SoundFile(scratch, "w", rate_hz, channels, subtype, format="FLAC") as file,
    ):
        for block in recipe.blocks(locations):
            file.write(block if block.dtype.kind == "i" else as_float(block).clip(-1, 1))
    return bool(subtype == original)


def _write_task(layout: TaskLayout, items: Sequence[Item], export: Export) -> Iterator[str]:
    audio_folder = PurePosixPath(layout.file).parent / layout.audio_folders[0]
    rows, envelope = [], {} if items[0].published else _envelope(layout, items)
    times_asked: Counter[str] = Counter()
    for item in items:
        rest: dict[str, Any] = dict(
            item.published or _fields(layout, item, times_asked[item.group])
        )
        times_asked[item.group] += 1
        envelope = rest.pop(ENVELOPE, envelope)
        path = item.audio[0].published_path or _audio_name(layout, item)
        export.copy_audio(item.audio[0], str(audio_folder / path.replace("\\", "/")))
        answer = _published_answer(layout, item, rest.pop(layout.answer_field, None))
        row = {layout.path_field: path, "question": item.question, **_options(layout, item.choices)}
        rows.append(row | {layout.answer_field: answer} | rest)
    content: object = rows
    if layout.rows_field:
        content = {**envelope, layout.rows_field: rows}
    write_json(export.path(layout.file), content)
    if odd := sum(len(item.choices) != layout.options for item in items):
        yield (
            f"{layout.task}: AudioMarathon's scripts expect {layout.options} options, and "
            f"{counted(odd, 'item has', 'items have')} another number"
        )


def _fields(layout: TaskLayout, item: Item, place_in_group: int) -> dict[str, Any]:
    """Make the fields of a released row, apart from the question, for an item that was built."""
    fields: dict[str, Any] = {"task_name": layout.title or layout.task, "dataset_name": "Earmark"}
    if layout.label:
        fields[layout.label[1]] = _label(layout, item)
    if layout.group_field:
        fields[layout.group_field] = item.group
    match layout.task:
        case "scr":
            fields["question_idx"] = place_in_group
        case "ser" if total := re.match(r"[\d,]+", item.answer or ""):
            fields["entity_count"] = int(total[0].replace(",", ""))
            fields["source_count"] = len(item.audio[0].sources)
        case "sed":
            marks = JoinedDetails.of(item).marks
            fields["primary_event"] = fields["path_extracted_event"] = _label(layout, item)
            fields["all_events"] = sorted({_label(layout, item), *(m.label for m in marks)})
        case "sd":
            fields["duration_seconds"] = item.audio[0].duration_s
        case "sar":  # a clip may span several ages within its band
            fields["speaker_age"] = None
    return fields | {"uniq_id": item.id}


def _envelope(layout: TaskLayout, items: Sequence[Item]) -> dict[str, Any]:
    labels = Counter(_label(layout, item).lower() for item in items)
    metadata: dict[str, float] = {"total_samples": len(items)}
    for label in ("real", "fake") if layout.task == "sd" else ():
        metadata[f"{label}_samples"] = labels[label]
        metadata[f"{label}_ratio"] = 100 * labels[label] / len(items)
    return {"metadata": metadata}


def _options(layout: TaskLayout, choices: Sequence[str]) -> dict[str, Any]:
    lettered = dict(zip(ascii_uppercase, choices, strict=False))
    if layout.task == "scr":
        return {"options": list(choices)}
    if layout.task == "sed":
        return {"choices": lettered}
    return {f"choice_{letter.lower()}": choice for letter, choice in lettered.items()}


def _published_answer(layout: TaskLayout, item: Item, published: object) -> object:
    if published is not None and option_named(str(published), item.choices) == item.answer:
        return published
    if layout.answer_is_text or item.answer not in item.choices:
        return item.answer
    return ascii_uppercase[item.choices.index(item.answer)]


def _audio_name(layout: TaskLayout, item: Item) -> str:
    """The scripts read some labels and levels from the folder's name."""
    if layout.label:
        folder = _label(layout, item).lower() if layout.task == "sd" else _label(layout, item)
    else:
        folder = item.group if layout.answer_is_text else str(item.tags.get("level", "clips"))
    return f"{_plain(folder)}/{PurePosixPath(item.audio[0].path).name}"


def _label(layout: TaskLayout, item: Item) -> str:
    return str(item.tags.get(layout.label[0] if layout.label else "", item.answer))


def _plain(name: object) -> str:
    return re.sub(r"[^\w-]+", "_", str(name))[:80]
