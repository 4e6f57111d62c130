"""Write and read Parquet shards in the layout of `datasets`, using only pyarrow.

Each clip's file is stored byte for byte, so its sample rate, channels and bit depth cannot change.
"""

import hashlib
import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple, TypeVar

from earmark.audio.decode import AUDIO_SUFFIXES
from earmark.benchmark.benchmark import AudioSupply
from earmark.benchmark.item import Clip, Item
from earmark.core.digests import digest_of
from earmark.core.errors import EarmarkError, InputError
from earmark.core.progress import progress
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import replacing
from earmark.release.lock import Lock, LockedClip, Place

T = TypeVar("T")

_log = logging.getLogger(__name__)

# To write or read one clip, its whole row group must be in memory.
_ROW_GROUP_BYTES = 16_000_000
# Arrow counts the bytes of a binary column in 32 bits.
_LARGEST_ROW_BYTES = 2_000_000_000


class ShardColumn(NamedTuple):
    name: str
    kind: Literal["text", "texts", "json", "clips"]
    meaning: str


COLUMNS = (
    ShardColumn("id", "text", "The item's id, which stays the same across versions."),
    ShardColumn("task", "text", "The task that it belongs to."),
    ShardColumn("question", "text", "The question, or the editing instruction."),
    ShardColumn("choices", "texts", "The options; none for a transcript or an edit."),
    ShardColumn("answer", "text", "The exact text of one option, or the answer of another kind."),
    ShardColumn(
        "answer_kind", "text", "open, number, span (START-END in seconds) or set (a JSON array)."
    ),
    ShardColumn("other_answers", "texts", "Further answers that are accepted."),
    ShardColumn("unit", "text", "The unit of a number."),
    ShardColumn("tolerance", "text", "How far a number may be off: in its unit, or in percent."),
    ShardColumn("audio", "clips", "What a model hears, in the order heard."),
    ShardColumn(
        "group",
        "text",
        "The speaker, location or other source. Items of one group are not independent.",
    ),
    ShardColumn("tags", "json", "Labels by which scores can be broken down, as JSON."),
    ShardColumn("thinking", "text", "The reasoning that leads to the answer."),
    ShardColumn("cue", "texts", "What must be heard to answer."),
    ShardColumn("rubrics", "json", "What a judge checks, as JSON."),
    ShardColumn("turns", "json", "The rounds of an editing request, as JSON."),
    ShardColumn("reference_names", "texts", "The names of the clips in reference_audio."),
    ShardColumn("reference_audio", "clips", "Clips that a model is not given, such as a target."),
    ShardColumn("timeline", "json", "What is heard when, as JSON."),
    ShardColumn("details", "json", "Facts that only this task has, as JSON."),
    ShardColumn("drafted", "json", "Which model wrote which field, as JSON."),
)
_ALWAYS = {"id", "task", "question", "choices", "answer", "audio"}
CLIP_COLUMNS = [column.name for column in COLUMNS if column.kind == "clips"]


def loadable_name(split: str) -> str:
    """The split's name in the shards and on the card. It is one that `datasets` accepts."""
    if split.lower() == "all":
        return f"{split}_items"
    return split if re.fullmatch(r"\w+(\.\w+)*", split) else re.sub(r"\W+|^$", "_", split)


def columns_of(items: Sequence[Item], has_audio: bool) -> list[ShardColumn]:
    """Return the columns that at least one item has a value for."""
    filled = {name for item in items for name, value in _fields(item).items() if value}
    return [
        column
        for column in COLUMNS
        if column.name in filled | _ALWAYS and (has_audio or column.kind != "clips")
    ]


@dataclass(frozen=True)
class ShardWriter:
    folder: Path
    columns: Sequence[ShardColumn]
    #: Each clip's file, by its path in the release. Empty if the release holds only recipes.
    files: Mapping[str, Path]
    shard_bytes: int
    subfolder: str = "data"

    def write(
        self, split: str, items: Sequence[Item], advance: Callable[[], None]
    ) -> dict[str, Place]:
        """Write one split's shards, and return where each clip went."""
        import pyarrow as pa
        from pyarrow import parquet

        sizes = {item.id: self.size_bytes(item) for item in items}
        shards = list(_batches(items, lambda item: sizes[item.id], self.shard_bytes))
        schema, places = _schema(self.columns), dict[str, Place]()
        (self.folder / self.subfolder).mkdir(exist_ok=True)
        for number, members in enumerate(shards):
            stem = f"{loadable_name(split)}-{number:05}-of-{len(shards):05}"
            name = f"{self.subfolder}/{stem}.parquet"
            groups = _batches(members, lambda item: sizes[item.id], _ROW_GROUP_BYTES)
            # Without compression, damage affects only one clip, and `verify` can name it.
            plain = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            with parquet.ParquetWriter(self.folder / name, schema, **plain) as writer:
                for row_group, group in enumerate(groups):
                    rows = list(map(self._row, group))
                    writer.write_table(pa.Table.from_pylist(rows, schema), len(rows))
                    for item in group:
                        for clip in item.clips if self.files else ():
                            places.setdefault(clip.path, Place(shard=name, row_group=row_group))
                        advance()
        return places

    def size_bytes(self, item: Item) -> int:
        clips = item.clips if self.files else ()
        size = len(item.model_dump_json()) + sum(self.files[c.path].stat().st_size for c in clips)
        if size > _LARGEST_ROW_BYTES:
            raise InputError(
                f"{item.id} has {size / 1e9:.1f} GB of audio, and a Parquet row can hold only 2 "
                "GB. Shorten it, or release with --recipes-only."
            )
        return size

    def _row(self, item: Item) -> dict[str, Any]:
        fields, row = _fields(item), dict[str, Any]()
        for name, kind, _ in self.columns:
            if kind == "clips":
                row[name] = list(map(self._cell, fields[name]))
            elif kind == "json":
                row[name] = json.dumps(fields[name], ensure_ascii=False) if fields[name] else None
            else:
                row[name] = fields[name]
        return row

    def _cell(self, clip: Clip) -> dict[str, object]:
        content = self.files[clip.path].read_bytes()
        if hashlib.sha256(content).hexdigest() != clip.sha256:
            raise EarmarkError(
                f"{self.files[clip.path]} changed while it was being released. "
                "Build the benchmark again, then release it."
            )
        return {"bytes": content, "path": PurePosixPath(clip.path).name}


def packed_clips(shard: Path, row_group: int) -> Iterator[tuple[str, str, bytes]]:
    """Yield each clip's item id, path and bytes. Raises ValueError if they cannot be read."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(shard) as file:
            present = [name for name in CLIP_COLUMNS if name in file.schema_arrow.names]
            rows = file.read_row_group(row_group, ["id", *present], use_threads=False).to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise ValueError(str(error).strip()) from error
    for row in rows:
        for cell in (cell for name in present for cell in row[name] or () if cell):
            yield row["id"], f"audio/{cell['path']}", cell["bytes"] or b""


class PackedAudio(AudioSupply):
    """A release's clips, unpacked into the cache when they are first needed."""

    def __init__(self, lock: Callable[[], Lock], file: Callable[[str], Path]) -> None:
        self._lock = lock
        self._file = file
        self._cache = Cache()
        self._has_warned = False

    def place(self, clip: Clip) -> Path:
        locked = None if clip.sha256 else self.locked(clip)
        return self._place(clip.path, locked.sha256 if locked else clip.sha256)

    def locked(self, clip: Clip) -> LockedClip | None:
        return self._lock().clips.get(clip.path)

    def fetch(self, clips: Sequence[Clip]) -> None:
        wanted: dict[Place, list[Clip]] = defaultdict(list)
        for clip in clips:
            if (locked := self.locked(clip)) and locked.place:
                wanted[locked.place].append(clip)
            elif not self._has_warned:
                _log.warning("This release has no audio. `earmark rebuild` renders it.")
                self._has_warned = True
        with progress("Unpacking clips", len(wanted) if len(wanted) > 1 else 0) as advance:
            for place, of_group in wanted.items():
                self._unpack(self._file(place.shard), place.row_group, of_group)
                advance()

    def _unpack(self, shard: Path, row_group: int, wanted: Sequence[Clip]) -> None:
        """Unpack the whole row group.

        It must be read anyway, and its other clips are often next.
        """
        try:
            for _, path, content in packed_clips(shard, row_group):
                locked = self._lock().clips.get(path)
                if locked and hashlib.sha256(content).hexdigest() == locked.sha256:
                    with replacing(self._place(path, locked.sha256)) as scratch:
                        scratch.write_bytes(content)
            for clip in wanted:
                if not self.place(clip).is_file():
                    raise ValueError(f"{clip.path} has changed since it was released")
        except ValueError as error:
            raise EarmarkError(
                f"{shard} is damaged ({error}). Copy or download it again; `earmark verify` lists "
                "everything that is damaged."
            ) from error

    def _place(self, path: str, sha256: str | None) -> Path:
        # A release may come from anyone, so we never use its text as the name of a file or folder.
        suffix = PurePosixPath(path).suffix
        return self._cache.path("unpacked", digest_of(sha256), suffix * (suffix in AUDIO_SUFFIXES))


def _fields(item: Item) -> dict[str, Any]:
    references = item.references or {}
    return item.model_dump(mode="json", exclude={"audio", "references", "digest"}) | {
        "answer_kind": item.answer_kind,
        "other_answers": item.other_answers,
        "unit": item.unit,
        "tolerance": item.tolerance,
        "audio": item.audio,
        "reference_names": list(references),
        "reference_audio": list(references.values()),
    }


def _schema(columns: Sequence[ShardColumn]) -> Any:
    import pyarrow as pa

    text, clip = pa.string(), pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    value = {"dtype": "string", "_type": "Value"}
    kinds = {
        "text": (text, value),
        "json": (text, value),
        "texts": (pa.list_(text), {"feature": value, "_type": "List"}),
        "clips": (pa.list_(clip), {"feature": {"_type": "Audio"}, "_type": "List"}),
    }
    features = {column.name: kinds[column.kind][1] for column in columns}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    return pa.schema([(column.name, kinds[column.kind][0]) for column in columns], metadata)


def _batches(entries: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Split into consecutive batches of at most `limit`. A larger entry gets its own batch."""
    batch: list[T] = []
    filled = 0
    for entry in entries:
        if batch and filled + size_of(entry) > limit:
            yield batch
            batch, filled = [], 0
        batch.append(entry)
        filled += size_of(entry)
    if batch:
        yield batch
