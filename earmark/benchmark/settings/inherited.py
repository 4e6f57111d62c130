"""Telling a settings file that came from a parent or a release from one that a person wrote.

The mark is in the file itself, so that it comes along in git.
"""

from pathlib import Path

from earmark.core.digests import digest_of
from earmark.core.text import read_text

_MARK = "# This follows the benchmark's source, until you edit it. Checksum: "


def as_inherited(text: str) -> str:
    body = "\n".join(line for line in text.splitlines() if not line.startswith(_MARK))
    return f"{_MARK}{digest_of(body)[:12]}\n{body}\n"


def is_inherited(path: Path) -> bool:
    text = read_text(path)
    return text == as_inherited(text)
