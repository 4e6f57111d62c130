"""Write the copies. The caller must check that a copy still decodes to the same samples."""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
from av.container import InputContainer

from earmark.audio.decode import decode, measure
from earmark.audio.samples import Encoding, encode
from earmark.audio.tags.cutting import untagged_pieces
from earmark.audio.wav import wav_header

_ENCODINGS: dict[str, Encoding] = {
    "int16": "pcm16",
    "int32": "pcm32",
    "float32": "float32",
    "float64": "float64",
}
# FFmpeg's writer for each of its readers. Matroska holds nearly any other codec.
_WRITERS = {"mov": "mp4", "ogg": "ogg", "caf": "caf", "au": "au", "w64": "w64", "wv": "wv"}
# FFmpeg does not report the free text that these can hold, so we always copy them.
_WITH_UNREPORTED_TAGS = {"au", "w64"}
_READING = {"protocol_whitelist": "file", "export_all": "1", "export_xmp": "1"}
# What FFmpeg reports for a file without tags.
_TECHNICAL_KEYS = {"major_brand", "minor_version", "compatible_brands", "vendor_id", "duration"}
_DEFAULT_VALUES = {"", "und", "SoundHandler", "Lavf", "ffmpeg", "libsndfile"}


def has_tags(path: Path) -> bool:
    """Whether the file holds anything besides one stream of audio."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if (pieces := untagged_pieces(content)) is not None:
            return sum(map(len, pieces)) != len(content)
        # Each part of a chained Ogg file has its own tags.
        if content[:4] == b"OggS" and content.find(b"OggS\0\2", 1) > 0:
            return True
    try:
        with _opened(path) as container:
            tags = [*container.metadata.items(), *container.streams[0].metadata.items()]
            return (
                len(container.streams) > 1
                or bool(container.chapters())
                or container.format.name in _WITH_UNREPORTED_TAGS
                or any(
                    k.lower() not in _TECHNICAL_KEYS and v not in _DEFAULT_VALUES for k, v in tags
                )
            )
    except av.FFmpegError:  # Only libsndfile reads it, so we cannot tell.
        return True


def untagged_copies(path: Path, folder: Path) -> Iterator[Path]:
    """Yield a copy in the file's own codec if there can be one, and then one of its samples."""
    copy = folder / f"copy{path.suffix.lower()}"
    if _cut(path, copy):
        yield copy
    else:
        with suppress(av.FFmpegError, ValueError):  # No container takes this codec.
            yield _stream_copy(path, copy)
    with (decoded := folder / "samples.wav").open("wb") as file:
        file.writelines(as_wav(path))
    yield decoded


def as_wav(path: Path) -> Iterator[bytes | memoryview]:
    """The bytes of a WAV file that holds exactly this file's decoded samples."""
    shape = measure(path)
    for number, block in enumerate(decode(path, 0, shape.frames)):
        encoding = _ENCODINGS[block.dtype.name]
        if not number:
            yield wav_header(shape, encoding)
        yield encode(block, encoding)[0]


def _cut(path: Path, copy: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if (pieces := untagged_pieces(content)) is None:
            return False
        with copy.open("wb") as written, memoryview(content) as view:
            for piece in pieces:
                written.write(piece if isinstance(piece, bytes) else view[piece.start : piece.stop])
    return True


def _stream_copy(path: Path, copy: Path) -> Path:
    with _opened(path) as container:
        writer = _WRITERS.get(container.format.name.partition(",")[0], "matroska")
        if copy.suffix == ".webm":
            writer = "webm"
        elif writer == "matroska":
            copy = copy.with_suffix(".mka")
        stream = container.streams.audio[0]
        # Without `bitexact`, FFmpeg adds its version and random serial numbers.
        options = {"fflags": "+bitexact", "avoid_negative_ts": "disabled"}
        if writer == "mp4":  # The default of milliseconds cannot say at which sample to end.
            options["movie_timescale"] = str(stream.rate)
        with av.open(f"file:{copy}", "w", writer, container_options=options) as output:
            copied = output.add_stream_from_template(stream, opaque=True)
            for packet in container.demux(stream):
                if packet.size:
                    packet.stream = copied
                    output.mux(packet)
    return copy


def _opened(path: Path) -> InputContainer:
    return av.open(f"file:{path}", container_options=_READING, metadata_errors="replace")
