"""`benchmark.json`: what a benchmark is, how it was made, and what was left out."""

import platform
from importlib import metadata
from typing import Literal

from pydantic import Field, JsonValue

from earmark.core.records import CompactRecord, Record

FORMAT_VERSION = 1

#: unusable: broken input. unused: valid input that the builder's rules did not select.
#: undone: work that a rerun can finish once the cause of the failure is fixed.
OmissionKind = Literal["unusable", "unused", "undone"]

_TOOLS_THAT_SHAPE_AUDIO = ("earmark", "av", "numpy", "soundfile", "soxr")


class Omission(CompactRecord):
    task: str
    name: str
    reason: str
    kind: OmissionKind

    def __str__(self) -> str:
        return f"{self.task}: {self.name}: {self.reason}"


class Header(Record):
    format: Literal["earmark-benchmark"] = "earmark-benchmark"
    format_version: int = FORMAT_VERSION
    name: str
    #: The entry point in `earmark.protocols` that asks and scores these items.
    protocol: str = "standard"
    #: The manifest with every default filled in. An imported benchmark has none.
    manifest: dict[str, JsonValue] | None = None
    tools: dict[str, str] = Field(default_factory=dict)
    left_out: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()


def tool_versions() -> dict[str, str]:
    versions = {tool: metadata.version(tool) for tool in _TOOLS_THAT_SHAPE_AUDIO}
    return versions | {"python": platform.python_version()}
