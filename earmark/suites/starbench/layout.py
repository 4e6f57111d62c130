"""STAR-Bench's layout: JSON arrays in `meta_info/`, and audio below `starbench_audios/`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import UNCUT, Clip, Item, Tag
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, counted
from earmark.core.records import explain
from earmark.core.storage.files import write_json
from earmark.core.text import read_text
from earmark.formats.answer_cells import option_of_equal_value
from earmark.formats.format import Export, Format
from earmark.suites.starbench.details import TemporalDetails
from earmark.suites.starbench.file_names import tags_in_names
from earmark.suites.starbench.taxonomy import (
    Family,
    arranged,
    family_of,
    has_official_orders,
    inverse,
    is_binaural,
    order_in,
    order_text,
    played_parts,
)
from earmark.tables.rows import raise_for_rows
from earmark.tables.table_files import json_objects

_METADATA = "meta_info"
_FILES: dict[Family, str] = {
    "perception": "foundation_perception.json",
    "temporal": "holistic_reasoning_temporal.json",
    "spatial": "holistic_reasoning_spatial.json",
}
_TITLES: dict[Family, str] = {
    "perception": "Foundational Acoustic Perception",
    "temporal": "Temporal Reasoning",
    "spatial": "Spatial Reasoning",
}
_OPENING_BYTES = 1 << 16


class _EarmarkFields(BaseModel):
    """Earmark's fields that the layout has no place for. The published evaluator ignores them."""

    tags: dict[str, Tag] = Field(default_factory=dict)
    group: str | None = None
    split: str = "test"


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(min_length=1)
    task: str
    question: str
    options: tuple[str, ...] = Field(min_length=1)
    audio_paths: tuple[str, ...]
    answer: str | None = None
    category: str | None = None
    sub_category: str | None = Field(None, alias="sub-category")
    global_caption: str | None = None
    uncut_audio_path: str | None = None
    earmark: _EarmarkFields = Field(default_factory=_EarmarkFields)

    @property
    def family(self) -> Family:
        task = self.task.casefold()
        if "perception" in task:
            return "perception"
        if "temporal" in task or "spatial" in task:
            return "temporal" if "temporal" in task else "spatial"
        raise ValueError(f"the task '{self.task}' is none of: {', '.join(_TITLES.values())}")


class StarBenchLayout(Format):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return bool(_metadata_files(path))

    def read(self, path: Path) -> Benchmark:
        files = _metadata_files(path)
        by_id: dict[str, Item] = {}
        items = [item for file in files for item in _new_items(file, by_id)]
        folder = files[0].resolve().parent
        name = "starbench" if path.is_dir() else path.stem
        root = folder.parent if folder.name == _METADATA else folder
        header = Header(name=name, protocol="starbench", notes=tuple(_import_notes(items)))
        return Benchmark(root, header, tuple(items))

    def write(self, export: Export) -> Iterable[str]:
        benchmark = export.benchmark
        if benchmark.header.protocol != "starbench":
            raise InputError(
                f"{benchmark.name} is not a STAR-Bench benchmark, and this layout holds no other "
                "tasks. Choose another --format."
            )
        rows = defaultdict(list)
        for item in benchmark.items:
            rows[family_of(item.task)].append(_row_of(item, export))
        for family, members in rows.items():
            write_json(export.path(f"{_METADATA}/{_FILES[family]}"), members)
        return list(_export_notes(benchmark.items))


def _metadata_files(path: Path) -> list[Path]:
    folder = path / _METADATA if (path / _METADATA).is_dir() else path
    files = sorted(folder.glob("[!.]*.json")) if path.is_dir() else [path]
    return [file for file in files if file.is_file() and _opens_like_metadata(file)]


def _opens_like_metadata(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).replace(b"\0", b"")  # this also reads UTF-16
    return all(re.search(rb'"%s"\s*:' % name, opening) for name in (b"audio_paths", b"options"))


def _new_items(path: Path, earlier: dict[str, Item]) -> list[Item]:
    """The file's items, which are added to `earlier`.

    Some files are parts of another, so a row that was already read is skipped. A different row
    with the same id gets its file's name before its id.
    """
    items = []
    for item in _read_items(path):
        if (other := earlier.get(item.id)) is None:
            items.append(item)
        elif _content(other) != _content(item):
            published = {**(item.published or {}), "id": item.id}
            items.append(item.replace(id=f"{path.stem}_{item.id}", published=published))
    earlier |= {item.id: item for item in items}
    return items


def _content(item: Item) -> object:
    return item.task, item.question, item.choices, item.answer, item.audio


def _import_notes(items: Iterable[Item]) -> Iterator[str]:
    if renamed := [item.id for item in items if "id" in (item.published or {})]:
        yield (
            f"{counted(len(renamed), 'row')} had the id of a different row in another file, and "
            f"got a longer id, such as {renamed[0]}; predictions must use the longer id"
        )


def _read_items(path: Path) -> list[Item]:
    items, problems = [], []
    for number, fields in json_objects(read_text(path), path):
        try:
            items.append(_item_of(_Row.model_validate(fields), fields))
        except ValueError as error:
            reason = explain(error) if isinstance(error, ValidationError) else str(error)
            problems.append((number, reason))
    raise_for_rows(path, problems)
    return items


def _item_of(row: _Row, fields: dict[str, Any]) -> Item:
    clips = tuple(map(_clip_at, row.audio_paths))
    tags: dict[str, Tag] = {"category": row.category} if row.category else {}
    taken = {"id", "question", "options", "audio_paths", "answer"}
    own: dict[str, Any] = {"task": row.family, "audio": clips, "answer": row.answer}
    if row.answer and row.answer not in row.options:
        own["answer"] = option_of_equal_value(row.answer, row.options) or row.answer
    if row.family == "perception":
        own["task"] = _perception_task(row)
        tags |= tags_in_names(own["task"], [PurePosixPath(clip.path).stem for clip in clips])
    elif row.sub_category:
        tags["sub_category"] = row.sub_category
    if row.family == "temporal":
        own |= _shuffled(row, clips)
        taken.remove("answer")
    return Item(
        id=row.id,
        question=row.question,
        choices=row.options,
        tags=tags | row.earmark.tags,
        split=row.earmark.split,
        group=row.earmark.group or (clips[0].path if row.family == "spatial" and clips else row.id),
        published={name: value for name, value in fields.items() if name not in taken},
        **own,
    )


def _clip_at(published_path: str) -> Clip:
    return Clip(path=published_path.replace("\\", "/"), published_path=published_path)


def _perception_task(row: _Row) -> str:
    if not (row.category and row.sub_category):
        raise ValueError("a perception row needs `category` and `sub-category`; add them")
    name = re.sub(r"\W+", "_", row.sub_category.casefold()).strip("_")
    kind = "range" if "range" in row.category.casefold() else "sensitivity"
    name = name if name.startswith(kind) else f"{kind}_{name}"
    return "range_audiogram" if re.match(r"range_.*(pitch|loud)", name) else name


def _shuffled(row: _Row, parts: tuple[Clip, ...]) -> dict[str, Any]:
    """A row lists its parts in their true order and has no answer.

    The item gets the first shuffle.
    """
    if len(parts) != 3:
        raise ValueError(f"a temporal row needs 3 `audio_paths`, not {len(parts)}")
    played = played_parts(row.id)
    return {
        "audio": arranged(parts, played),
        "answer": order_text(inverse(played)),
        "references": {UNCUT: _clip_at(row.uncut_audio_path)} if row.uncut_audio_path else None,
        "details": TemporalDetails(true_order=inverse(played), caption=row.global_caption),
    }


def _row_of(item: Item, export: Export) -> dict[str, Any]:
    family, clips = family_of(item.task), item.audio

    def copied(clip: Clip) -> str:
        path = clip.published_path or f"{_audio_folder(item)}/{PurePosixPath(clip.path).name}"
        export.copy_audio(clip, path.replace("\\", "/"))
        return path

    row: dict[str, Any] = {"id": item.id, "task": _TITLES[family]}
    if family == "perception":
        row["sub-category"] = item.task
    if item.published is None:
        row["earmark"] = _EarmarkFields(
            tags=item.tags, group=item.group, split=item.split
        ).model_dump()
    row |= item.published or {}
    current = {"category": item.tags.get("category"), "sub-category": item.tags.get("sub_category")}
    if family != "temporal":
        current["answer"] = item.answer
    elif (order := order_in(item.answer)) and len(clips) == len(order):
        clips, uncut = arranged(clips, order), (item.references or {}).get(UNCUT)
        current["global_caption"] = TemporalDetails.of(item).caption or None
        current["uncut_audio_path"] = copied(uncut) if uncut else None
    else:
        raise InputError(
            f"{item.id} has no true order of three clips. Correct its answer or remove the item."
        )
    row |= {"question": item.question, "options": list(item.choices)}
    row |= {name: value for name, value in current.items() if value is not None}
    return row | {"audio_paths": list(map(copied, clips))}


def _audio_folder(item: Item) -> str:
    if family_of(item.task) != "perception":
        return f"starbench_audios/holistic_reasoning/{item.task}"
    kind = "spatial" if is_binaural(item.task) else "nonspatial"
    return f"starbench_audios/foundation_perception/{kind}"


def _export_notes(items: Iterable[Item]) -> Iterator[str]:
    kinds: dict[str, int] = defaultdict(int)
    for item in items:
        is_temporal = item.task == "temporal"
        for applies, remark in (
            (
                item.tags.get("offset_db"),
                "float32 audio, which a 16-bit decoder may hear as silence",
            ),
            (item.drafted, "a draft awaiting review, which the layout cannot mark"),
            (
                is_temporal and not has_official_orders(item.id),
                "an id that does not end in a class and a number, as the published evaluator needs",
            ),
        ):
            kinds[remark] += bool(applies)
    yield from (f"{counted(n, 'item')} with {remark}" for remark, n in kinds.items() if n)
