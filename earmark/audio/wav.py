"""WAV headers.

They are written here rather than by libsndfile because a recipe's length is known in advance: the
file can be hashed as it is written, and carries no timestamp to spoil a repeatable digest.
"""

import struct

from earmark.audio.samples import BYTES_PER_SAMPLE, Encoding, Shape

_PCM_TAG, _FLOAT_TAG = 1, 3
_LARGEST_RIFF_BYTES = 0xFFFFFFFF


def wav_header(shape: Shape, encoding: Encoding) -> bytes:
    """Everything before the samples: RIFF, or RF64 for a file of 4 GiB or more."""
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
    """Everything after the samples: chunks have an even length."""
    return bytes(_data_bytes(shape, encoding) % 2)


def wav_size_bytes(shape: Shape, encoding: Encoding) -> int:
    data_bytes = _data_bytes(shape, encoding)
    return len(wav_header(shape, encoding)) + data_bytes + data_bytes % 2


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
