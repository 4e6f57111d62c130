"""Digests that stand for texts. A decision can then name a text that a release must not hold."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from earmark.core.digests import digest_of

DIGEST_LENGTH = 16

_PREFIX = "removed:"
_PLACEHOLDER = re.compile(rf"{_PREFIX}([0-9a-f]{{{DIGEST_LENGTH}}})")
_IN_JSON = re.compile(f'"{_PLACEHOLDER.pattern}"')


def text_digest(text: str) -> str:
    """A text and its placeholder have the same digest."""
    found = _PLACEHOLDER.fullmatch(text)
    return found[1] if found else digest_of(text)[:DIGEST_LENGTH]


def placeholder(text: str) -> str:
    return _PREFIX + text_digest(text)


def value_digest(value: object) -> str:
    """The digest of a field's value, whichever of its texts are placeholders."""
    content = None if value in ("", ()) else to_jsonable_python(value, exclude_none=True)
    return digest_of(map_texts(content, text_digest))[:DIGEST_LENGTH]


def has_placeholder(value: object) -> bool:
    return any(map(_PLACEHOLDER.fullmatch, texts_in(to_jsonable_python(value))))


def placeholders_in(json_text: str) -> list[str]:
    """Their digests."""
    return _IN_JSON.findall(json_text)


def restored(json_text: str, texts: Mapping[str, str]) -> str:
    """Put texts, which are given by their digests, in the place of their placeholders."""
    return _IN_JSON.sub(
        lambda found: json.dumps(texts[found[1]]) if found[1] in texts else found[0], json_text
    )


def map_texts(content: Any, change: Callable[[str], str]) -> Any:
    """Change each text in JSON content. A key that is one word names a field, and stays."""
    if isinstance(content, dict):
        return {
            key if key.isidentifier() else change(key): map_texts(value, change)
            for key, value in content.items()
        }
    if isinstance(content, list):
        return [map_texts(value, change) for value in content]
    return change(content) if isinstance(content, str) else content


def texts_in(content: Any) -> Iterator[str]:
    """The texts that `map_texts` would change."""
    if isinstance(content, dict):
        yield from (key for key in content if not key.isidentifier())
        yield from texts_in(list(content.values()))
    elif isinstance(content, list):
        for value in content:
            yield from texts_in(value)
    elif isinstance(content, str):
        yield content
