"""Clips that a sheet describes by links and times. They are downloaded, cut and joined.

A task reads each row with `read_excerpts`, passes the rows to `cut_clips`, and adds each clip's
`assignment` to its item's. This stores the videos' digests in the plan. A rebuild then needs
neither the cache nor the website for a clip that is already in the folder.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field

from earmark.audio.edits import Join, Span, converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence
from earmark.benchmark.planned import Assignment
from earmark.builders.builder import WITHDRAWN, PlanContext
from earmark.builders.sheets.item_sheet import COLLECTED_PREFIX
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.core.times import clock_time
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import LinkedExcerpt
from earmark.corpora.links import Link

_CODEC_PADDING_S = 0.05
# What a dry run assumes about a video that has not been downloaded.
_GUESSED_RATE_HZ, _GUESSED_CHANNELS, _GUESSED_DURATION_S = 48_000, 2, 30


class CutSettings(Settings):
    """How a row's excerpts become one clip."""

    #: The clip's sample rate. The default is the highest among the row's recordings.
    rate_hz: int | None = Field(default=None, ge=1, le=384_000)
    #: The clip's number of channels. The default is again the highest.
    channels: int | None = Field(default=None, ge=1, le=64)
    #: Silence between joined spans.
    gap_s: float = Field(default=0, ge=0, le=3600)
    #: Shortens a span that ends after its recording, instead of refusing the row. An end that is
    #: only rounded up to a whole second is always accepted.
    trim_overruns: bool = False


class UsedVideos(Assignment):
    #: The result of `Span.as_fields` for each video, by its link.
    videos: dict[str, dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True)
class LinkedRow:
    #: The id of the item that will carry the clip's `assignment`.
    id: str
    number: int
    excerpts: tuple[LinkedExcerpt, ...]


@dataclass(frozen=True)
class LinkedClip:
    plan: ClipPlan
    #: The row's excerpts, with the end times at which they were really cut.
    excerpts: tuple[LinkedExcerpt, ...]
    assignment: UsedVideos
    #: True in a dry run if a video is not downloaded yet. The clip then has only a length.
    is_estimate: bool


@dataclass(frozen=True)
class LinkedClips:
    #: In the order of the rows. A row whose recording is not available is left out as "undone".
    clips: dict[LinkedRow, LinkedClip] = field(default_factory=dict)
    #: The spans that run past the end of their recordings, by row number, for `raise_for_rows`.
    problems: list[tuple[int, str]] = field(default_factory=list)


def cut_clips(
    rows: Sequence[LinkedRow], settings: CutSettings, fetching: Fetching, context: PlanContext
) -> LinkedClips:
    previous = _previous_videos(rows, context)
    wanted = (e.link for row in rows for e in row.excerpts if e.link.name not in previous[row])
    loaded = _load_recordings(wanted, fetching, context)
    cuts = LinkedClips()
    for row in rows:
        found = {e.link: previous[row].get(e.link.name) or loaded.get(e.link) for e in row.excerpts}
        if reasons := [
            f"{link.name}: {outcome}" for link, outcome in found.items() if isinstance(outcome, str)
        ]:
            context.leave_out(f"{row.id} (row {row.number})", "; ".join(reasons), "undone")
            continue
        recordings = {link: outcome for link, outcome in found.items() if isinstance(outcome, Span)}
        if any(span.digest in context.services.withdrawn for span in recordings.values()):
            context.leave_out(f"{row.id} (row {row.number})", WITHDRAWN, "unused")
            continue
        try:
            cuts.clips[row] = _clip(row, recordings, settings, context)
        except ValueError as error:
            if row.id.startswith(COLLECTED_PREFIX):  # an annotator's slip holds up only that row
                context.leave_out(f"{row.id} (row {row.number})", str(error), "undone")
            else:
                cuts.problems.append((row.number, str(error)))
    return cuts


def _previous_videos(
    rows: Sequence[LinkedRow], context: PlanContext
) -> dict[LinkedRow, dict[str, Span]]:
    """For each row, the videos as they were when its item was built."""
    services = context.services
    stored = {item.id: UsedVideos.of(item).videos for item in context.pinned}
    previous = {}
    for row in rows:
        videos = {} if row.id in services.lacking_sources else stored.get(row.id) or {}
        previous[row] = {name: Span(**fields) for name, fields in videos.items()}
    digests = {recording.digest for videos in previous.values() for recording in videos.values()}
    probed = services.sources.probe(filter(None, map(services.videos.with_digest, sorted(digests))))
    # What the decoder finds in a video that is still in the cache goes before what the plan says.
    current = {span.digest: span for span in probed.values() if isinstance(span, Span)}
    return {
        row: {name: current.get(video.digest, video) for name, video in videos.items()}
        for row, videos in previous.items()
    }


def _load_recordings(
    wanted: Iterable[Link], fetching: Fetching, context: PlanContext
) -> dict[Link, Span | str]:
    """Return each link's whole recording, or why it is not available.

    A dry run downloads nothing.
    """
    links, videos = list(dict.fromkeys(wanted)), context.services.videos
    missing = [link for link in links if not link.path and not videos.find(link)]
    if not context.services.dry_run:
        videos.fetch(missing, fetching)
    elif missing:
        context.note(
            f"would fetch {counted(len(missing), 'video')}; until then, sizes are estimates and "
            "spans are not checked against the videos' ends"
        )
    paths = {link: path for link in links if (path := link.path or videos.find(link))}
    probed = context.services.sources.probe(paths.values())
    loaded: dict[Link, Span | str] = {}
    for link, path in paths.items():
        outcome = probed[path]
        loaded[link] = outcome.reason if isinstance(outcome, UnreadableAudio) else outcome
        if isinstance(outcome, UnreadableAudio) and not link.path:
            videos.reject(link, f"what the site sent is not usable: {outcome.reason}")
    return loaded | videos.failures


def _clip(
    row: LinkedRow, recordings: dict[Link, Span], settings: CutSettings, context: PlanContext
) -> LinkedClip:
    spans, excerpts, notes = [], [], []
    for excerpt in row.excerpts:
        span = _cut(
            recordings.get(excerpt.link) or _estimated_recording(excerpt), excerpt, settings
        )
        end_s = (span.start_frame + span.frames) / span.rate_hz
        if excerpt.reading:
            notes.append(excerpt.reading)
        if excerpt.end_s and excerpt.end_s - end_s > 1 / span.rate_hz:
            notes.append(f"{excerpt.times} stops at the recording's end, {clock_time(end_s)}")
        spans.append(span)
        excerpts.append(replace(excerpt, end_s=min(excerpt.end_s or end_s, end_s)))
    for note in notes:
        context.note(f"row {row.number}: {note}")
    videos = {
        link.name: recording.as_fields() for link, recording in recordings.items() if not link.path
    }
    return LinkedClip(
        ClipPlan(recipe=_joined(spans, settings), sources=tuple(e.link.name for e in excerpts)),
        tuple(excerpts),
        UsedVideos(videos=videos),
        is_estimate=any(excerpt.link not in recordings for excerpt in excerpts),
    )


def _estimated_recording(excerpt: LinkedExcerpt) -> Span:
    end_s = excerpt.end_s or excerpt.start_s + _GUESSED_DURATION_S
    return Span(
        digest=digest_of(excerpt.link.name),
        rate_hz=_GUESSED_RATE_HZ,
        channels=_GUESSED_CHANNELS,
        start_frame=0,
        frames=max(1, to_frames(end_s, _GUESSED_RATE_HZ)),
    )


def _cut(recording: Span, excerpt: LinkedExcerpt, settings: CutSettings) -> Span:
    duration_s = recording.shape.duration_s
    end_s = excerpt.end_s or duration_s
    start_frame = to_frames(excerpt.start_s, recording.rate_hz)
    end_frame = min(to_frames(end_s, recording.rate_hz), recording.frames)
    # A player shows a length of 29.4 s as 0:30, and that is what people write down.
    latest_s = max(duration_s + _CODEC_PADDING_S, math.ceil(duration_s - _CODEC_PADDING_S))
    if start_frame >= end_frame or (end_s > latest_s and not settings.trim_overruns):
        raise ValueError(
            f"the span {excerpt.times} runs past the end of {excerpt.link.name} at "
            f"{clock_time(duration_s)}; correct its times"
            + (", or set trim_overruns" if start_frame < end_frame else "")
        )
    return recording.cut(start_frame, end_frame - start_frame)


def _joined(spans: Sequence[Span], settings: CutSettings) -> Recipe:
    rate_hz = settings.rate_hz or max(span.rate_hz for span in spans)
    channels = settings.channels or max(span.channels for span in spans)
    gap_frames = to_frames(settings.gap_s, rate_hz)
    pieces: list[Recipe] = []
    for span in spans:
        if pieces and gap_frames:
            pieces.append(Silence(rate_hz=rate_hz, channels=channels, frames=gap_frames))
        pieces.append(converted(span, rate_hz, channels))
    return Join(parts=tuple(pieces)) if len(pieces) > 1 else pieces[0]
