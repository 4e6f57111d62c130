"""Videos whose sound has gaps, and says by its pitch which second it belongs to."""

from fractions import Fraction

import av
import numpy as np

from tests.support.media import sine

RATE_HZ = 48_000


def pitch_hz(second):
    return 400 + 150 * second


def write_video(path, seconds, codec):
    """A picture from 0 s on, with sound in the given seconds only."""
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=5, width=32, height=32)
        audio = container.add_stream(codec, rate=RATE_HZ, layout="mono")
        blank = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
        for second in range(max(seconds) + 1):
            for picture in range(5):
                blank.pts = 5 * second + picture
                container.mux(video.encode(blank))
            if second in seconds:
                tone = sine(pitch_hz(second), 1, RATE_HZ)[np.newaxis].astype(np.float32)
                frame = av.AudioFrame.from_ndarray(tone, "flt", "mono")
                frame.sample_rate, frame.time_base = RATE_HZ, Fraction(1, RATE_HZ)
                frame.pts = second * RATE_HZ
                container.mux(audio.encode(frame))
        container.mux([*video.encode(None), *audio.encode(None)])
    return path
