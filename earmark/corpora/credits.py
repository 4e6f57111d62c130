"""Whose work a benchmark rests on, and on what terms."""

from functools import cache
from importlib import resources

import yaml

from earmark.core.records import Settings

#: Under this name, a stored manifest keeps the credits of the user's own readers.
STORED_CREDITS = "credits"


class Credit(Settings):
    title: str
    licence: str = "not stated"
    url: str | None = None
    citation: str | None = None
    #: Whether those terms plainly let anybody pass the audio on, if only for research.
    may_share: bool = False


@cache
def shipped_credits(section: str) -> dict[str, Credit]:
    """The `corpora` or `others` of `credits.yaml`, by name."""
    text = resources.files(__package__).joinpath("credits.yaml").read_text(encoding="utf-8")
    return {name: Credit(**fields) for name, fields in yaml.safe_load(text)[section].items()}
