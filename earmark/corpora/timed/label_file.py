"""What one label file says, whatever its format."""

import math
import re
import sys
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from earmark.core.errors import InputError, counted, listing
from earmark.core.times import parse_seconds
from earmark.corpora.corpus import Mark, Stretch

#: Stands for the recording in a format that does not name it. The file's own name then does.
BESIDE = ""

_INVISIBLE = re.compile("\x1b\\[[\\d;]*m|[\0\u200b\u2060\ufeff]")


@dataclass(slots=True)
class Entry:
    """What a file says about one recording."""

    #: The first line that names the recording.
    line: int
    marks: list[Mark] = field(default_factory=list)
    #: The stretches that somebody listened to. Empty if the file does not say.
    labelled: list[Stretch] = field(default_factory=list)
    #: Further stretches about which the labels say nothing.
    unlabelled: list[Stretch] = field(default_factory=list)
    group: str | None = None


@dataclass
class LabelFile:
    path: Path
    #: The path as messages show it.
    name: str
    #: What the numbers in messages count: lines, rows or tasks.
    unit: str = "line"
    #: By the recording's name, as the file spells it.
    entries: dict[str, Entry] = field(default_factory=dict)
    #: Whether it only says which stretches were labelled, as a UEM file does.
    is_map_only: bool = False
    #: The audio path of each id, if the file lists recordings.
    audio_paths: dict[str, str] = field(default_factory=dict)
    #: Further label files that it names.
    includes: list[str] = field(default_factory=list)
    problems: list[tuple[int, str]] = field(default_factory=list)

    def entry(self, recording: str, line: int) -> Entry:
        if (found := self.entries.get(recording)) is None:
            found = self.entries[recording] = Entry(line)
        return found

    def add(
        self,
        recording: str,
        line: int,
        times_s: Stretch,
        label: str,
        tier: str = "",
        text: str = "",
        is_speaker: bool = False,
    ) -> None:
        """Times are rounded to milliseconds, which every format can hold."""
        start_s, end_s = round(times_s[0], 3), round(times_s[1], 3)
        text = text and " ".join(text.split())
        listed_in = _listed_in(self.name, self.unit)
        mark = Mark(_tidy(label), start_s, end_s, _tidy(tier), text, is_speaker, listed_in, line)
        self.entry(recording, line).marks.append(mark)

    def place(self, line: int) -> str:
        return f"{_listed_in(self.name, self.unit)} {line}"

    def raise_problems(self) -> None:
        if lines := [f"{self.unit} {line}: {problem}" for line, problem in self.problems]:
            raise InputError(listing(f"{self.path} has {counted(len(lines), 'problem')}", lines))


def seconds_in(text: str) -> float:
    """A time in any usual notation. Programs write a decimal comma in many countries."""
    try:
        value = float(text)
    except ValueError:
        return parse_seconds(text, decimal_comma=True)
    if not math.isfinite(value):
        raise ValueError(f"'{text}' is not a time; write seconds, such as 83.5")
    return value


@lru_cache(maxsize=64)
def _listed_in(name: str, unit: str) -> str:
    """All the marks of a file share one string."""
    return f"{name}, {unit}"


@lru_cache(maxsize=4096)
def _tidy(label: str) -> str:
    visible = _INVISIBLE.sub("", label)
    return sys.intern(unicodedata.normalize("NFC", " ".join(visible.split())))
