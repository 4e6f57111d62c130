"""Read text files: those that people saved, in any encoding, and Earmark's own, in UTF-8."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earmark.core.errors import InputError
from earmark.core.limits import LARGEST_TEXT_BYTES
from earmark.core.remarks import remark
from earmark.core.storage.file_changes import note_input

#: The environment variable that `--encoding` sets.
ENCODING_VARIABLE = "EARMARK_ENCODING"

#: These write Japanese and Korean in ASCII, so valid UTF-8 with an escape character could pass.
_ESCAPE_ENCODINGS = ("iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr")
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\0-\x7f][^\0-@]{0,20}")
_NUMBER = re.compile(r"([0-9]{1,99})")


def read_bytes(path: Path, most_bytes: int = LARGEST_TEXT_BYTES) -> bytes:
    note_input(path)
    try:
        if (size_bytes := path.stat().st_size) > most_bytes:
            raise InputError(
                f"{path} holds {size_bytes / 1e6:,.0f} MB, but the limit for such a file is "
                f"{most_bytes / 1e6:,.0f} MB. Check that it is the right file, or split it."
            )
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from error


def read_text(path: Path, most_bytes: int = LARGEST_TEXT_BYTES) -> str:
    """The text of a file that a person saved, with `\\n` line ends and no byte order mark."""
    text = _decoded(read_bytes(path, most_bytes), path)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path} is not a text file in a known encoding (line {line}). "
            "Save it as UTF-8, without NUL characters."
        )
    return text.replace("\ufeff", "").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_own_text(path: Path) -> str:
    """The text of a file that Earmark wrote."""
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(path) from error


def read_lines(path: Path) -> Iterator[str]:
    """Stream the lines of a file that Earmark wrote."""
    note_input(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError as error:
        raise _not_utf8(path) from error
    except OSError as error:
        raise _unreadable(path, error) from error


def checked_encoding(name: str, given_in: object) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"{given_in}: '{name:.40}' is not an encoding. Give a name such as cp1250 (Central "
            "European), cp1251 (Cyrillic), gb18030 (Chinese) or cp932 (Japanese)."
        ) from None
    return name


def _decoded(content: bytes, path: Path) -> str:
    import chardet

    detected = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=_ESCAPE_ENCODINGS,
        max_bytes=len(content) + 1,
        compat_names=False,
    )["encoding"]
    is_unicode = (detected or "").startswith(("utf", "ascii"))
    named = None if is_unicode else _encoding_set_for(path)
    encoding = named or detected or "utf-8"
    try:
        text = content.decode(encoding)
    except UnicodeError as error:
        raise InputError(f"{path} is not text in {encoding}. {_remedy(path)}") from error
    if detected and not (is_unicode or named) and (word := _WORD_BEYOND_ASCII.search(text)):
        remark(
            f"{path.name} is not Unicode, so the encoding {encoding} was assumed, which gives "
            f"'{word[0]}'. Is that wrong? {_remedy(path)}"
        )
    return text


def _encoding_set_for(path: Path) -> str | None:
    note_input(setting := path.with_name(f"{path.name}.encoding"))
    if setting.is_file():
        return checked_encoding(read_own_text(setting).strip(), setting)
    name = os.environ.get(ENCODING_VARIABLE)
    return checked_encoding(name, ENCODING_VARIABLE) if name else None


def _remedy(path: Path) -> str:
    return (
        "Save the file as UTF-8, or name its encoding with --encoding or in a file "
        f"{path.name}.encoding beside it."
    )


def _not_utf8(path: Path) -> InputError:
    return InputError(f"{path} is not UTF-8. Save it as UTF-8, or restore it.")


def _unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path} does not exist. Check the path.")
    if isinstance(error, IsADirectoryError):
        return InputError(f"{path} is a folder, but a file is needed here.")
    return InputError(f"{path} cannot be read: {error.strerror}.")


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Return a value to sort by, which puts `2.wav` before `10.wav`."""
    pieces: list[Any] = _NUMBER.split(name)
    pieces[1::2] = map(int, pieces[1::2])
    return pieces, name
