"""A recording's labels as regions, and how an annotator's work changes them."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.corpora.corpus import Recording, Stretch
from earmark.corpora.timed.finding import REVIEWED_SUFFIX
from earmark.corpora.timed.meanings import is_fine_tier
from earmark.tables.sheet_writing import write_sheet

#: The label of a stretch about which nothing is known. No question uses such a stretch.
UNSURE = "?"

_COLUMNS = ("onset", "offset", "event_label", "speaker", "tier", "text")


class Region(NamedTuple):
    start_s: float
    end_s: float
    label: str
    is_speaker: bool = False
    tier: str = ""
    text: str = ""


def reviewed_path(audio_path: Path) -> Path:
    return audio_path.with_name(audio_path.name + REVIEWED_SUFFIX)


def regions_of(recording: Recording, duration_s: float) -> set[Region]:
    """Words and phones are not shown to annotators, and stay in their own files."""
    marks = [mark for mark in recording.marks if not is_fine_tier(mark.tier)]
    unlabelled = recording.timing.unlabelled if recording.timing else ()
    unknown: Iterable[Stretch] = unlabelled if recording.listed_at else [(0, duration_s)]
    regions = [
        *(Region(*m.times_s, m.label, m.is_speaker, m.tier, m.text) for m in marks),
        *(Region(*each, UNSURE) for each in unknown),
    ]
    return within(regions, (0, duration_s))


def within(regions: Iterable[Region], part: Stretch) -> set[Region]:
    """What the regions have in this part. A region of a single moment is in one part only."""
    start_s, end_s = part
    return {
        region._replace(start_s=max(region.start_s, start_s), end_s=min(region.end_s, end_s))
        for region in regions
        if region.start_s < end_s and (region.end_s > start_s or region.start_s == start_s)
    }


def changed(
    regions: Iterable[Region], part: Stretch, before: Collection[Region], after: Collection[Region]
) -> set[Region]:
    """Apply only the difference between two versions of a part.

    So whatever somebody has meanwhile changed in the label file stays, and a repeat does no harm.
    """
    removed, result = set(before) - set(after), set(after) - set(before)
    for region in regions:
        if removed.isdisjoint(within([region], part)):
            result.add(region)
            continue
        if region.start_s < part[0]:
            result.add(region._replace(end_s=part[0]))
        if region.end_s > part[1]:
            result.add(region._replace(start_s=part[1]))
    return result


def write_regions(audio_path: Path, regions: Iterable[Region]) -> Path:
    def row(region: Region) -> dict[str, object]:
        label, speaker = ("", region.label) if region.is_speaker else (region.label, "")
        cells = region.start_s, region.end_s, label, speaker, region.tier, region.text
        return dict(zip(_COLUMNS, cells, strict=True))

    write_sheet(path := reviewed_path(audio_path), map(row, sorted(regions)), _COLUMNS)
    return path
