"""`benchmark.json`: what a benchmark is, how it was made, and what was left out."""

import platform
from importlib import metadata
from typing import ClassVar, Literal

from pydantic import Field, JsonValue

from earmark.core.records import CompactRecord, Record, added_field

#: In a merged benchmark, this tag names the parent that an item came from.
PARENT_TAG = "merged_from"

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


class Parent(Record):
    """A benchmark from which this one was selected or merged."""

    name: str
    #: The version, if the parent was a release.
    version: str | None = None
    #: The digest of all its items' ids and digests.
    digest: str
    #: How many of its items were taken, and how they were chosen.
    items: int
    selection: str | None = None
    protocol: str
    manifest: dict[str, JsonValue] | None = None


class Header(Record):
    NEWEST_FORMAT: ClassVar[int] = 4

    format: Literal["earmark-benchmark"] = "earmark-benchmark"
    format_version: int = NEWEST_FORMAT
    name: str
    #: The entry point in `earmark.protocols` that asks and scores these items.
    protocol: str = "standard"
    #: The manifest with every default filled in. An imported benchmark has none.
    manifest: dict[str, JsonValue] | None = None
    tools: dict[str, str] = Field(default_factory=dict)
    left_out: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()
    parents: tuple[Parent, ...] = added_field(())

    @property
    def parent_headers(self) -> dict[str, "Header"]:
        """For a merged benchmark, a header for each parent's items. Otherwise this header alone."""
        if len(self.parents) < 2:
            return {self.name: self}
        return {
            parent.name: Header(
                name=parent.name, protocol=parent.protocol, manifest=parent.manifest
            )
            for parent in self.parents
        }

    @property
    def manifests(self) -> list[dict[str, JsonValue]]:
        """Its own manifest and those of its parents, as far as they have one."""
        return list(filter(None, (self.manifest, *(each.manifest for each in self.parents))))


def tool_versions() -> dict[str, str]:
    versions = {tool: metadata.version(tool) for tool in _TOOLS_THAT_SHAPE_AUDIO}
    return versions | {"python": platform.python_version()}
