"""Decode audio files to exact frames.

Three libraries do the work, and each is needed. libsndfile seeks to an exact frame, and reads WAV
many times faster than FFmpeg. FFmpeg (through PyAV) reads the formats that libsndfile does not,
such as AAC and video files. miniaudio is a fast path for short FLAC files (see `flac.py`).
"""

import mmap
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from earmark.audio.errors import MissingAudio, UnreachableAudio, UnreadableAudio
from earmark.audio.flac import measure_flac16, read_flac16
from earmark.audio.samples import BLOCK_FRAMES, Block, BlockCursor, Shape, as_float
from earmark.audio.wav import read_pcm24, scan_pcm, wav_data_offset

#: Raise this when a change alters the length or samples that any file decodes to. It retires cached
#: measurements. The clips of the files concerned must get new recipes too (see `Span`).
DECODER_VERSION = 2

_SUFFIXES = (
    ".wav .wave .w64 .rf64 .flac .mp3 .mp2 .ogg .oga .opus .m4a .m4b .aac .au .snd .aif .aiff .aifc"
    " .caf .sph .wma .wv .ape .amr .ac3 .g722 .gsm .mka .mp4 .m4v .mkv .webm .mov .avi .flv .ogv"
    " .mpg .mpeg .3gp .wmv"
)
AUDIO_SUFFIXES = frozenset(_SUFFIXES.split())

# For these subtypes, the header gives the true length and seeking is exact.
_EXACT_SUBTYPES = {
    **dict.fromkeys(["PCM_S8", "PCM_U8", "PCM_16", "ULAW", "ALAW"], "int16"),
    **dict.fromkeys(["PCM_24", "PCM_32"], "int32"),
    "FLOAT": "float32",
    "DOUBLE": "float64",
}
_WIDTHS_BYTES = {"PCM_16": 2, "PCM_24": 3, "PCM_32": 4}
_RIFF_FORMATS = ("WAV", "WAVEX")
# A program that writes to a pipe does not know the size, so it writes zero or a huge number.
_PLACEHOLDER_SIZES = range(0x7F000000, 0x80001000), range(0xFFFFFF00, 2**64)
_UNKNOWN_FRAMES = 2**62
# libsndfile opens a truncated file without an error, and reports the problem only in its log.
_SHORT_DATA = re.compile(r"(?:data|Data Size|SSND|riff|Riff size)\s*: (\d+) \(should be (\d+)\)")
_UNFINISHED_OGG = "lacks an end-of-stream bit"
# libsndfile keeps the order in which Vorbis and Opus store their channels. FFmpeg changes it.
_OGG_SPEAKERS = {
    3: "FL FC FR",
    5: "FL FC FR BL BR",
    6: "FL FC FR BL BR LFE",
    7: "FL FC FR SL SR BC LFE",
    8: "FL FC FR SL SR BL BR LFE",
}


class _SequentialSoundFile(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Stop soundfile from seeking after every read, which is slow in FLAC.

        `seek` still works.
        """
        return False


class Examined(NamedTuple):
    shape: Shape
    #: The first frame whose place the file's timestamps or a further Ogg stream decide, if any.
    retimed_from_frame: int | None = None
    #: FFmpeg's name for each channel of surround sound, in the order decoded.
    speakers: tuple[str, ...] = ()
    #: Whether `on_bytes` was given the whole file.
    gave_bytes: bool = False


def measure(path: Path) -> Shape:
    """Return the file's true shape. Raises UnreadableAudio if it is missing, empty or truncated."""
    return measure_flac16(path) or _examined(path, None).shape


def examine(
    path: Path, listen: Callable[[Block], None], on_bytes: Callable[[bytes], object]
) -> Examined:
    """Measure the file. If it has several channels, `listen` is called with all of its blocks.

    Where we read those blocks ourselves, `on_bytes` gets the file, to hash it in the same read.
    """
    if (shape := measure_flac16(path)) and shape.channels == 1:
        return Examined(shape)
    examined = _scanned(path, listen, on_bytes) or _examined(path, listen)
    if examined.shape.channels <= 2 or examined.speakers:
        return examined
    from earmark.audio import ffmpeg

    return examined._replace(speakers=ffmpeg.speakers_of(path))


def _scanned(
    path: Path, listen: Callable[[Block], None], on_bytes: Callable[[bytes], object]
) -> Examined | None:
    """Examine a WAV file of integers. Return None for any other file."""
    with _opened(path) as sound:
        if sound is None or sound.subtype not in _WIDTHS_BYTES or sound.format not in _RIFF_FORMATS:
            return None
        _check_complete(sound, path)
        shape = Shape(sound.samplerate, sound.channels, sound.frames)
        width_bytes = _WIDTHS_BYTES[sound.subtype]
    if shape.channels == 1:
        return Examined(shape)
    if (data_offset := wav_data_offset(path)) is None:
        return None
    for block in scan_pcm(path, data_offset, shape, width_bytes, on_bytes):
        listen(block)
    return Examined(shape, gave_bytes=True)


def _examined(path: Path, listen: Callable[[Block], None] | None) -> Examined:
    with _opened(path) as sound:
        if sound is None:
            examined = _examined_by_ffmpeg(path, listen)
        else:
            _check_complete(sound, path)
            frames = _count_frames(sound, path, listen if sound.channels > 1 else None)
            speakers = _OGG_SPEAKERS.get(sound.channels, "") if sound.format == "OGG" else ""
            shape = Shape(sound.samplerate, sound.channels, frames)
            examined = Examined(shape, speakers=tuple(speakers.split()))
    if not examined.shape.frames:
        raise UnreadableAudio(path, "it holds no samples")
    return examined


def _examined_by_ffmpeg(path: Path, listen: Callable[[Block], None] | None) -> Examined:
    from earmark.audio import ffmpeg

    track, channels = ffmpeg.Track(path), 0
    for block in track.blocks():
        channels = block.shape[1]
        if listen and channels > 1:
            listen(block)
    track.check_complete()
    retimed_from_frame = 0 if _is_chained_ogg(path) else track.retimed_from_frame
    return Examined(Shape(track.rate_hz, channels, track.frames), retimed_from_frame)


def decode(path: Path, start_frame: int = 0, end_frame: int | None = None) -> Iterator[Block]:
    """Stream exactly the frames from `start_frame` up to `end_frame`, or to the file's end."""
    position = start_frame
    for block in _blocks(path, start_frame, _UNKNOWN_FRAMES if end_frame is None else end_frame):
        if block.dtype.kind == "f" and not np.isfinite(block).all():
            raise UnreadableAudio(path, "it holds samples that are not numbers")
        position += len(block)
        yield block
    if end_frame is not None and position < end_frame:
        raise UnreadableAudio(path, f"it is truncated, ending at frame {position} of {end_frame}")


def read_samples(path: Path) -> tuple[Block, int]:
    """Return all samples as floats with the shape (frames, channels), and the sample rate in Hz."""
    shape = measure(path)
    blocks = [as_float(block) for block in decode(path, 0, shape.frames)]
    return np.concatenate(blocks), shape.rate_hz


def _blocks(path: Path, start_frame: int, end_frame: int) -> Iterator[Block]:
    frames = end_frame - start_frame
    if not start_frame and (whole := read_flac16(path, frames)) is not None:
        yield from (whole[start : start + BLOCK_FRAMES] for start in range(0, frames, BLOCK_FRAMES))
        return
    with _opened(path) as sound:
        if sound is not None and sound.subtype in _EXACT_SUBTYPES:
            if sound.subtype == "PCM_24" and (start := wav_data_offset(path)) is not None:
                end_frame = min(end_frame, sound.frames)
                yield from read_pcm24(path, start, sound.channels, range(start_frame, end_frame))
                return
            if start_frame:
                sound.seek(min(start_frame, sound.frames))
            yield from _read(sound, frames)
            return
        from earmark.audio import ffmpeg

        # Seeking in compressed audio is not exact, so we decode from the start and skip frames.
        blocks = ffmpeg.Track(path).blocks() if sound is None else _read(sound, end_frame)
        cursor = BlockCursor(blocks)
        cursor.skip(start_frame)
        yield from cursor.take(frames)


def _read(sound: soundfile.SoundFile, frames: int) -> Iterator[Block]:
    sample_type = _EXACT_SUBTYPES.get(sound.subtype, "float32")
    while frames > 0:
        block = sound.read(min(frames, BLOCK_FRAMES), sample_type, always_2d=True)
        if not len(block):
            return
        frames -= len(block)
        yield block


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile | None]:
    """Open the file with libsndfile, or yield None if FFmpeg must decode it."""
    sound = _open_in_libsndfile(path)
    if sound is None:
        yield None
        return
    with sound:
        try:
            yield sound
        except soundfile.LibsndfileError as error:
            reason = error.error_string.removeprefix("Error : ").rstrip(".")
            raise UnreadableAudio(path, f"it is truncated or damaged ({reason})") from error


def _open_in_libsndfile(path: Path) -> soundfile.SoundFile | None:
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except FileNotFoundError:
        raise MissingAudio(path, "it does not exist") from None
    except OSError as error:
        raise UnreachableAudio(path, f"it cannot be opened ({error.strerror})") from error
    if not signature:
        raise UnreadableAudio(path, "it is empty") from None
    # libsndfile stops at the estimated length of an MP3, and it guesses the format of a file that
    # has no header. We leave such files to FFmpeg.
    if signature not in {b"RIFF", b"RIFX", b"RF64", b"riff", b"fLaC", b"OggS", b".snd", b"FORM"}:
        return None
    if signature == b"OggS" and _is_chained_ogg(path):  # libsndfile reads only the first stream.
        return None
    try:
        sound = _SequentialSoundFile(path)
    except (soundfile.LibsndfileError, TypeError):
        return None
    if 0 < sound.frames < _UNKNOWN_FRAMES and not sound.subtype.startswith("MPEG"):
        return sound
    with sound:
        _check_complete(sound, path)
    return None


def _check_complete(sound: soundfile.SoundFile, path: Path) -> None:
    log = sound.extra_info
    if _UNFINISHED_OGG in log and "Junk after the last page" in log:
        raise UnreadableAudio(path, "it is truncated in the middle of an Ogg page")
    for sizes in _SHORT_DATA.findall(log):
        stated, present = map(int, sizes)
        is_placeholder = any(stated in placeholders for placeholders in _PLACEHOLDER_SIZES)
        if stated > present + 1 and not is_placeholder:  # The last byte may be padding.
            raise UnreadableAudio(path, f"it is truncated, with {present:,} of {stated:,} bytes")


def _is_chained_ogg(path: Path) -> bool:
    """Whether a page that begins a stream follows an ordinary page, as when files are joined."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content[:4] == b"OggS" and content.find(b"OggS\0\2", content.find(b"OggS\0\0")) > 0


def _count_frames(
    sound: soundfile.SoundFile, path: Path, listen: Callable[[Block], None] | None
) -> int:
    is_exact, frames = sound.subtype in _EXACT_SUBTYPES, 0
    if listen or not is_exact:
        for block in _read(sound, _UNKNOWN_FRAMES):
            frames += len(block)
            if listen:
                listen(block)
    if not is_exact:
        return frames
    # A truncated FLAC file keeps its original length in the header, so we read the last frame.
    # Damage in the middle is found during rendering.
    if sound.format == "FLAC":
        sound.seek(sound.frames - 1)
        if not len(sound.read(1)):
            raise UnreadableAudio(path, "it is truncated")
    return int(sound.frames)
