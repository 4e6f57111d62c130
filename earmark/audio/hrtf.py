"""Head-related transfer functions (HRTFs), read from a SOFA file.

They describe what each ear receives from each direction.
"""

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
from earmark.audio.source_locations import check_unchanged
from earmark.core.errors import InputError

KEMAR = Path(__file__).parent / "kemar" / "MIT_KEMAR_normal_pinna.sofa"

#: A longer response includes the reverberation of a real room, which would be added to the
#: simulated room.
LONGEST_RESPONSE_S = 0.05
_WIDEST_GAP_DEG = 10


@dataclass(frozen=True, eq=False)
class Head:
    #: Unit vectors, one row for each measurement.
    directions: NDArray[np.float64]
    #: The shape is (measurements, taps, ears), with the left ear first. The responses are scaled so
    #: that no frequency from any direction has a gain above 0 dB.
    responses: NDArray[np.float32]

    def nearest(self, offsets_m: NDArray[Any]) -> NDArray[np.intp]:
        """Return, for each row, the index of the measurement with the closest direction."""
        lengths = np.sqrt((offsets_m**2).sum(axis=1, keepdims=True))
        indices: NDArray[np.intp] = self._tree.query(offsets_m / lengths)[1]
        return indices

    def substitute(self, position: Position) -> Position | None:
        """If the position is outside the measured range, return the nearest measured position."""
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
            f"{path} is not a usable SOFA file ({error}). Use a file that follows the convention "
            "SimpleFreeFieldHRIR."
        ) from error


@lru_cache(maxsize=4)
def _read_head(path: Path, rate_hz: int, _modified_ns: int) -> Head:
    import h5py

    with h5py.File(path, "r") as sofa:
        responses = np.array(sofa["Data.IR"], dtype=np.float64)
        if responses.ndim != 3 or responses.shape[1] != 2:
            raise ValueError("it does not have responses for two ears")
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
        raise ValueError(f"its responses last over {LONGEST_RESPONSE_S} s, so they include a room")
    if measured_hz != rate_hz:
        responses = np.array([soxr.resample(pair.T, measured_hz, rate_hz).T for pair in responses])
    # If the head was measured at several distances, we use only the far-field measurements.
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
    """Add the delay between the ears, which minimum-phase sets store separately."""
    frames = np.broadcast_to(np.rint(delays - delays.min()).astype(int), responses.shape[:2])
    taps = responses.shape[2]
    shifted = np.zeros((*frames.shape, taps + frames.max()))
    np.put_along_axis(shifted, frames[..., np.newaxis] + np.arange(taps), responses, axis=2)
    return shifted


class Binaural(Effect):
    """A step that outputs the signals at the two ears. It keeps the whole clip in memory."""

    #: The digest of a SOFA file. None selects the built-in KEMAR head.
    head_digest: str | None = None
    #: The same gain is applied to both ears.
    gain_db: float = 0

    @abstractmethod
    def at_ears(self, dry: Block, head: Head) -> Block:
        """Return the signals at the two ears, with at least `shape.frames` frames."""

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(channels=2)

    @property
    def files(self) -> tuple[str, ...]:
        return (self.head_digest,) if self.head_digest else ()

    def blocks(self, locations: Locations) -> Iterator[Block]:
        rate_hz, _, frames = self.shape
        head = read_head(locations[self.head_digest] if self.head_digest else KEMAR, rate_hz)
        if self.head_digest:
            check_unchanged(locations[self.head_digest], self.head_digest)
        yield self.at_ears(self.of.samples(locations), head)[:frames] * to_amplitude(self.gain_db)


def convolved(signal: Block, response: Block) -> Block:
    """Return the full convolution along the first axis. The other axes are broadcast."""
    from scipy import fft

    frames = len(signal) + len(response) - 1
    size = fft.next_fast_len(frames, real=True)
    # We transpose, because FFTs along the last axis are about twice as fast.
    first, second = (fft.rfft(each.T.astype(np.float32), size) for each in (signal, response))
    result: Block = fft.irfft(first * second, size).T[:frames]
    return result
