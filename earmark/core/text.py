"""Text files in whatever encoding they were saved."""

import codecs
import logging
import re
from pathlib import Path

from earmark.core.errors import InputError

_log = logging.getLogger(__name__)

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS_CODE_PAGES = [f"cp{number}" for number in (*range(1250, 1259), 874, 932, 949, 950)]
_WINDOWS_CODE_PAGES.append("gb18030")
_UNLIKE_WESTERN_TEXT = re.compile(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder, but a file is needed here.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """The file's text, with `\\n` line ends and no byte order mark."""
    content = read_bytes(path)
    try:
        text = content.decode(_encoding_of(content, path))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not a text file in a known encoding. Save it as UTF-8.")
    return text.replace("\ufeff", "").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(content: bytes, path: Path) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    if b"\0" in content[:200]:
        return "utf-16-le" if content[1:200:2].count(0) > content[:200:2].count(0) else "utf-16-be"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return _code_page_of(content, path)
    return "utf-8"


def _code_page_of(content: bytes, path: Path) -> str:
    # Detectors often misjudge a few accents among ASCII, so they get only the other cases.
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
    """A sort key that puts `2.wav` before `10.wav`."""
    pieces = re.split(r"([0-9]+)", name)
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
