"""Recipe steps that change only the speed, or only the pitch."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import soxr
from pydantic import Field

from earmark.audio.recipe import Effect, Locations
from earmark.audio.samples import Block, Shape


class Tempo(Effect):
    STEP = "tempo/1"

    #: A factor above 1 makes the clip faster.
    factor: float = Field(ge=0.5, le=2)

    @property
    def shape(self) -> Shape:
        return self.of.shape._replace(frames=max(1, round(self.of.shape.frames / self.factor)))

    def blocks(self, locations: Locations) -> Iterator[Block]:
        rate_hz, _, frames = self.shape
        yield _stretched(self.of.samples(locations), rate_hz, self.factor)[:frames]


class Pitch(Effect):
    STEP = "pitch/1"

    semitones: float = Field(ge=-12, le=12)

    def blocks(self, locations: Locations) -> Iterator[Block]:
        rate_hz, _, frames = self.shape
        ratio = 2 ** (self.semitones / 12)
        stretched = _stretched(self.of.samples(locations), rate_hz, 1 / ratio)
        yield soxr.resample(stretched, rate_hz * ratio, rate_hz)[:frames]


def _stretched(samples: Block, rate_hz: int, factor: float) -> Block:
    """Stretch with FFmpeg's overlap-add filter, which keeps attacks sharp.

    The result ends in silence, and the caller cuts it to length.
    """
    import av

    def stretched_channel(channel: Block) -> Block:
        padded = np.pad(channel.astype(np.float32), (0, rate_hz))
        frame = av.AudioFrame.from_ndarray(padded[np.newaxis], format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate_hz, 0
        graph = av.filter.Graph()
        source = graph.add_abuffer(
            sample_rate=rate_hz, format="flt", layout="mono", time_base=Fraction(1, rate_hz)
        )
        graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink"))
        graph.configure()
        graph.push(frame)
        graph.push(None)
        pieces = []
        while True:
            try:
                pieces.append(graph.pull().to_ndarray()[0])
            except av.EOFError:
                return np.concatenate(pieces)

    channels = [stretched_channel(channel) for channel in samples.T]
    return np.stack([each[: min(map(len, channels))] for each in channels], axis=1)
