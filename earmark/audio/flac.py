"""A fast path for short 16-bit FLAC files, which are what most speech corpora contain.

miniaudio reads such a file more than twice as fast as libsndfile. For any other file, and for one
that may be damaged, these functions return None. The general decoder then reads the file and
reports what is wrong with it.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.samples import Block, Shape

#: This is about nine minutes at 16 kHz. Longer files are streamed.
_MAX_SAMPLES = 1 << 23
_HEADER_BYTES = 42
#: The signature and the STREAMINFO block's type, with and without more metadata to follow.
_USUAL_START, _BARE_START = b"fLaC\x00", b"fLaC\x80"


class _StreamInfo(NamedTuple):
    shape: Shape
    #: The number of frames in every packet except the last.
    packet_frames: int
    max_packet_bytes: int


def measure_flac16(path: Path) -> Shape | None:
    """Return the shape in the header, if the last packet has the length that this shape implies."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if info := _stream_info(header := file.read(_HEADER_BYTES)):
            file.seek(-info.max_packet_bytes, os.SEEK_END)
            ending = _decoded(_BARE_START + header[len(_BARE_START) :] + file.readall())
            if 0 < len(ending) % info.packet_frames == info.shape.frames % info.packet_frames:
                return info.shape
    return None


def read_flac16(path: Path, frames: int) -> Block | None:
    """Return the samples, if the file is intact and has exactly this many frames."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if (info := _stream_info(file.read(_HEADER_BYTES))) and info.shape.frames == frames:
            file.seek(0)
            if len(samples := _decoded(file.readall())) == frames:
                return samples
    return None


def _decoded(content: bytes) -> Block:
    """Decode FLAC bytes. miniaudio skips an incomplete or corrupt packet without an error."""
    import miniaudio

    try:
        sound = miniaudio.flac_read_s16(content)
    except miniaudio.DecodeError:
        return np.empty((0, 1), np.int16)
    return np.frombuffer(sound.samples, np.int16).reshape(-1, sound.nchannels)


def _stream_info(header: bytes) -> _StreamInfo | None:
    """Parse the STREAMINFO block, which is the first block (RFC 9639, section 8.2)."""
    fields = int.from_bytes(header[18:26])
    rate_hz, channels, bits = fields >> 44, (fields >> 41 & 7) + 1, (fields >> 36 & 31) + 1
    shape = Shape(rate_hz, channels, frames=fields % 2**36)
    min_frames, max_frames = int.from_bytes(header[8:10]), int.from_bytes(header[10:12])
    is_usual = bits == 16 and rate_hz > 0 and 0 < min_frames == max_frames
    is_short = 0 < shape.frames * channels <= _MAX_SAMPLES
    if header.startswith((_USUAL_START, _BARE_START)) and is_usual and is_short:
        return _StreamInfo(shape, max_frames, int.from_bytes(header[15:18]))
    return None
