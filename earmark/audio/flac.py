"""Short 16-bit FLAC files, as speech corpora hold them, in less time than libsndfile takes.

Any other file, or one in doubt, gives None and is left to the general decoder, which names faults.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.samples import Block, Shape

#: Nine minutes at 16 kHz. Longer files are streamed.
_MOST_SAMPLES = 1 << 23
_HEADER_BYTES = 42
#: The signature and the STREAMINFO block's type, with and without more metadata to follow.
_USUAL_START, _BARE_START = b"fLaC\x00", b"fLaC\x80"


class _StreamInfo(NamedTuple):
    shape: Shape
    #: In every packet but the last.
    packet_frames: int
    most_packet_bytes: int


def measure_flac16(path: Path) -> Shape | None:
    """The header's shape, if the file ends in the short packet that its length calls for."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if info := _stream_info(header := file.read(_HEADER_BYTES)):
            file.seek(-info.most_packet_bytes, os.SEEK_END)
            ending = _decoded(_BARE_START + header[len(_BARE_START) :] + file.readall())
            if 0 < len(ending) % info.packet_frames == info.shape.frames % info.packet_frames:
                return info.shape
    return None


def read_flac16(path: Path, frames: int) -> Block | None:
    """The file's samples, if it is intact and of exactly that length."""
    with suppress(OSError), path.open("rb", buffering=0) as file:
        if (info := _stream_info(file.read(_HEADER_BYTES))) and info.shape.frames == frames:
            file.seek(0)
            if len(samples := _decoded(file.readall())) == frames:
                return samples
    return None


def _decoded(content: bytes) -> Block:
    """A packet that is incomplete or fails its checksum is dropped in silence."""
    import miniaudio

    try:
        sound = miniaudio.flac_read_s16(content)
    except miniaudio.DecodeError:
        return np.empty((0, 1), np.int16)
    return np.frombuffer(sound.samples, np.int16).reshape(-1, sound.nchannels)


def _stream_info(header: bytes) -> _StreamInfo | None:
    """From the STREAMINFO block, which comes first (RFC 9639, section 8.2)."""
    fields = int.from_bytes(header[18:26])
    rate_hz, channels, bits = fields >> 44, (fields >> 41 & 7) + 1, (fields >> 36 & 31) + 1
    shape = Shape(rate_hz, channels, frames=fields % 2**36)
    least_frames, most_frames = int.from_bytes(header[8:10]), int.from_bytes(header[10:12])
    is_usual = bits == 16 and rate_hz > 0 and 0 < least_frames == most_frames
    is_short = 0 < shape.frames * channels <= _MOST_SAMPLES
    if header.startswith((_USUAL_START, _BARE_START)) and is_usual and is_short:
        return _StreamInfo(shape, most_frames, int.from_bytes(header[15:18]))
    return None
