"""The recipe step that sends a clip through a lossy codec and back."""

import io
from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
import soxr
from pydantic import PositiveInt, model_validator

from earmark.audio.recipe import Effect, Locations
from earmark.audio.samples import Block

#: The bit rates that MP3 offers at each sample rate. LAME would silently replace any other.
_LOW_MP3_KBPS = (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)
_HIGH_MP3_KBPS = (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MP3_KBPS_AT_HZ = {
    **dict.fromkeys((16000, 22050, 24000), _LOW_MP3_KBPS),
    **dict.fromkeys((32000, 44100, 48000), _HIGH_MP3_KBPS),
}
MP3_KBPS = tuple(sorted({*_LOW_MP3_KBPS, *_HIGH_MP3_KBPS}))
OPUS_KBPS = range(6, 257)
_OPUS_RATE_HZ = 48000


class Coded(Effect):
    """Encodes at a constant bit rate and decodes again. The clip keeps its shape and timing."""

    STEP = "coded/1"

    codec: Literal["mp3", "opus"]
    kbps: PositiveInt

    @model_validator(mode="after")
    def _can_be_encoded(self) -> Self:
        if self.shape.channels > 2:
            raise ValueError(f"{self.codec} is used here for one or two channels only")
        if self.kbps not in (MP3_KBPS if self.codec == "mp3" else OPUS_KBPS):
            raise ValueError(f"{self.codec} has no bit rate of {self.kbps} kbit/s")
        return self

    def blocks(self, locations: Locations) -> Iterator[Block]:
        (rate_hz, _, frames), codec_hz = self.shape, self._codec_rate_hz()
        samples = soxr.resample(self.of.samples(locations).astype(np.float32), rate_hz, codec_hz)
        decoded = soxr.resample(self._decoded(self._encoded(samples, codec_hz)), codec_hz, rate_hz)
        yield np.pad(decoded[:frames], ((0, max(0, frames - len(decoded))), (0, 0)))

    def _codec_rate_hz(self) -> int:
        if self.codec == "opus":
            return _OPUS_RATE_HZ
        offered = [hz for hz, kbps in _MP3_KBPS_AT_HZ.items() if self.kbps in kbps]
        return next((hz for hz in offered if hz >= self.shape.rate_hz), offered[-1])

    def _encoded(self, samples: Block, rate_hz: int) -> bytes:
        import av

        layout, buffer = "mono" if samples.shape[1] == 1 else "stereo", io.BytesIO()
        # Both containers record the encoder's delay, so the decoder removes it.
        with av.open(buffer, "w", "mp3" if self.codec == "mp3" else "ogg") as container:
            if self.codec == "mp3":
                stream = container.add_stream("libmp3lame", rate_hz, layout=layout)
            else:
                stream = container.add_stream("libopus", rate_hz, {"vbr": "off"}, layout=layout)
            assert isinstance(stream, av.AudioStream)
            stream.bit_rate = 1000 * self.kbps
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples.T), "fltp", layout)
            frame.sample_rate, frame.pts = rate_hz, 0
            container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return buffer.getvalue()

    def _decoded(self, content: bytes) -> Block:
        import av

        with av.open(io.BytesIO(content), "r") as container:
            planes = [frame.to_ndarray() for frame in container.decode(audio=0)]
        return np.ascontiguousarray(np.concatenate(planes, axis=1).T)
