"""Rows of a table that ask about a part of a recording."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import render
from earmark.audio.samples import to_frames
from earmark.audio.sources import examined_span
from earmark.benchmark.benchmark import AudioSupply, Benchmark
from earmark.benchmark.item import Clip
from earmark.core.digests import digest_of
from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.core.storage.stamps import file_stamp
from earmark.formats.columns import named_source
from earmark.formats.questions.columns import TableOptions
from earmark.language.span_answers import TimeSpan
from earmark.tables.rows import Table
from earmark.tables.time_columns import SpanColumns, span_columns, timestamp_column

HOW_TO_IGNORE = "If the files are already cut, add --option start=none"
_TWO_TIMES = re.compile(r"\W*[\d:.]+ ?s?\W{0,2}(?:[-–,~]|to)\W{0,2}[\d:.]+ ?s?\W*")
#: Times are often rounded up.
_MOST_OVERRUN_S = 0.05


@dataclass(frozen=True)
class Cut:
    recording: Clip
    start_s: float
    #: None stands for the end of the recording.
    end_s: float | None
    #: The file and the row that ask for it.
    listed_at: str

    @property
    def clip(self) -> Clip:
        span = str(TimeSpan(self.start_s, self.end_s or 0))
        return Clip(path=f"{PurePosixPath(self.recording.path)}@{span}.wav")


def cut_columns(table: Table, options: TableOptions, unused: Sequence[str]) -> SpanColumns | None:
    """The columns that cut the recordings. Raises InputError if times are there, but unclear."""
    if options.start == "none":
        return None
    given = {
        name: named_source(table, name, column).columns[0]
        for name, column in (("start", options.start), ("end", options.end))
        if column and column != "none"
    }
    found = SpanColumns() if len(given) == 2 else span_columns(table, unused)
    found = SpanColumns(**found._asdict() | given)
    if options.end == "none":
        return SpanColumns(found.start)
    if found.start and not (found.end or found.duration or given):
        raise InputError(
            f"{table.path} has the column '{found.start}', but no end. To play each file from "
            f"there to its end, add --option end=none. {HOW_TO_IGNORE}."
        )
    if any(found):
        return found
    numbered = [name for name in unused if re.fullmatch(r"(?:start|end)_?\d", name)]
    # Beside a link, a timestamp tells where the clip was taken from.
    stamp = None if "url" in unused else timestamp_column(unused)
    if stamp and any(_TWO_TIMES.fullmatch(row[stamp]) for row in table.rows):
        numbered.append(stamp)
    for column in numbered:
        raise InputError(
            f"{table.path} has times in '{column}', but only the columns start and end can cut "
            f"its clips. Write the times there. {HOW_TO_IGNORE}."
        )
    return None


class CutClips(AudioSupply):
    """Renders each part into the cache. Other clips stay where the benchmark has them."""

    DIGESTS_ON_READING = True

    def __init__(self, uncut: Benchmark, cuts: Sequence[Cut]) -> None:
        self._uncut = uncut
        self._cuts = {cut.clip.path: cut for cut in reversed(cuts)}
        self._cache = Cache()

    def place(self, clip: Clip) -> Path:
        cut = self._cuts.get(clip.path)
        source = self._file_of(cut.recording if cut else clip)
        if not cut:
            return source
        stamp = file_stamp(source) if source.is_file() else None
        return self._cache.path("unpacked", digest_of([str(source), stamp, clip.path]), ".wav")

    def fetch(self, clips: Sequence[Clip]) -> None:
        cuts = [self._cuts[clip.path] for clip in clips if clip.path in self._cuts]
        whole = (clip for clip in clips if clip.path not in self._cuts)
        self._uncut.fetch_audio([*whole, *(cut.recording for cut in cuts)])
        examined = cache(examined_span)
        for cut in cuts:
            with suppress(UnreadableAudio):  # The clip is then reported as missing.
                source = self._file_of(cut.recording)
                span = examined(source)
                render(_part(span, cut), self.place(cut.clip), "float32", {span.digest: source})

    def _file_of(self, clip: Clip) -> Path:
        if supply := self._uncut.supply:
            return supply.place(clip)
        return self._uncut.own_audio_path(clip)


def _part(span: Span, cut: Cut) -> Span:
    duration_s = span.shape.duration_s
    end_s = cut.end_s or duration_s
    start, end = to_frames(cut.start_s, span.rate_hz), to_frames(end_s, span.rate_hz)
    if end_s > duration_s + _MOST_OVERRUN_S or start >= min(end, span.frames):
        raise InputError(
            f"{cut.listed_at}: {cut.recording.path} lasts {duration_s:.2f} s, so it has no part "
            f"from {cut.start_s:g} s to {end_s:g} s. Correct the times. {HOW_TO_IGNORE}."
        )
    return span.cut(start, min(end, span.frames) - start)
