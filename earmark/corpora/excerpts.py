"""Read which audio a sheet's row refers to: its links, and the spans to cut from each."""

import re
from dataclasses import dataclass
from pathlib import Path

from earmark.core.times import clock_time, parse_seconds
from earmark.corpora.links import Link, parse_link
from earmark.tables.rows import Row

_BETWEEN_START_AND_END = re.compile(r"\s*(?:-+>?|[–—~]|\bto\b)\s*")
_TIME_OF_DAY = re.compile(r"(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?)\s*([AP])M", re.I)
_FRACTION_OF_A_DAY = re.compile(r"0[.,]\d{7,}|\d[.,]\d+E-\d+|0", re.I)
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00")
_SECONDS_PER_DAY = 86_400
# If a span is this long and both times are whole minutes, we assume that the user typed minutes and
# seconds and the spreadsheet read them as hours and minutes.
_IMPLAUSIBLE_SPAN_S = 120


@dataclass(frozen=True, slots=True)
class LinkedExcerpt:
    link: Link
    start_s: float = 0.0
    #: None means the end of the recording.
    end_s: float | None = None
    #: How we interpreted the times, if a spreadsheet had reformatted them.
    reading: str | None = None

    @property
    def times(self) -> str:
        end = "" if self.end_s is None else clock_time(self.end_s)
        return f"{clock_time(self.start_s)},{end}"


def read_excerpts(row: Row, folder: Path, link_column: str = "url") -> tuple[LinkedExcerpt, ...]:
    """Return the row's excerpts in playing order. Raises ValueError, as `Table.convert` expects.

    The times are in the columns `start` and `end`, or in the column `timestamp` as `start,end`. A
    timestamp has one line for each link, with `;` between the spans of one link. A link without
    times is played in full.
    """
    links = [parse_link(line, folder) for line in _lines(row.required(link_column))]
    if row["timestamp"]:
        return _from_timestamp(links, row["timestamp"])
    if not (row["start"] or row["end"]):
        return tuple(map(LinkedExcerpt, links))
    if len(links) > 1:
        raise ValueError(
            "start and end work with only one link; for several links, give a timestamp line for "
            "each"
        )
    return (_from_columns(links[0], row),)


def timestamp_of(excerpts: tuple[LinkedExcerpt, ...]) -> tuple[str, str]:
    """Return the link cell and the timestamp cell that `read_excerpts` reads as these excerpts."""
    runs: list[tuple[Link, list[str]]] = []
    for excerpt in excerpts:
        if not runs or runs[-1][0] != excerpt.link:
            runs.append((excerpt.link, []))
        runs[-1][1].append(excerpt.times)
    return "\n".join(link.name for link, _ in runs), "\n".join(";".join(t) for _, t in runs)


def _lines(cell: str) -> list[str]:
    return [line.strip() for line in cell.splitlines() if line.strip()]


def _from_timestamp(links: list[Link], timestamp: str) -> tuple[LinkedExcerpt, ...]:
    lines = _lines(timestamp.translate(str.maketrans("：，；", ":,;")))
    if len(links) == 1:
        lines = [";".join(lines)]
    if len(lines) != len(links):
        raise ValueError(f"{len(links)} links need {len(links)} timestamp lines, not {len(lines)}")
    return tuple(
        _from_span(link, span.strip())
        for link, line in zip(links, lines, strict=True)
        for span in line.strip("; ").split(";")
    )


def _from_span(link: Link, span: str) -> LinkedExcerpt:
    ends = _BETWEEN_START_AND_END.split(span)
    if len(ends) != 2 or not ends[0]:
        ends = span.split(",")
    if len(ends) != 2:
        raise ValueError(f"the timestamp '{span}' is not a span; write start,end as in 1:05,1:23.5")
    try:
        start_s = parse_seconds(ends[0], decimal_comma=True)
        end_s = parse_seconds(ends[1], decimal_comma=True) if ends[1].strip() else None
    except ValueError as error:
        raise ValueError(f"timestamp: {error}") from None
    return _checked(LinkedExcerpt(link, start_s, end_s), span)


def _from_columns(link: Link, row: Row) -> LinkedExcerpt:
    typed = f"{row['start'] or 0} to {row['end']}"
    given = row.time_text("start"), row.time_text("end")
    start, end = map(_without_am_or_pm, given)
    if end != "0" and all(_FRACTION_OF_A_DAY.fullmatch(text or "0") for text in (start, end)):
        days = (float(text.replace(",", ".") or 0) for text in (start, end))
        start, end = (clock_time(fraction * _SECONDS_PER_DAY) for fraction in days)
    row_as_clock = Row(row.number, {"start": start, "end": end}, row.decimal_comma)
    start_s, end_s = row_as_clock.seconds("start") or 0.0, row_as_clock.seconds("end")
    # A spreadsheet reads 1:23 as hours and minutes, and shows it as 1:23:00.
    is_reformatted = all(_WHOLE_MINUTES.fullmatch(text) for text in (start, end) if text)
    if is_reformatted and end_s and end_s - start_s >= _IMPLAUSIBLE_SPAN_S:
        start_s, end_s = start_s / 60, end_s / 60
    elif (start, end) == given:
        return _checked(LinkedExcerpt(link, start_s, end_s), typed)
    reading = f"{typed} was read as {LinkedExcerpt(link, start_s, end_s).times}"
    return _checked(LinkedExcerpt(link, start_s, end_s, reading), typed)


def _without_am_or_pm(text: str) -> str:
    if not (match := _TIME_OF_DAY.fullmatch(text)):
        return text
    return f"{int(match[1]) % 12 + (12 if match[3].upper() == 'P' else 0)}{match[2]}"


def _checked(excerpt: LinkedExcerpt, typed: str) -> LinkedExcerpt:
    if excerpt.end_s is not None and excerpt.end_s <= excerpt.start_s:
        raise ValueError(
            f"the span {typed} does not end after it starts; swap or correct its times"
        )
    return excerpt
