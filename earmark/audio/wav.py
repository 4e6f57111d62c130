"""Write WAV headers, and read integer WAV quickly.

We write the headers ourselves because a recipe's length is known in advance, so the file can be
hashed while it is written. libsndfile may also add a timestamp, which would change the digest.
"""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from earmark.audio.samples import BLOCK_FRAMES, BYTES_PER_SAMPLE, Block, Encoding, Shape

_PCM_TAG, _FLOAT_TAG = 1, 3
_LARGEST_RIFF_BYTES = 0xFFFFFFFF


def wav_header(shape: Shape, encoding: Encoding) -> bytes:
    """Return the bytes before the samples: a RIFF header, or RF64 for a file of 4 GiB or more."""
    data_bytes = _data_bytes(shape, encoding)
    description = _format_chunks(shape, encoding)
    riff_bytes = 4 + len(description) + 8 + data_bytes + data_bytes % 2
    if riff_bytes < _LARGEST_RIFF_BYTES:
        opening = struct.pack("<4sI4s", b"RIFF", riff_bytes, b"WAVE")
        return opening + description + struct.pack("<4sI", b"data", data_bytes)
    opening = struct.pack("<4sI4s", b"RF64", _LARGEST_RIFF_BYTES, b"WAVE")
    sizes = struct.pack("<4sIQQQI", b"ds64", 28, riff_bytes + 36, data_bytes, shape.frames, 0)
    return opening + sizes + description + struct.pack("<4sI", b"data", _LARGEST_RIFF_BYTES)


def wav_padding(shape: Shape, encoding: Encoding) -> bytes:
    """Return the bytes after the samples, which give the data chunk an even length."""
    return bytes(_data_bytes(shape, encoding) % 2)


def wav_size_bytes(shape: Shape, encoding: Encoding) -> int:
    data_bytes = _data_bytes(shape, encoding)
    return len(wav_header(shape, encoding)) + data_bytes + data_bytes % 2


def wav_data_offset(path: Path) -> int | None:
    """Return the byte offset of the samples, or None if this is not a little-endian RIFF file."""
    with path.open("rb") as file:
        if file.read(12)[:4] != b"RIFF":
            return None
        while len(chunk := file.read(8)) == 8:
            name, size_bytes = struct.unpack("<4sI", chunk)
            if name == b"data":
                return file.tell()
            file.seek(size_bytes + size_bytes % 2, 1)
    return None


def read_pcm24(path: Path, data_offset: int, channels: int, frames: range) -> Iterator[Block]:
    """Yield the same 32-bit blocks as libsndfile does, about five times as fast."""
    frame_bytes = 3 * channels
    with path.open("rb") as file:
        for start in frames[::BLOCK_FRAMES]:
            # Each sample is read with the byte before it, which the mask then clears.
            file.seek(data_offset + start * frame_bytes - 1)
            content = file.read(min(BLOCK_FRAMES, frames.stop - start) * frame_bytes + 1)
            count = max(0, len(content) - 1) // frame_bytes
            overlapping: Block = np.ndarray(count * channels, "<i4", content, strides=3)
            yield (overlapping & -256).reshape(count, channels)


def scan_pcm(
    path: Path,
    data_offset: int,
    shape: Shape,
    width_bytes: int,
    on_bytes: Callable[[bytes], object],
) -> Iterator[Block]:
    """Yield the top 16 bits of each sample, and give every byte of the file to `on_bytes`."""
    frame_bytes = width_bytes * shape.channels
    with path.open("rb") as file:
        on_bytes(file.read(data_offset))
        for start in range(0, shape.frames, BLOCK_FRAMES):
            on_bytes(content := file.read(min(BLOCK_FRAMES, shape.frames - start) * frame_bytes))
            if frames := len(content) // frame_bytes:
                strides = (frame_bytes, width_bytes)
                yield np.ndarray((frames, shape.channels), "<i2", content, width_bytes - 2, strides)
        while content := file.read(BLOCK_FRAMES):
            on_bytes(content)


def _data_bytes(shape: Shape, encoding: Encoding) -> int:
    return shape.frames * shape.channels * BYTES_PER_SAMPLE[encoding]


def _format_chunks(shape: Shape, encoding: Encoding) -> bytes:
    width = BYTES_PER_SAMPLE[encoding]
    frame_bytes = width * shape.channels
    layout = (shape.channels, shape.rate_hz, shape.rate_hz * frame_bytes, frame_bytes, 8 * width)
    if encoding.startswith("pcm"):
        return struct.pack("<4sIHHIIHH", b"fmt ", 16, _PCM_TAG, *layout)
    frame_count = struct.pack("<4sII", b"fact", 4, min(shape.frames, _LARGEST_RIFF_BYTES))
    return struct.pack("<4sIHHIIHHH", b"fmt ", 18, _FLOAT_TAG, *layout, 0) + frame_count
