"""Reading the release. Its faults are kept, so that scores match the published ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from string import ascii_lowercase
from typing import Any

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item, Tag, item_id
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, counted, listing
from earmark.core.storage.files import writable
from earmark.core.text import natural_order
from earmark.corpora.corpus import TEXT, name_within
from earmark.corpora.librispeech import LIBRISPEECH
from earmark.suites.audiomarathon.layout.task_files import (
    ENVELOPE,
    LAYOUTS,
    TaskLayout,
    option_named,
    read_rows,
    task_files,
    transcripts_folder,
)

_TRANSCRIBE = "Write down every word spoken in this recording, from start to end."
_METRO_STATION = "Metro station - metro_station"
_MOST_NAMED_FILES = 50
_OPTION_FIELD = re.compile(r"choice_[a-z]|choices|options")


def read_release(
    path: Path, repair_metro_station: bool, leave_out_missing_audio: bool
) -> Benchmark:
    root = path if path.is_dir() else path.parent
    folder = transcripts_folder(path)
    items = list(_transcripts(folder, root)) if folder else []
    problems: list[str] = []
    for layout, file in task_files(path):
        items += _task_items(layout, file, root, problems)
    if problems:
        raise InputError(
            listing(f"{counted(len(problems), 'row')} must be corrected or removed", problems)
        )
    notes = []
    if missing := _without_audio(items, root):
        notes.append(_missing_audio_note(missing, leave_out_missing_audio))
        if leave_out_missing_audio:
            ids = {item.id for item in missing}
            items = [item for item in items if item.id not in ids]
    if misfiled := sum(map(_is_misfiled_station, items)):
        clips = counted(misfiled, "metro_station clip")
        if repair_metro_station:
            items = [_repaired(item) if _is_misfiled_station(item) else item for item in items]
            notes.append(f"asc: repaired the answer of {clips}, so scores differ from the paper's")
        else:
            notes.append(
                f"asc: the published answer is wrong for {clips}; import with --option "
                "repair_metro_station=true to repair it"
            )
    if without_answer := [
        item.id for item in items if item.choices and item.answer not in item.choices
    ]:
        notes.append(
            f"the answer is not one of the options in {counted(len(without_answer), 'item')}, "
            f"such as {without_answer[0]}"
        )
    present = {item.task for item in items}
    absent = [task for task in ("asr", *(k.task for k in LAYOUTS)) if task not in present]
    if absent and path.is_dir():
        notes.append(f"no items were found for {', '.join(absent)}")
    header = Header(name="audiomarathon", protocol="audiomarathon", notes=tuple(notes))
    return Benchmark(root, header, tuple(items))


def _without_audio(items: Sequence[Item], root: Path) -> list[Item]:
    """The items whose file is missing. If all are, the audio was just not downloaded."""
    missing = [item for item in items if not (root / item.audio[0].path).is_file()]
    return missing if len(missing) < len(items) else []


def _missing_audio_note(missing: Sequence[Item], is_left_out: bool) -> str:
    paths = list(dict.fromkeys(item.audio[0].path for item in missing))
    more = f" and {len(paths) - _MOST_NAMED_FILES:,} more" if len(paths) > _MOST_NAMED_FILES else ""
    items = counted(len(missing), "item")
    effect = (
        f"{items} left out, as the published scripts skip them"
        if is_left_out
        else f"{items} cannot be asked and will count as wrong; import with --option "
        "leave_out_missing_audio=true to leave them out"
    )
    return (
        f"the metadata lists {counted(len(paths), 'audio file')} that the folder does not contain "
        f"({', '.join(paths[:_MOST_NAMED_FILES])}{more}): {effect}"
    )


def _transcripts(folder: Path, root: Path) -> Iterator[Item]:
    for recording in sorted(LIBRISPEECH.read(folder, TEXT), key=lambda r: natural_order(r.name)):
        yield Item(
            id=f"asr-{recording.path.stem}",
            task="asr",
            question=_TRANSCRIBE,
            answer=recording.text,
            audio=(Clip(path=name_within(root, recording.path), published_path=recording.name),),
            tags={"speaker": recording.tags["speaker"], "chapter": recording.tags["chapter"]},
            group=recording.tags["speaker"],
        )


def _task_items(layout: TaskLayout, file: Path, root: Path, problems: list[str]) -> list[Item]:
    rows, envelope = read_rows(file)
    numbers = Counter(str(row.get("uniq_id")) for row in rows if isinstance(row, dict))
    is_numbered = "None" not in numbers and len(numbers) == len(rows)
    items: list[Item] = []
    times_seen: Counter[str] = Counter()
    for number, row in enumerate(rows, 1):
        try:
            item = _item(layout, row, file.parent, root, is_numbered)
        except ValueError as error:
            problems.append(f"{file}, row {number}: {error}")
            continue
        times_seen[item.id] += 1
        if times_seen[item.id] > 1:
            item = item.replace(id=f"{item.id}-{times_seen[item.id]}")
        if envelope and not items:
            item = item.replace(published={**(item.published or {}), ENVELOPE: envelope})
        items.append(item)
    return items


def _item(layout: TaskLayout, row: Any, folder: Path, root: Path, is_numbered: bool) -> Item:
    if not isinstance(row, dict):
        raise ValueError("it is not a JSON object")
    needed = (layout.path_field, "question", layout.answer_field)
    if missing := [name for name in needed if row.get(name) in (None, "")]:
        raise ValueError(f"it has no {' or '.join(missing)}")
    if len(choices := _choices(row)) < 2:
        raise ValueError("it has fewer than two options")
    path, question, answer = (writable(str(row[name])) for name in needed)
    places = [folder / base / path.replace("\\", "/") for base in layout.audio_folders]
    audio = next((place for place in places if place.is_file()), places[0])
    tags: dict[str, Tag] = {}
    if layout.label and row.get(layout.label[1]) is not None:
        tags[layout.label[0]] = str(row[layout.label[1]])
    if layout.task == "scr" and (level := re.search("high|middle", path)):
        tags["level"] = level[0]
    rest = {k: v for k, v in row.items() if k not in needed[:2] and not _OPTION_FIELD.fullmatch(k)}
    return Item(
        id=_id(layout, row, path, is_numbered),
        task=layout.task,
        question=question,
        choices=choices,
        answer=option_named(answer, choices),
        audio=(Clip(path=name_within(root, audio), published_path=path),),
        tags=tags,
        group=_group(layout, row, path),
        published=rest,
    )


def _choices(row: dict[str, Any]) -> tuple[str, ...]:
    listed = row.get("options") or row.get("choices")
    if isinstance(listed, dict):
        listed = [listed[letter] for letter in sorted(listed)]
    if not isinstance(listed, list):
        listed = [row.get(f"choice_{letter}") for letter in ascii_lowercase]
        while listed and listed[-1] in (None, ""):
            listed.pop()
    return tuple(writable("" if choice is None else str(choice)) for choice in listed)


def _id(layout: TaskLayout, row: dict[str, Any], path: str, is_numbered: bool) -> str:
    """Every task numbers its rows from 0, and some repeat their numbers."""
    task = layout.task
    if is_numbered:
        return f"{task}-{str(row['uniq_id']).removeprefix(f'{task}-')}"
    if task == "scr":
        return f"scr-{row.get('article_id', path)}-{row.get('question_idx', 0)}"
    return item_id(task, path)


def _group(layout: TaskLayout, row: dict[str, Any], path: str) -> str:
    if layout.group_field and row.get(layout.group_field) is not None:
        return str(row[layout.group_field])
    location = re.search(r"_([a-z]+-\d+)_segment", path) if layout.task == "asc" else None
    return location[1] if location else f"{layout.task}/{path}"


def _is_misfiled_station(item: Item) -> bool:
    name = PurePosixPath(item.audio[0].path).name
    is_station = item.task == "asc" and name.startswith("metro_station_")
    return is_station and not _station_among([item.answer or ""])


def _station_among(choices: Sequence[str]) -> str | None:
    return next((c for c in choices if re.search("metro.station", c, re.IGNORECASE)), None)


def _repaired(item: Item) -> Item:
    """Make the station the answer. If it is not an option, it replaces the wrong answer."""
    choices = item.choices
    if not (station := _station_among(choices)):
        station = _METRO_STATION
        choices = tuple(station if choice == item.answer else choice for choice in choices)
    return item.replace(
        choices=choices,
        answer=station,
        tags=item.tags | {"scene": "metro_station"},
        published={**(item.published or {}), "scene_label": "metro_station"},
    )
