"""The last check of a release: none of its bytes may be a local folder, a token or removed text."""

import io
import json
import mmap
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import soundfile

from earmark.core.errors import InputError, listing
from earmark.core.progress import progress
from earmark.release.card.readme import plain
from earmark.release.privacy.scrubbing import TOKEN_PATTERN, TOKEN_PREFIXES
from earmark.release.shards import CLIP_COLUMNS

_FOLDER, _TOKEN, _REMOVED = "a local folder", "an access token", "text that was removed"
# In JSON, the letter of an escape such as `\n` may stand right before the token.
_TOKEN_IN_TEXT = re.compile(rf"(?:\b|(?<=\\[nrt])|(?<=\\u....))(?:{TOKEN_PATTERN})".encode())
_TOKEN_IN_AUDIO = re.compile(TOKEN_PATTERN.encode())
_ONE_BYTE_SAMPLES = {"PCM_U8", "PCM_S8", "ULAW", "ALAW"}
_REMEDY = (
    "Correct an item with `earmark fix`, or in its source. Correct other text in the manifest, "
    "the settings or the --about file. For audio, convert the clip to WAV and import it again."
)


def check_no_leaks(
    folder: Path, local_folders: Collection[str], removed_texts: Collection[str]
) -> None:
    """Read every file of a finished release, and refuse it if one holds something private.

    Args:
        local_folders: Folders of this machine. They are also looked for in the audio.
        removed_texts: Texts that no text file and no column may contain.
    """
    search = _Search(local_folders, removed_texts)
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    leaks: dict[str, None] = {}
    with progress("Checking privacy", len(paths)) as advance:
        for path in paths:
            found = _in_shard(path, search) if path.suffix == ".parquet" else _in_file(path, search)
            for place, kind in found:
                leaks[f"{path.relative_to(folder).as_posix()}, {place}: {kind}"] = None
            advance()
    if leaks:
        headline = (
            "The release would hold removed text, a local folder or a token, so nothing was "
            "written, even with --force"
        )
        raise InputError(f"{listing(headline, list(leaks), most=20)}\n{_REMEDY}")


class _Search:
    """It uses `find`, which is many times faster than a regular expression."""

    def __init__(self, local_folders: Collection[str], removed_texts: Collection[str]) -> None:
        folders = [name + separator for name in local_folders for separator in "/\\"]
        self._in_text = {
            spelling: kind
            for kind, texts in ((_REMOVED, removed_texts), (_FOLDER, folders))
            for text in filter(str.strip, texts)
            for spelling in _spellings(text)
        }
        # Audio is large, so we skip the folders that lie within another one.
        self._in_audio = {
            name.encode(errors="replace"): _FOLDER
            for name in (str(Path(name, "x"))[:-1] for name in local_folders)
            if not any(name != other and name.startswith(other) for other in folders)
        }

    def text(self, content: bytes | mmap.mmap) -> Iterator[tuple[int, str]]:
        """Yield the position and the kind of each find."""
        return _finds(content, self._in_text, _TOKEN_IN_TEXT)

    def audio(self, content: bytes) -> set[str]:
        kinds = {kind for _, kind in _finds(content, self._in_audio, _TOKEN_IN_AUDIO)}
        # A smooth wave of one-byte samples is a run of letters, and may spell a token by chance.
        with suppress(soundfile.LibsndfileError):
            if _TOKEN in kinds and soundfile.info(io.BytesIO(content)).subtype in _ONE_BYTE_SAMPLES:
                kinds.remove(_TOKEN)
        return kinds


def _spellings(text: str) -> set[bytes]:
    """As it is, in JSON, and on the card, which also quotes values as JSON."""
    forms = {text, *(json.dumps(text, ensure_ascii=only)[1:-1] for only in (False, True))}
    # The card escapes some characters only at the start of a text, or at the edge of a word.
    on_card = {each for form in forms for each in (plain(form), plain(f"x {form}")[2:])}
    return {form.encode(errors="replace") for form in forms | on_card}


def _finds(
    content: bytes | mmap.mmap, kinds: Mapping[bytes, str], token: re.Pattern[bytes]
) -> Iterator[tuple[int, str]]:
    for wanted, kind in kinds.items():
        yield from ((position, kind) for position in _positions(content, wanted))
    for prefix in TOKEN_PREFIXES:
        starts = _positions(content, prefix.encode())
        yield from ((position, _TOKEN) for position in starts if token.match(content, position))


def _positions(content: bytes | mmap.mmap, wanted: bytes) -> Iterator[int]:
    position = -1
    while (position := content.find(wanted, position + 1)) >= 0:
        yield position


def _in_file(path: Path, search: _Search) -> Iterator[tuple[str, str]]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        number, counted_to = 1, 0
        for position, kind in sorted(search.text(content)):
            number, counted_to = number + content[counted_to:position].count(b"\n"), position
            content.seek(content.rfind(b"\n", 0, position) + 1)
            record = json.loads(content.readline()) if path.suffix == ".jsonl" else {}
            id_ = record.get("item") or record.get("id")
            yield f"item {id_}" if id_ else f"line {number}", kind


def _in_shard(path: Path, search: _Search) -> Iterator[tuple[str, str]]:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as shard:
        for row_group in range(shard.num_row_groups):
            columns = shard.read_row_group(row_group, use_threads=False).to_pydict()
            for name, cells in columns.items():
                texts = [_text_of(cell) for cell in cells]
                has_finds = any(search.text(b"\0".join(texts)))
                for id_, cell, text in zip(columns["id"], cells, texts, strict=True):
                    kinds = {kind for _, kind in search.text(text)} if has_finds else set()
                    for clip in cell if name in CLIP_COLUMNS else ():
                        kinds |= search.audio(clip["bytes"])
                    yield from ((f"item {id_}, {name}", kind) for kind in sorted(kinds))


def _text_of(cell: Any) -> bytes:
    if isinstance(cell, list):
        return b"\0".join(map(_text_of, cell))
    return str(cell["path"] if isinstance(cell, dict) else cell or "").encode()
