"""MMAR's metadata: `MMAR-meta.jsonl`, or the first release's array without reasoning."""

import json
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item, item_id
from earmark.benchmark.rubrics.rubric import ScoringPoint
from earmark.benchmark.stored.header import Header
from earmark.core.errors import InputError, counted, listing
from earmark.core.records import Settings
from earmark.core.storage.files import writable, write_json, write_lines
from earmark.core.text import read_text
from earmark.corpora.links import parse_link
from earmark.formats.answer_cells import option_of_equal_value
from earmark.formats.format import Export, Format
from earmark.suites.mmar.details import ClipDetails
from earmark.tables.rows import raise_for_rows
from earmark.tables.table_files import json_objects

Row = dict[str, Any]

_FILE_NAMES = {"current": "MMAR-meta.jsonl", "first": "MMAR-meta.json"}
_TAGS = ("modality", "category", "sub-category", "language", "source")
_ORIGIN = ("url", "timestamp")
_REASONING = ("thinking", "cue", "rubric")
_FIELDS = ("id", "audio_path", "question", "choices", "answer", *_TAGS, *_ORIGIN, *_REASONING)
_RUBRICS = TypeAdapter(tuple[ScoringPoint, ...])
_BYTES_TO_RECOGNISE = 200_000


class _LayoutOptions(Settings):
    #: Which release to export. The default is the one that was imported, or else the current one.
    release: Literal["current", "first"] | None = None


class MmarLayout(Format):
    OPTIONS = _LayoutOptions
    options: _LayoutOptions

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return _metadata_file(path) is not None

    def read(self, path: Path) -> Benchmark:
        file = _metadata_file(path) or path
        text = read_text(file)
        rows = json_objects(writable(text), file)
        problems = [(n, "it has no id; give it one") for n, row in rows if not _text(row.get("id"))]
        raise_for_rows(file, problems)
        release = "first" if text.lstrip().startswith("[") else "current"
        items = tuple(_with_published_fields(_item_of(row), row, release) for _, row in rows)
        notes = _notes(items)
        pairs = zip(rows, items, strict=True)
        if unread := [n for (n, row), item in pairs if row.get("rubric") and not item.rubrics]:
            where = f"{counted(len(unread), 'row')}, such as row {unread[0]}"
            notes += (f"the rubric is malformed and was not used in {where}",)
        return Benchmark(file.parent, Header(name="mmar", protocol="mmar", notes=notes), items)

    def write(self, export: Export) -> Iterable[str]:
        items = export.benchmark.items
        if unfit := [i.id for i in items if len(i.audio) > 1 or not _has_options(i)]:
            headline = (
                "MMAR's layout holds only questions with options and one clip. These items do not "
                "fit"
            )
            raise InputError(listing(headline, unfit, most=5))
        rows = [_restored(_row_of(item), item) for item in items]
        for item, row in zip(items, rows, strict=True):
            if item.audio:
                if not _is_inside(row["audio_path"]):
                    row["audio_path"] = _replacement_path(row["audio_path"])
                export.copy_audio(item.audio[0], row["audio_path"].replace("\\", "/"))
        was_first = all((item.published or {}).get("release") == "first" for item in items)
        release = self.options.release or ("first" if was_first else "current")
        if self.options.release == "first":
            if any(row.get(name) for row in rows for name in _REASONING):
                yield "the first release has no thinking, cue or rubric, so they were left out"
            rows = [{k: v for k, v in row.items() if k not in _REASONING} for row in rows]
        if release == "first":
            write_json(export.path(_FILE_NAMES[release]), rows)
        else:
            lines = (json.dumps(row, ensure_ascii=False) for row in rows)
            write_lines(export.path(_FILE_NAMES[release]), lines)
        yield from _notes(items)
        if len({item.split for item in items}) > 1:
            yield "MMAR's layout has no splits, so all items are in one file"


def _has_options(item: Item) -> bool:
    """An imported row is exported again even if its options are missing."""
    return bool(item.choices or item.published) and not item.answer_kind


def _metadata_file(path: Path) -> Path | None:
    """Return the file itself, or find it in the folder. The current release is preferred."""
    if path.is_dir():
        named = (path / name for name in _FILE_NAMES.values())
        files = [*named, *sorted(path.glob("*.jsonl")), *sorted(path.glob("*.json"))]
    else:
        files = [path]
    return next((file for file in files if file.is_file() and _has_mmar_fields(file)), None)


def _has_mmar_fields(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.read(_BYTES_TO_RECOGNISE).replace(b"\0", b"")  # UTF-16 too
    is_json = start.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith((b"{", b"["))
    names = (b'"audio_path"', b'"question"', b'"choices"', b'"modality"')
    return is_json and all(name in start for name in names)


def _item_of(row: Row) -> Item:
    """Malformed values are read as well as possible, so that the QA checks can report them."""
    spelled, drafted = _text(row.get("audio_path")), row.get("drafted")
    path = spelled if _is_inside(spelled) else _replacement_path(spelled)
    try:
        rubrics = _RUBRICS.validate_python(row.get("rubric"), extra="ignore")
    except ValidationError:
        rubrics = None
    choices = _texts(row.get("choices")) or ()
    answer = None if row.get("answer") is None else _text(row["answer"])
    if answer and answer not in choices and not isinstance(row["answer"], str):
        answer = option_of_equal_value(answer, choices) or answer
    return Item(
        id=_text(row.get("id")),
        task="clips",
        question=_text(row.get("question")),
        choices=choices,
        answer=answer,
        audio=(Clip(path=path.replace("\\", "/"), published_path=spelled),) if spelled else (),
        tags={tag: _text(row[tag]) for tag in _TAGS if _text(row.get(tag))},
        group=_video_of(row),
        thinking=_text(row.get("thinking")) or None,
        cue=_texts(row.get("cue")),
        rubrics=rubrics,
        details=ClipDetails(**{name: _text(row[name]) for name in _ORIGIN if row.get(name)}),
        drafted={k: _text(v) for k, v in drafted.items()} if isinstance(drafted, dict) else None,
    )


def _row_of(item: Item) -> Row:
    details = ClipDetails.of(item)
    own = {
        "id": item.id,
        "audio_path": (item.audio[0].published_path or _audio_path(item)) if item.audio else None,
        "question": item.question,
        "choices": list(item.choices),
        "answer": item.answer,
        "thinking": item.thinking,
        "cue": None if item.cue is None else list(item.cue),
        "rubric": [point.model_dump(mode="json") for point in item.rubrics or ()] or None,
    }
    optional = {"rationale": details.rationale, "drafted": item.drafted}
    row = dict.fromkeys(_FIELDS) | item.tags | details.model_dump(include=set(_ORIGIN)) | own
    return row | {name: value for name, value in optional.items() if value}


def _with_published_fields(item: Item, row: Row, release: str) -> Item:
    """Store the order of the row's fields, and every value that an export would otherwise lose."""
    ours = _row_of(item)
    verbatim = {
        name: value for name, value in row.items() if name not in ours or ours[name] != value
    }
    return item.replace(published={"release": release, "keys": list(row), "verbatim": verbatim})


def _restored(row: Row, item: Item) -> Row:
    """Return the row as it was imported, except for the fields that were corrected since."""
    published: dict[str, Any] = item.published or {}
    if not published.keys() >= {"keys", "verbatim"}:
        return row
    as_imported = _row_of(_item_of(row | published["verbatim"]))
    unchanged = {k: v for k, v in published["verbatim"].items() if as_imported.get(k) == row.get(k)}
    names = dict.fromkeys([*published["keys"], *(name for name in row if row[name])])
    return {name: unchanged.get(name, row.get(name)) for name in names}


def _notes(items: Iterable[Item]) -> tuple[str, ...]:
    outside = [
        clip.published_path
        for item in items
        for clip in item.audio
        if clip.published_path and not _is_inside(clip.published_path)
    ]
    if not outside:
        return ()
    return (
        f"{counted(len(outside), 'audio_path')} led outside the metadata's folder, such as "
        f"{outside[0]}; the file of the same name in ./audio is used instead",
    )


def _audio_path(item: Item) -> str:
    is_a_file_name = len(item.id.encode()) < 200 and all(c.isalnum() or c in "-_." for c in item.id)
    name = item.id if is_a_file_name else item_id("", item.id)
    return f"./audio/{name}{Path(item.audio[0].path).suffix}"


def _is_inside(spelled: str) -> bool:
    path = PureWindowsPath(spelled)  # which takes both kinds of slash
    return not (path.anchor or ".." in path.parts or "\0" in spelled)


def _replacement_path(spelled: str) -> str:
    name = PureWindowsPath(spelled).name.replace("\0", "").strip(".")
    return f"./audio/{name or 'unnamed'}"


def _video_of(row: Row) -> str:
    try:
        return parse_link(_text(row.get("url")).strip().splitlines()[0].strip(), Path()).name
    except (IndexError, ValueError):
        return _text(row.get("id"))


def _text(value: object) -> str:
    if isinstance(value, str):
        return writable(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _texts(value: object) -> tuple[str, ...] | None:
    return tuple(map(_text, value)) if isinstance(value, list) else None
