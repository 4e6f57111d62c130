"""Blocks of samples, and the ways in which they are stored."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

#: An array with the shape (frames, channels). Integers use the whole range of their type, and
#: floats run from -1 to 1. A block keeps the type of its source until a step needs arithmetic, so
#: joining recordings does not change any sample.
Block = NDArray[Any]

Encoding = Literal["pcm16", "pcm24", "pcm32", "float32", "float64"]

BLOCK_FRAMES = 1 << 17
BYTES_PER_SAMPLE: dict[Encoding, int] = {
    "pcm16": 2,
    "pcm24": 3,
    "pcm32": 4,
    "float32": 4,
    "float64": 8,
}


class Shape(NamedTuple):
    rate_hz: int
    channels: int
    frames: int

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate_hz


def to_frames(seconds: float, rate_hz: int) -> int:
    """Convert seconds to frames. All code uses this function, so that it rounds in the same way."""
    return round(seconds * rate_hz)


def to_amplitude(level_db: float) -> float:
    return float(10 ** (level_db / 20))


def as_float(block: Block) -> Block:
    if block.dtype.kind == "f":
        return block
    return np.multiply(block, -1 / np.iinfo(block.dtype).min, dtype=np.float32)


def encode(block: Block, encoding: Encoding) -> tuple[bytes, int]:
    """Return the block as little-endian interleaved bytes, and the number of clipped samples."""
    width = BYTES_PER_SAMPLE[encoding]
    if encoding in ("float32", "float64"):
        if block.dtype.kind == "i":
            block = block / -float(np.iinfo(block.dtype).min)
        return block.astype(f"<f{width}", copy=False).tobytes(), 0
    if block.dtype == np.int16 and encoding == "pcm16":
        return block.astype("<i2", copy=False).tobytes(), 0
    integers, clipped = _quantise(block, bits=8 * width)
    if encoding == "pcm24":
        return integers.astype("<i4").reshape(-1, 1).view(np.uint8)[:, :3].tobytes(), clipped
    return integers.astype(f"<i{width}").tobytes(), clipped


def _quantise(block: Block, bits: int) -> tuple[Block, int]:
    full_scale = 2 ** (bits - 1)
    block_scale = 1 if block.dtype.kind == "f" else -float(np.iinfo(block.dtype).min)
    precision = np.float32 if bits == 16 and block.dtype == np.float32 else np.float64
    scaled = np.multiply(block, full_scale / block_scale, dtype=precision, order="C")
    np.rint(scaled, out=scaled)
    # A sample of exactly 1.0 is lowered by one step. We count that as rounding, not as clipping.
    clipped = int(np.count_nonzero(np.abs(scaled) > full_scale))
    return np.clip(scaled, -full_scale, full_scale - 1, out=scaled), clipped


class BlockCursor:
    """Takes exact numbers of frames from a stream of blocks of any size."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = iter(blocks)
        self._rest: Block | None = None

    def take(self, frames: int) -> Iterator[Block]:
        """Yield the next `frames` frames, or as many as are left."""
        while frames > 0:
            block = next(self._blocks, None) if self._rest is None else self._rest
            if block is None:
                return
            self._rest = block[frames:] if len(block) > frames else None
            if len(block):
                yield block[:frames]
            frames -= len(block)

    def take_as_float(self, frames: int) -> Block:
        return np.concatenate([as_float(block) for block in self.take(frames)])

    def skip(self, frames: int) -> None:
        for _ in self.take(frames):
            pass
