"""Cut the tags out of WAV, AIFF, FLAC, MP3 and AAC files, and leave the audio's bytes as they are.

FFmpeg does not report every kind of tag (iXML is one), so it cannot tell us that a file has none.
We keep the parts that a decoder needs, and take anything else for a tag.
"""

import re
import struct
from collections.abc import Iterator
from mmap import mmap
from typing import Literal

#: A stretch of the old file, or new bytes.
Piece = range | bytes

_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {
    b"RIFFWAVE": "little",
    b"RF64WAVE": "little",
    b"RIFXWAVE": "big",
    b"FORMAIFF": "big",
    b"FORMAIFC": "big",
}
_SAMPLE_CHUNKS = {b"data", b"SSND"}
_FORMAT_CHUNKS = {b"fmt ", b"fact", b"ds64", b"PEAK", b"COMM", b"FVER", b"CHAN"}
_FILLER_CHUNKS = {b"JUNK", b"junk", b"FLLR", b"PAD "}

_STREAM_INFO, _PADDING, _SEEK_TABLE, _COMMENTS = 0, 1, 3, 4
_LAST_BLOCK = 0x80
_SPEAKERS_COMMENT = re.compile(rb"WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x[0-9a-f]+", re.I)

_ID3V1_BYTES, _APE_FOOTER_BYTES = 128, 32
_MPEG1_RATES_HZ = (44_100, 48_000, 32_000)
# By whether it is MPEG-1, and by layer.
_MPEG_KBPS = {
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (False, 3): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}


def untagged_pieces(content: mmap) -> list[Piece] | None:
    """The pieces of the file without its tags, or None if it is in another format."""
    start = _after_tags(content, 0)
    opening = content[start : start + 12]
    if order := _BYTE_ORDERS.get(opening[:4] + opening[8:]):
        return _chunked(content, start, order)
    if opening.startswith(b"fLaC"):
        return _flac(content, start)
    return list(_frames(content, start)) if _frame_bytes(opening) else None


def _chunked(content: mmap, start: int, order: Literal["little", "big"]) -> list[Piece]:
    kept, position, large_size = [], start + 12, None
    while position + 8 <= len(content):
        name, body = content[position : position + 4], position + 8
        size = int.from_bytes(content[position + 4 : body], order)
        if name == b"ds64":
            large_size = int.from_bytes(content[body + 8 : body + 16], order)
        if name in _SAMPLE_CHUNKS:  # A program that writes to a pipe leaves the size open.
            size = large_size or size or len(content)
        end = min(body + size + size % 2, len(content))
        is_filler = name in _FILLER_CHUNKS and not any(content[body:end])
        if name in _SAMPLE_CHUNKS | _FORMAT_CHUNKS or is_filler:
            kept.append(range(position, end))
        position = end
    size, opening = 4 + sum(map(len, kept)), content[start : start + 12]
    if size + 8 == len(content):
        return [range(len(content))]
    if large_size is None:
        return [opening[:4], min(size, 2**32 - 1).to_bytes(4, order), opening[8:], *kept]
    sizes, *others = kept
    return [opening, sizes[:8], size.to_bytes(8, order), sizes[16:], *others]


def _flac(content: mmap, start: int) -> list[Piece]:
    blocks, position, is_last = [], start + 4, False
    while not is_last and position < len(content):
        kind, is_last = content[position] & ~_LAST_BLOCK, content[position] >= _LAST_BLOCK
        end = position + 4 + int.from_bytes(content[position + 1 : position + 4])
        body, position = content[position + 4 : end], end
        if kind == _COMMENTS:
            blocks.append((kind, _without_comments(body)))
        elif kind in (_STREAM_INFO, _SEEK_TABLE) or (kind == _PADDING and not any(body)):
            blocks.append((kind, body))
    header = b"".join(
        bytes([kind | _LAST_BLOCK * (number == len(blocks))]) + len(body).to_bytes(3) + body
        for number, (kind, body) in enumerate(blocks, 1)
    )
    return [b"fLaC", header, range(position, _before_end_tags(content))]


def _without_comments(block: bytes) -> bytes:
    """Keep only the comment that says which channel is which speaker."""
    if block[4 + int.from_bytes(block[:4], "little") :] == bytes(4):  # Only the library's name.
        return block
    kept = _SPEAKERS_COMMENT.findall(block)
    return struct.pack("<II", 0, len(kept)) + b"".join(struct.pack("<I", len(c)) + c for c in kept)


def _frames(content: mmap, start: int) -> Iterator[range]:
    """The runs of MPEG audio frames. Files that were joined have tags between them."""
    end, position = _before_end_tags(content), start
    while True:
        while position < end and (size := _frame_bytes(content[position : position + 6])):
            position = min(position + size, end)
        if position == start:
            return
        yield range(start, position)
        start = position = _after_tags(content, position)


def _frame_bytes(header: bytes) -> int:
    """The length of the MP3, MP2 or AAC frame that begins so, or 0 if none does."""
    if len(header) < 6 or header[0] != 0xFF or header[1] < 0xE0:
        return 0
    version, layer = header[1] >> 3 & 3, 4 - (header[1] >> 1 & 3)
    if layer == 4:  # AAC
        return int.from_bytes(header[3:6]) >> 5 & 0x1FFF
    bit_rate, rate, is_mpeg1 = header[2] >> 4, header[2] >> 2 & 3, version == 3
    if layer == 1 or version == 1 or bit_rate in (0, 15) or rate == 3:
        return 0
    rate_hz = _MPEG1_RATES_HZ[rate] >> {3: 0, 2: 1, 0: 2}[version]
    samples = 1152 if is_mpeg1 or layer == 2 else 576
    kbps = _MPEG_KBPS[is_mpeg1, layer][bit_rate - 1]
    return samples * kbps * 125 // rate_hz + (header[2] >> 1 & 1)


def _after_tags(content: mmap, position: int) -> int:
    while True:
        header = content[position : position + 16]
        if header.startswith(b"ID3") and len(header) >= 10:
            size = sum(byte << 7 * place for place, byte in enumerate(reversed(header[6:10])))
            position += 10 + size + 10 * bool(header[5] & 0x10)
        elif header.startswith(b"TAG"):
            position += _ID3V1_BYTES
        elif header.startswith(b"APETAGEX"):
            position += _APE_FOOTER_BYTES + int.from_bytes(header[12:], "little")
        elif position and header.startswith(b"\0"):
            position += 1
        else:
            return position


def _before_end_tags(content: mmap) -> int:
    end = len(content)
    while True:
        ending = content[max(0, end - _ID3V1_BYTES) : end]
        if (footer := ending[-_APE_FOOTER_BYTES:]).startswith(b"APETAGEX"):
            size, flags = struct.unpack("<I4xI", footer[12:24])
            end -= max(size, _APE_FOOTER_BYTES) + _APE_FOOTER_BYTES * (flags >> 31)
        elif ending.startswith(b"TAG"):
            end -= _ID3V1_BYTES
        else:
            return end
