"""The JSON file that names a folder's format and its version."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from earmark.core.errors import InputError
from earmark.core.json_text import parse_json
from earmark.core.records import explain
from earmark.core.text import read_own_text

HeaderT = TypeVar("HeaderT", bound=BaseModel)


def read_header(path: Path, kind: type[HeaderT]) -> HeaderT:
    """Read a record that has a `format_version`. A newer format is refused, not misread."""
    newest = getattr(kind, "NEWEST_FORMAT", kind.model_fields["format_version"].default)
    try:
        content = parse_json(read_own_text(path), path)
        found = content.get("format_version") if isinstance(content, dict) else None
        if isinstance(found, int) and found > newest:
            raise InputError(
                f"{path} has format version {found}, and this Earmark reads up to {newest}. "
                "Upgrade Earmark."
            )
        return kind.model_validate(content)
    except ValueError as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{path} is damaged ({reason}). Correct it or restore it.") from error
