"""Decode with PyAV the formats that libsndfile does not read, such as MP3, AAC and video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import BLOCK_FRAMES, Block, Shape

# Because of codec delay and a partial last frame, the stated and the decoded duration of an intact
# file can differ by about this much.
_DURATION_SLACK_S = 0.25
_CONTAINERS_WITH_EXACT_DURATION = ("mov", "matroska", "flac")
_MP3_LENGTH_TAGS = (b"Xing", b"Info", b"VBRI")
# A playlist refers to other files, and its digest would not cover their content.
_PLAYLIST_FORMATS = {"concat", "hls", "dash"}


def measure(path: Path) -> Shape:
    rate_hz = channels = frames = 0
    with _opened(path) as container:
        stream = container.streams.audio[0]
        last_packet_end_s = 0.0
        for packet in container.demux():
            if packet.pts is not None and packet.time_base:
                end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                last_packet_end_s = max(last_packet_end_s, end_s)
            if packet.stream.index != stream.index:
                continue
            for frame in stream.decode(packet):
                form = (frame.sample_rate, frame.layout.nb_channels)
                if frames and form != (rate_hz, channels):
                    raise UnreadableAudio(path, "its rate or channel count changes midway")
                rate_hz, channels = form
                frames += frame.samples
        stated_s = _stated_duration_s(container, path)
    if stated_s is not None and last_packet_end_s < stated_s - _DURATION_SLACK_S:
        raise UnreadableAudio(
            path, f"it is truncated, with {last_packet_end_s:.1f} of {stated_s:.1f} s"
        )
    return Shape(rate_hz, channels, frames)


def blocks(path: Path) -> Iterator[Block]:
    """Decode the whole first audio stream.

    The codec's small frames are joined into larger blocks.
    """
    with _opened(path) as container:
        gathered: list[Block] = []
        gathered_frames = 0
        for frame in container.decode(container.streams.audio[0]):
            gathered.append(_as_block(frame))
            gathered_frames += frame.samples
            if gathered_frames >= BLOCK_FRAMES:
                yield np.concatenate(gathered)
                gathered, gathered_frames = [], 0
        if gathered:
            yield np.concatenate(gathered)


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
    with path.open("rb") as file:
        header = file.read(10)
        id3_size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:])))
        file.seek(10 + id3_size if header.startswith(b"ID3") else 0)
        first_frame = file.read(64)
    return any(tag in first_frame for tag in _MP3_LENGTH_TAGS)
