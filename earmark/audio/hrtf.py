"""A measured head: what each ear receives from each direction, read from a SOFA file."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr
from numpy.typing import NDArray

from earmark.audio.geometry import Position
from earmark.audio.recipe import Effect, Locations
from earmark.audio.samples import Block, Shape, to_amplitude
from earmark.core.errors import InputError

KEMAR = Path(__file__).parent / "kemar" / "MIT_KEMAR_normal_pinna.sofa"

#: Longer responses hold a room, which would be heard on top of the simulated one.
LONGEST_RESPONSE_S = 0.05
_WIDEST_GAP_DEG = 10


@dataclass(frozen=True, eq=False)
class Head:
    #: Unit vectors, one row for each measurement.
    directions: NDArray[np.float64]
    #: Measurements by taps by ears, left first. No frequency from any direction gains over 0 dB.
    responses: NDArray[np.float32]

    def nearest(self, offsets_m: NDArray[Any]) -> NDArray[np.intp]:
        """For each row, the index of the measurement that is closest in direction."""
        lengths = np.sqrt((offsets_m**2).sum(axis=1, keepdims=True))
        indices: NDArray[np.intp] = self._tree.query(offsets_m / lengths)[1]
        return indices

    def substitute(self, position: Position) -> Position | None:
        """What would be heard instead, if the position lies outside the measured range."""
        wanted = np.array(position._replace(distance_m=1).offset_m)
        x, y, z = self.directions[np.argmin(((self.directions - wanted) ** 2).sum(axis=1))]
        nearest, heights = Position.at((x, y, z)), self.directions[:, 2]
        is_within = heights.min() - 1e-3 <= wanted[2] <= heights.max() + 1e-3
        if is_within and position.angle_to(nearest) <= _WIDEST_GAP_DEG:
            return None
        azimuth_deg, elevation_deg = round(nearest.azimuth_deg) % 360, round(nearest.elevation_deg)
        return Position(azimuth_deg, elevation_deg, position.distance_m)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.directions)


def read_head(path: Path, rate_hz: int) -> Head:
    try:
        return _read_head(path, rate_hz, path.stat().st_mtime_ns)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path of the SOFA file.") from None
    except (OSError, KeyError, ValueError, IndexError) as error:
        raise InputError(
            f"{path} is not a usable SOFA file ({error}). "
            "Give one of the convention SimpleFreeFieldHRIR."
        ) from error


@lru_cache(maxsize=4)
def _read_head(path: Path, rate_hz: int, _modified_ns: int) -> Head:
    import h5py

    with h5py.File(path, "r") as sofa:
        responses = np.array(sofa["Data.IR"], dtype=np.float64)
        if responses.ndim != 3 or responses.shape[1] != 2:
            raise ValueError("it does not hold two ears")
        if not (np.isfinite(responses).all() and responses.any()):
            raise ValueError("its responses are silent or not numbers")
        if "Data.Delay" in sofa:
            responses = _delayed(responses, np.array(sofa["Data.Delay"]))
        if "ReceiverPosition" in sofa:
            ears = _cartesian(sofa["ReceiverPosition"])
            responses = responses[:, ::-1] if ears[0, 1] < ears[1, 1] else responses
        measured_hz = float(np.ravel(sofa["Data.SamplingRate"])[0])
        sources = _cartesian(sofa["SourcePosition"])
    count, _, taps = responses.shape
    distances_m = np.sqrt((sources**2).sum(axis=1))
    if len(sources) != count or not distances_m.all():
        raise ValueError("it does not give a source position for each response")
    if not 0 < taps <= LONGEST_RESPONSE_S * measured_hz:
        raise ValueError(f"its responses last over {LONGEST_RESPONSE_S} s, so they hold a room")
    if measured_hz != rate_hz:
        responses = np.array([soxr.resample(pair.T, measured_hz, rate_hz).T for pair in responses])
    # Of a head that was measured at several distances, the far field is wanted.
    far = distances_m > 0.8 * distances_m.max()
    responses = responses[far] / np.abs(np.fft.rfft(responses[far])).max()
    return Head(
        sources[far] / distances_m[far, np.newaxis],
        np.ascontiguousarray(responses.transpose(0, 2, 1), dtype=np.float32),
    )


def _cartesian(variable: Any) -> NDArray[np.float64]:
    points = np.array(variable, dtype=np.float64)
    points = points[:, :, 0] if points.ndim == 3 else points
    if "spherical" not in str(variable.attrs.get("Type", "")).lower():
        return points
    # SOFA's azimuth runs counter-clockwise.
    return np.array([Position(-azimuth, *rest).offset_m for azimuth, *rest in points.tolist()])


def _delayed(responses: NDArray[Any], delays: NDArray[Any]) -> NDArray[Any]:
    """Minimum-phase sets keep the delay between the ears apart from the responses."""
    frames = np.broadcast_to(np.rint(delays - delays.min()).astype(int), responses.shape[:2])
    taps = responses.shape[2]
    shifted = np.zeros((*frames.shape, taps + frames.max()))
    np.put_along_axis(shifted, frames[..., np.newaxis] + np.arange(taps), responses, axis=2)
    return shifted


class Binaural(Effect):
    """A step whose output is what a head's two ears receive. It holds its clip in memory."""

    #: The digest of a SOFA file; None for KEMAR.
    head_digest: str | None = None
    #: For both ears alike.
    gain_db: float = 0

    @abstractmethod
    def at_ears(self, dry: Block, head: Head) -> Block:
        """At least `shape.frames` frames."""

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(channels=2)

    @property
    def files(self) -> tuple[str, ...]:
        return (self.head_digest,) if self.head_digest else ()

    def blocks(self, locations: Locations) -> Iterator[Block]:
        rate_hz, _, frames = self.shape
        head = read_head(locations[self.head_digest] if self.head_digest else KEMAR, rate_hz)
        yield self.at_ears(self.of.samples(locations), head)[:frames] * to_amplitude(self.gain_db)


def convolved(signal: Block, response: Block) -> Block:
    """The full convolution along the first axis. The other axes broadcast."""
    from scipy import fft

    frames = len(signal) + len(response) - 1
    size = fft.next_fast_len(frames, real=True)
    # Transposed, because transforms along the last axis are about twice as fast.
    first, second = (fft.rfft(each.T.astype(np.float32), size) for each in (signal, response))
    result: Block = fft.irfft(first * second, size).T[:frames]
    return result
