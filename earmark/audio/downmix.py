"""How to mix a recording down, in the cases where the mean of its channels would be wrong."""

from functools import cache

import numpy as np

from earmark.audio.samples import Block, as_float
from earmark.core.records import Record

#: A row for each channel of the result, with a gain for each channel of the recording.
Gains = tuple[tuple[float, ...], ...]

_LAYOUTS = {1: "mono", 2: "stereo", 6: "5.1"}
#: What players assume about six channels without names. Four or eight are often microphones.
_USUAL_SPEAKERS = {6: ("FL", "FR", "FC", "LFE", "BL", "BR")}
_FFMPEG_ORDER = ("FL", "FR", "FC", "LFE", "BL", "BR", "FLC", "FRC", "BC", "SL", "SR")

_WINDOW_FRAMES = 1 << 14
# Whether channels cancel shows in any subset of the frames. A prime step follows no musical pitch.
_FRAME_STEP = 7
_CANCELLED_POWER = 10 ** (-15 / 10)
_SILENT_POWER = 10 ** (-70 / 10)


class ChannelFacts(Record):
    """What is known about the channels of a source file."""

    #: FFmpeg's name for each channel of surround sound, such as "FL" and "LFE".
    speakers: tuple[str, ...] = ()
    #: The start and end frame of each stretch in which the mean of the channels is nearly silent.
    cancelling: tuple[tuple[int, int], ...] = ()

    def cancel_in(self, start_frame: int, frames: int, rate_hz: int) -> bool:
        """Whether the channels cancel for a second of this range, or for half of a short one."""
        end_frame = start_frame + frames
        overlaps = (min(end, end_frame) - max(start, start_frame) for start, end in self.cancelling)
        return sum(max(0, overlap) for overlap in overlaps) >= min(rate_hz, frames / 2)


class CancellationFinder:
    """Finds the stretches in which the channels cancel. Give `listen` every block in order."""

    def __init__(self) -> None:
        self._stretches: list[tuple[int, int]] = []
        self._position = 0
        self._may_start_at = 0

    @property
    def stretches(self) -> tuple[tuple[int, int], ...]:
        return tuple(self._stretches)

    def listen(self, block: Block) -> None:
        for offset in range(0, len(block), _WINDOW_FRAMES):
            window = block[offset : offset + _WINDOW_FRAMES]
            self._position += len(window)
            channels = as_float(np.ascontiguousarray(window[::_FRAME_STEP].T))
            if (power := _power(channels.ravel())) < _SILENT_POWER:
                continue  # A pause belongs to the stretch that follows it.
            if _power(channels.sum(axis=0)) / len(channels) ** 2 < power * _CANCELLED_POWER:
                start = self._may_start_at
                if self._stretches and self._stretches[-1][1] == start:
                    start = self._stretches.pop()[0]
                self._stretches.append((start, self._position))
            self._may_start_at = self._position


def _power(samples: Block) -> float:
    return float(np.einsum("i,i", samples, samples)) / len(samples)


@cache
def surround_gains(speakers: tuple[str, ...], before: int, after: int) -> Gains | None:
    """FFmpeg's downmix from `before` channels to `after`. None if their mean is right or the best.

    The gains are scaled so that the mix cannot clip.
    """
    speakers = speakers or _USUAL_SPEAKERS.get(before, ())
    is_known = bool(speakers) and set(speakers) <= set(_FFMPEG_ORDER)
    if not is_known or after >= before or after not in _LAYOUTS:
        return None
    if after == 1 and "LFE" not in speakers:
        return None
    from earmark.audio.ffmpeg import downmix_gains

    ordered = tuple(sorted(speakers, key=_FFMPEG_ORDER.index))
    gains = downmix_gains(ordered, _LAYOUTS[after])[:, list(map(ordered.index, speakers))]
    scaled = gains.astype(float) / max(1, np.abs(gains).sum(axis=1).max())
    return tuple(map(tuple, (np.trunc(scaled * 10_000) / 10_000).tolist()))
