"""Read text files in any common encoding."""

import codecs
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.file_changes import note_input
from earmark.core.limits import LARGEST_TEXT_BYTES

_log = logging.getLogger(__name__)

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949, 950)]
_WINDOWS_CODE_PAGES.append("gb18030")
_LARGE_BYTES = 20_000_000
_NUMBER = re.compile(r"([0-9]{1,99})")
_UNLIKE_WESTERN_TEXT = re.compile(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]")


def read_bytes(path: Path, most_bytes: int = LARGEST_TEXT_BYTES) -> bytes:
    note_input(path)
    try:
        if (size_bytes := path.stat().st_size) > most_bytes:
            raise InputError(
                f"{path} holds {size_bytes / 1e6:,.0f} MB, but the limit for such a file is "
                f"{most_bytes / 1e6:,.0f} MB. Check that it is the right file, or split it."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, but a file is needed here.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, most_bytes: int = LARGEST_TEXT_BYTES) -> str:
    """The file's text, with `\\n` line ends and no byte order mark."""
    content = read_bytes(path, most_bytes)
    try:
        text = content.decode(_encoding_of(content, path))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path} is not a text file in a known encoding (line {line}). "
            "Save it as UTF-8, without NUL characters."
        )
    return text.replace("\ufeff", "").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_lines(path: Path) -> Iterator[str]:
    """Yield the lines of `read_text`. A large file is streamed, and must be UTF-8."""
    if not path.is_file() or path.stat().st_size < _LARGE_BYTES:
        # splitlines() would also split at U+2028, which can occur inside a JSON string.
        yield from read_text(path).split("\n")
        return
    note_input(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8, or restore it.") from error


def _encoding_of(content: bytes, path: Path) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    # UTF-16 without a byte order mark has a zero byte in every ASCII letter. A few zero bytes are
    # not enough evidence.
    if content[:200].count(0) > len(content[:200]) / 16:
        return "utf-16-le" if content[1:200:2].count(0) > content[:200:2].count(0) else "utf-16-be"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return _code_page_of(content, path)
    return "utf-8"


def _code_page_of(content: bytes, path: Path) -> str:
    # Encoding detectors often fail on ASCII text with a few accents, so we use one only for other
    # text.
    if not _UNLIKE_WESTERN_TEXT.search(content):
        return "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(content, cp_isolation=_WINDOWS_CODE_PAGES).best()
    if best is None:
        return "utf-8"
    _log.warning(
        "%s was read as %s. If its text looks wrong, save it as UTF-8.", path, best.encoding
    )
    return best.encoding


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Return a value to sort by, which puts `2.wav` before `10.wav`."""
    pieces: list[Any] = _NUMBER.split(name)
    pieces[1::2] = map(int, pieces[1::2])
    return pieces, name
