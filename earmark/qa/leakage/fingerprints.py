"""Fingerprints made of spectrogram peaks, which survive gain, resampling and lossy coding."""

import base64
import hashlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from earmark.audio.decode import decode
from earmark.audio.samples import Block, as_float
from earmark.qa.files import AudioFile

#: Raise this when a change alters any peak.
FINGERPRINTS = "fingerprints/1"

#: The peaks in order of time. Each is its time step, shifted left by eight bits, plus its frequency
#: bin.
Peaks = NDArray[np.uint32]

_RATE_HZ = 8000
_WINDOW_FRAMES, _HOP_FRAMES = 512, 128
STEP_S = _HOP_FRAMES / _RATE_HZ
_LOWEST_BIN, _HIGHEST_BIN = 4, 230  # 60 to 3,600 Hz, which telephone audio still contains
_STEPS_AROUND, _BINS_AROUND = 6, 8
_STEPS_PER_CHUNK = 2048
#: A peak is kept only if it is among the strongest within about one second.
_NEIGHBOURS, _MAX_STRONGER_NEIGHBOURS = 24, 24
_MIN_MAGNITUDE = 2e-3  # a sine at -96 dBFS
_TAPER = np.hanning(_WINDOW_FRAMES).astype(np.float32)
_TILT = np.sqrt(np.arange(_WINDOW_FRAMES // 2 + 1, dtype=np.float32))[_LOWEST_BIN:_HIGHEST_BIN]

#: Each peak forms one landmark with each of these pairs of following peaks.
_TRIPLES = ((1, 2), (1, 3), (2, 3))
_LONGEST_TRIPLE_STEPS = 128
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Fingerprint(NamedTuple):
    #: The digest of the decoded samples, which is the same for a WAV file and its FLAC copy.
    samples_sha256: str
    encoded_peaks: str

    @property
    def peaks(self) -> Peaks:
        return np.frombuffer(base64.b64decode(self.encoded_peaks), "<u4")


def fingerprint_file(file: AudioFile) -> Fingerprint:
    """Compute a file's fingerprint. Raises UnreadableAudio if it cannot be decoded."""
    digest = hashlib.sha256(f"{file.shape}".encode())

    def waves() -> Iterator[Block]:
        resampler = soxr.ResampleStream(file.shape.rate_hz, _RATE_HZ, 1, quality="LQ")
        for stored in decode(file.path, 0, file.shape.frames):
            block = np.ascontiguousarray(as_float(stored), np.float32)
            digest.update(block.data)
            yield resampler.resample_chunk(sum(block.T[1:], block.T[0]) / file.shape.channels)
        yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)

    places, strengths = map(np.concatenate, zip(*_local_maxima(waves()), strict=True))
    peaks = places[_is_among_the_strongest(strengths)].astype("<u4")
    return Fingerprint(digest.hexdigest(), base64.b64encode(peaks.tobytes()).decode())


def _local_maxima(waves: Iterator[Block]) -> Iterator[tuple[Block, Block]]:
    """Find the peaks chunk by chunk.

    The chunks overlap, so their edges do not affect the result.
    """
    margin_frames = _STEPS_AROUND * _HOP_FRAMES
    chunk_frames = _STEPS_PER_CHUNK * _HOP_FRAMES
    needed_frames = chunk_frames + 2 * margin_frames + _WINDOW_FRAMES - _HOP_FRAMES
    pending, first_step = np.zeros(margin_frames, np.float32), 0
    for wave in waves:
        pending = np.concatenate([pending, wave])
        while len(pending) >= needed_frames:
            yield _maxima_in(pending[:needed_frames], first_step)
            pending, first_step = pending[chunk_frames:], first_step + _STEPS_PER_CHUNK
    yield _maxima_in(np.pad(pending, (0, margin_frames + _WINDOW_FRAMES)), first_step)


def _maxima_in(wave: Block, first_step: int) -> tuple[Block, Block]:
    from scipy import fft

    windows = sliding_window_view(wave, _WINDOW_FRAMES)[::_HOP_FRAMES] * _TAPER
    levels = np.abs(fft.rfft(windows)[:, _LOWEST_BIN:_HIGHEST_BIN])
    tilted = levels * _TILT
    highest = _running_maximum(tilted, _STEPS_AROUND)
    highest = _running_maximum(np.pad(highest, ((0, 0), (_BINS_AROUND,) * 2)).T, _BINS_AROUND).T
    inner = slice(_STEPS_AROUND, -_STEPS_AROUND)
    steps, bins = np.nonzero((tilted[inner] == highest) & (levels[inner] > _MIN_MAGNITUDE))
    return (steps + first_step) << 8 | bins, highest[steps, bins]


def _running_maximum(rows: Block, reach: int) -> Block:
    """Return the maximum of every `2 * reach + 1` consecutive rows.

    This is several times faster than SciPy's maximum filter.
    """
    covered, wanted = 1, 2 * reach + 1
    while covered < wanted:
        shift = min(covered, wanted - covered)
        rows, covered = np.maximum(rows[shift:], rows[:-shift]), covered + shift
    return rows


def _is_among_the_strongest(strengths: Block) -> Block:
    """Select the strongest peaks, because a codec moves faint peaks first."""
    neighbours = sliding_window_view(
        np.pad(strengths, (_NEIGHBOURS, _NEIGHBOURS + 1)), 2 * _NEIGHBOURS + 1
    )[:-1]
    stronger: Block = np.count_nonzero(neighbours > strengths[:, np.newaxis], axis=1)
    return stronger < _MAX_STRONGER_NEIGHBOURS


def most_landmarks(peaks: Peaks) -> int:
    return len(_TRIPLES) * len(peaks)


def landmarks(peaks: Peaks) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Return a 32-bit hash of each triple of nearby peaks, and the step of its first peak.

    Pairs of peaks would be more robust. But they have so few possible values that a search through
    hundreds of hours would compare nearly every recording with every other.
    """
    steps, bins = (peaks >> 8).astype(np.int64), (peaks & 255).astype(np.int64)
    codes, anchors = [], []
    for near, far in _TRIPLES:
        first = np.arange(len(peaks) - far)
        first = first[steps[first + far] - steps[first] < _LONGEST_TRIPLE_STEPS]
        code = bins[first]
        for other in (first + near, first + far):
            code = code << 16 | bins[other] << 8 | (steps[other] - steps[first]) >> 1
        codes.append(code)
        anchors.append(steps[first])
    hashes: Block = np.concatenate(codes).astype(np.uint64) * _HASH_MULTIPLIER >> 32
    return hashes, np.concatenate(anchors)
