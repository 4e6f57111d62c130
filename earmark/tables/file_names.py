"""Finding the file that a cell names."""

import unicodedata
from pathlib import Path


def name_on_disk(folder: Path, name: str, as_written: str = "") -> str:
    """A name may really begin with a space, and a Mac stores "é" as two characters."""
    written = (
        as_written.replace("\\", "/") if as_written.replace("\\", "/").strip() == name else name
    )
    if written == name and name.isascii():
        return name
    forms = (
        unicodedata.normalize(form, each) for each in (written, name) for form in ("NFC", "NFD")
    )
    return next((each for each in (written, name, *forms) if _exists(folder / each)), name)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # The name is too long for the file system.
        return False
