"""Whole 16-bit FLAC files, as speech corpora hold them, in 0.6 of libsndfile's time."""

from pathlib import Path

import numpy as np

from earmark.audio.samples import Block

#: Nine minutes at 16 kHz. Longer files are streamed.
_MOST_SAMPLES = 1 << 23
_HEADER_BYTES = 42


def read_flac16(path: Path, frames: int) -> Block | None:
    """The file's samples if it is a short, intact 16-bit FLAC of exactly that length."""
    try:
        with path.open("rb", buffering=0) as file:
            if not _is_wanted(header := file.read(_HEADER_BYTES), frames):
                return None
            content = header + file.readall()
    except OSError:
        return None  # the general decoder names the fault
    import miniaudio

    try:
        sound = miniaudio.flac_read_s16(content)
    except miniaudio.DecodeError:
        return None
    # A frame that fails its checksum is dropped in silence, so only a whole file can be trusted.
    if sound.num_frames != frames:
        return None
    return np.frombuffer(sound.samples, np.int16).reshape(frames, sound.nchannels)


def _is_wanted(header: bytes, frames: int) -> bool:
    """By the STREAMINFO block, which comes first (RFC 9639, section 8.2)."""
    fields = int.from_bytes(header[18:26])
    channels, bits, stated_frames = (fields >> 41 & 7) + 1, (fields >> 36 & 31) + 1, fields % 2**36
    is_short = frames * channels <= _MOST_SAMPLES
    return header.startswith(b"fLaC") and (bits, stated_frames) == (16, frames) and is_short
