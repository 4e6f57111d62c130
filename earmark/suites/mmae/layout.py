"""MMAE's metadata, `MMAE-meta.json`, with its audio in `wav/<id>/audio<N>.wav`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from earmark.benchmark import editing
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item, Turn, item_id
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, counted, listing
from earmark.core.storage.files import writable, write_json
from earmark.core.text import read_text
from earmark.formats.conversations import spoken_by
from earmark.formats.format import Export, Format
from earmark.suites.mmae.details import EditDetails, listed_operations, operation_tags
from earmark.tables.rows import raise_for_rows
from earmark.tables.table_files import json_objects

Row = dict[str, Any]

FILE_NAME = "MMAE-meta.json"

_IDENTIFYING_FIELDS = (b'"messages"', b'"complexity"', b'"rubrics"')
_BYTES_TO_RECOGNISE = 200_000


class MmaeLayout(Format):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return _metadata_file(path) is not None

    def read(self, path: Path) -> Benchmark:
        file = _metadata_file(path) or path
        rows = json_objects(writable(read_text(file)), file)
        raise_for_rows(file, [(n, fault) for n, row in rows for fault in _fatal_faults(row)])
        items = tuple(_imported(row) for _, row in rows)
        header = Header(name="mmae", protocol="mmae", notes=tuple(_notes(items)))
        return Benchmark(file.parent, header, items)

    def write(self, export: Export) -> Iterable[str]:
        items = export.benchmark.items
        if unfit := [item.id for item in items if item.kind != "edit"]:
            raise InputError(
                listing(
                    "MMAE's layout holds only editing items. These items do not fit", unfit, most=5
                )
            )
        for item in items:
            for clip, path in zip(item.audio, _audio_paths(item), strict=True):
                export.copy_audio(clip, _kept_inside(path))
            if target := (item.references or {}).get(editing.TARGET):
                export.copy_audio(target, f"{_folder_of(item)}/target{Path(target.path).suffix}")
        write_json(export.path(FILE_NAME), list(map(_exported, items)))
        yield from _notes(items)
        if any(item.references for item in items):
            yield (
                "MMAE's layout has no stems or signal checks, so `--judge signal` needs the "
                "benchmark itself; each target is stored next to its inputs"
            )
        if len({item.split for item in items}) > 1:
            yield "MMAE's layout has no splits, so all items are in one file"


def _metadata_file(path: Path) -> Path | None:
    files = [path / FILE_NAME, *sorted(path.glob("*.json"))] if path.is_dir() else [path]
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            start = stream.read(_BYTES_TO_RECOGNISE).replace(b"\0", b"")  # UTF-16 too
        if all(name in start for name in _IDENTIFYING_FIELDS):
            return file
    return None


def _fatal_faults(row: Row) -> Iterator[str]:
    if not _text(row.get("id")):
        yield "it has no id; give it one"
    if not spoken_by("user", row.get("messages")):
        yield "its messages hold no user turn; add one"


def _item_of(row: Row) -> Item:
    """Malformed values are read as well as possible, so that the QA checks can report them."""
    spoken = spoken_by("user", row.get("messages"))
    paths = list(dict.fromkeys(path for _, of_turn in spoken for path in of_turn))
    operations = [
        f"{_text(each.get('granularity'))} {_text(each.get('operation'))}"
        for each in _objects(row.get("operations"))
    ]
    labels = {tag: _text(row[tag]) for tag in ("modality", "complexity") if row.get(tag)}
    drafted = row.get("drafted")
    return Item(
        id=_text(row.get("id")),
        task="collected",
        question=editing.request_text(text for text, _ in spoken),
        turns=tuple(
            Turn(instruction=text, audio=tuple(map(paths.index, of_turn)))
            for text, of_turn in spoken
        ),
        audio=tuple(Clip(path=_kept_inside(path), published_path=path) for path in paths),
        tags={**labels, **operation_tags(operations)},
        group=_text(row.get("id")),
        rubrics=tuple(map(_rubric_of, _listed(row.get("rubrics")))),
        details=EditDetails(operations=operations, keywords=_listed(row.get("tags"))),
        drafted={k: _text(v) for k, v in drafted.items()} if isinstance(drafted, dict) else None,
    )


def _rubric_of(given: object) -> RubricQuestion:
    """Even a malformed entry becomes a rubric, because a rubric's id is its position."""
    fields = given if isinstance(given, dict) else {}
    return RubricQuestion(
        category=_text(fields.get("category")),
        question=_text(fields.get("question")),
        right_choice=_text(fields.get("right_choice")),
        wrong_choices=tuple(map(_text, _listed(fields.get("wrong_choices")))),
    )


def _row_of(item: Item) -> Row:
    operations, paths, turns = listed_operations(item), _audio_paths(item), item.turns or ()
    keywords = EditDetails.of(item).keywords
    row: Row = {
        "id": item.id,
        "complexity": item.tags.get("complexity"),
        "modality": item.tags.get("modality"),
        "granularity": list(dict.fromkeys(each["granularity"] for each in operations)),
        "operations": operations,
        "messages": [
            {
                "role": "user",
                "content": [
                    {"type": "text", "text": turn.instruction},
                    *({"type": "audio", "audio_url": paths[index]} for index in turn.audio),
                ],
            }
            for turn in turns
        ],
        "tags": [[] for _ in turns] if keywords is None else list(keywords),
        "rubrics": [each.model_dump(mode="json", exclude={"check"}) for each in item.rubrics or ()],
    }
    return row | ({"drafted": item.drafted} if item.drafted else {})


def _imported(row: Row) -> Item:
    """Store the order of the row's fields, and every value that an export would otherwise lose."""
    item = _item_of(row)
    ours = _row_of(item)
    verbatim = {name: value for name, value in row.items() if ours.get(name, ...) != value}
    return item.replace(published={"keys": list(row), "verbatim": verbatim})


def _exported(item: Item) -> Row:
    """Return an imported row as it was, except for the fields that were corrected since."""
    row = _row_of(item)
    published: dict[str, Any] = item.published or {}
    if (verbatim := published.get("verbatim")) is None:
        return row
    before = _row_of(_item_of(row | verbatim))
    kept = {name: value for name, value in verbatim.items() if before.get(name) == row.get(name)}
    added = [name for name in ("rubrics", "drafted") if row.get(name)]
    return {name: kept.get(name, row.get(name)) for name in [*published["keys"], *added]}


def _audio_paths(item: Item) -> list[str]:
    return [
        clip.published_path or f"{_folder_of(item)}/audio{number}{Path(clip.path).suffix}"
        for number, clip in enumerate(item.audio, 1)
    ]


def _folder_of(item: Item) -> str:
    is_plain = item.id.replace("-", "").replace("_", "").isalnum() and len(item.id.encode()) < 200
    return f"wav/{item.id if is_plain else item_id('', item.id)}"


def _kept_inside(spelled: str) -> str:
    """A path that leads out of the metadata's folder is replaced by wav/<its folder>/<its name>."""
    path = PureWindowsPath(spelled.replace("\0", ""))  # which takes both kinds of slash
    if not path.anchor and ".." not in path.parts:
        return path.as_posix()
    names = [name for name in path.parts if name not in (path.anchor, "..")]
    return PurePosixPath("wav", *names[-2:]).as_posix()


def _notes(items: Sequence[Item]) -> Iterator[str]:
    paths = [clip.published_path for item in items for clip in item.audio if clip.published_path]
    if outside := [
        path for path in paths if _kept_inside(path) != PureWindowsPath(path).as_posix()
    ]:
        yield (
            f"{counted(len(outside), 'audio_url')} led outside the metadata's folder, such as "
            f"{outside[0]}; {_kept_inside(outside[0])} is used instead"
        )


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: object) -> list[Row]:
    return [each for each in _listed(value) if isinstance(each, dict)]


def _text(value: object) -> str:
    return "" if value is None else str(value)
