"""Decode with PyAV the formats that libsndfile does not read, such as MP3, AAC and video."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition

from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import BLOCK_FRAMES, Block, to_frames
from earmark.core.limits import LONGEST_CLIP_S

# Because of codec delay and a partial last frame, the stated and the decoded duration of an intact
# file can differ by about this much.
_DURATION_SLACK_S = 0.25
# These two are the defaults of the ffmpeg command. A smaller difference between a timestamp and the
# samples before it is rounding or codec delay. A larger jump in a broadcast is a new clock.
_TIMESTAMP_SLACK_S = 0.1
_LONGEST_GAP_IN_A_BROADCAST_S = 10
_CONTAINERS_WITH_EXACT_DURATION = ("mov", "matroska", "flac")
# A player plays the frames of these formats one after another. Tags and padding may lie between
# the frames, and look like bad packets.
_BARE_STREAMS = {"mp3", "aac", "ac3", "eac3", "ogg"}
_MOST_BAD_PACKETS_PER_GOOD_ONE = 0.1
_MP3_LENGTH_TAG = re.compile(rb"(?:(?:Xing|Info).{8}|VBRI.{6})(?P<bytes>.{4})", re.DOTALL)
# A playlist refers to other files, and its digest would not cover their content.
_PLAYLIST_FORMATS = {"concat", "hls", "dash"}


class Track:
    """A file's first audio stream as a player plays it. `blocks` fills in the attributes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.rate_hz = 0
        self.frames = 0
        #: The first frame at which following the timestamps added or dropped samples.
        self.retimed_from_frame: int | None = None
        self._last_packet_end_s = 0.0
        self._stated_s: float | None = None

    def blocks(self) -> Iterator[Block]:
        """Decode the whole stream. The codec's small frames are joined into larger blocks."""
        with _opened(self._path) as container:
            self._stated_s = _stated_duration_s(container, self._path)
            gathered: list[Block] = []
            gathered_frames = 0
            for block in self._in_time(_in_first_format(self._decoded(container)), container):
                gathered.append(block)
                gathered_frames += len(block)
                self.frames += len(block)
                if gathered_frames >= BLOCK_FRAMES:
                    yield np.concatenate(gathered)
                    gathered, gathered_frames = [], 0
            if gathered:
                yield np.concatenate(gathered)

    def check_complete(self) -> None:
        """Call this after `blocks` has ended."""
        found_s, stated_s = self._last_packet_end_s, self._stated_s
        if stated_s is not None and found_s < stated_s - _DURATION_SLACK_S:
            raise UnreadableAudio(
                self._path, f"it is truncated, with {found_s:.1f} of {stated_s:.1f} s"
            )

    def _decoded(self, container: InputContainer) -> Iterator[av.AudioFrame]:
        stream = container.streams.audio[0]
        good = bad = 0
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._last_packet_end_s = max(self._last_packet_end_s, end_s)
            if packet.stream.index != stream.index:
                continue
            try:
                yield from stream.decode(packet)
                good += 1
            except av.InvalidDataError:
                if container.format.name not in _BARE_STREAMS:
                    raise
                bad += 1
        if bad > 1 + good * _MOST_BAD_PACKETS_PER_GOOD_ONE:
            raise UnreadableAudio(self._path, f"it is damaged in {bad:,} places")

    def _in_time(
        self, frames: Iterable[av.AudioFrame], container: InputContainer
    ) -> Iterator[Block]:
        """Put each frame at its timestamp, with silence before a late start and in a gap.

        FFmpeg's `aresample` filter does the same, but it also alters files that have no gap.
        """
        origin_s = (container.start_time or 0) / av.time_base
        clock_may_jump = bool(container.format.flags & cast(int, Flags.ts_discont.value))
        has_picture = any(
            not stream.disposition & Disposition.attached_pic for stream in container.streams.video
        )
        is_timed = has_picture or container.format.name not in _BARE_STREAMS
        for frame in frames:
            self.rate_hz, block = frame.sample_rate, _as_block(frame)
            due_s = self.frames / self.rate_hz
            late_s = 0 if frame.time is None else frame.time - origin_s - due_s
            if not is_timed or abs(late_s) <= _TIMESTAMP_SLACK_S:
                yield block
                continue
            is_new_clock = clock_may_jump and not 0 < late_s <= _LONGEST_GAP_IN_A_BROADCAST_S
            if is_new_clock or (late_s < 0 and not has_picture):
                origin_s += late_s
                yield block
                continue
            if late_s > LONGEST_CLIP_S:
                raise UnreadableAudio(self._path, "its timestamps are damaged")
            if self.retimed_from_frame is None:
                self.retimed_from_frame = self.frames
            late_frames = to_frames(late_s, self.rate_hz)
            for start in range(0, late_frames, BLOCK_FRAMES):
                frames_of_silence = min(BLOCK_FRAMES, late_frames - start)
                yield np.zeros((frames_of_silence, block.shape[1]), block.dtype)
            yield block[max(0, -late_frames) :]


def speakers_of(path: Path) -> tuple[str, ...]:
    """FFmpeg's name for each channel, such as "FL" and "LFE". Empty if the file names none."""
    try:
        with _opened(path) as container:
            names = tuple(channel.name for channel in container.streams.audio[0].layout.channels)
    except UnreadableAudio:  # Only libsndfile reads this file.
        return ()
    return names if "FL" in names else ()


def downmix_gains(speakers: tuple[str, ...], layout: str) -> Block:
    """FFmpeg's gains from each speaker (columns) to each channel of a layout such as "stereo"."""
    impulses = np.eye(len(speakers), dtype=np.float32).reshape(1, -1)
    frame = av.AudioFrame.from_ndarray(impulses, "flt", "+".join(speakers))
    frame.sample_rate = 48_000
    (mixed,) = av.AudioResampler("flt", layout).resample(frame)
    return _as_block(mixed).T


def _in_first_format(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Convert the stretches of a file whose rate or channels change, as the ffmpeg command does."""
    first = None
    for form, stretch in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        first = first or form
        if form == first:
            yield from stretch
            continue
        resampler = av.AudioResampler(*first)
        for frame in stretch:
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _as_block(frame: av.AudioFrame) -> Block:
    samples: Block = frame.to_ndarray()
    block = samples.T if frame.format.is_planar else samples.reshape(frame.samples, -1)
    return (block.astype(np.int16) - 128) << 8 if block.dtype == np.uint8 else block


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    options = {"protocol_whitelist": "file"}
    is_open = False
    try:
        with av.open(f"file:{path}", options=options, metadata_errors="replace") as container:
            is_open = True
            if container.format.name in _PLAYLIST_FORMATS:
                raise UnreadableAudio(path, "it is a playlist, not a recording")
            if not container.streams.audio:
                raise UnreadableAudio(path, "it has no audio track")
            yield container
    except av.error.PatchWelcomeError as error:
        reason = (
            "FFmpeg cannot decode it, as happens when Ogg files of different formats are joined"
        )
        raise UnreadableAudio(path, reason) from error
    except av.FFmpegError as error:
        reason = "it is truncated or damaged" if is_open else "it is damaged or in no known format"
        raise UnreadableAudio(path, reason) from error


def _stated_duration_s(container: InputContainer, path: Path) -> float | None:
    """Return the duration that the file states, or None if FFmpeg only estimated it."""
    name = container.format.name
    is_stated = name.startswith(_CONTAINERS_WITH_EXACT_DURATION) or (
        name == "mp3" and _has_mp3_length_tag(path)
    )
    return container.duration / av.time_base if is_stated and container.duration else None


def _has_mp3_length_tag(path: Path) -> bool:
    """Whether a tag gives the length of the whole file, and not of the first of its streams."""
    with path.open("rb") as file:
        header = file.read(10)
        id3_size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
        start = file.seek(10 + id3_size if header.startswith(b"ID3") else 0)
        tag = _MP3_LENGTH_TAG.search(file.read(64))
    if not tag:
        return False
    # FFmpeg ignores the tag of a file that is a sixteenth larger than the tag says.
    return path.stat().st_size - start <= int.from_bytes(tag["bytes"]) * 17 / 16
