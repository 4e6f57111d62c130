"""Files in the formats that only FFmpeg writes, made through PyAV."""

import av
import numpy as np


def sine(frequency_hz, duration_s, rate_hz, amplitude=0.5):
    return amplitude * np.sin(2 * np.pi * frequency_hz * np.arange(duration_s * rate_hz) / rate_hz)


def strongest_frequency_hz(samples, rate_hz):
    return np.argmax(np.abs(np.fft.rfft(samples))) * rate_hz / len(samples)


def write_media(path, samples, rate_hz, codec, video_codec=None, **options):
    """Encode mono floats, beside a blank picture each second if `video_codec` is given."""
    with av.open(str(path), "w", options=options) as container:
        audio = container.add_stream(codec, rate=rate_hz, layout="mono")
        if video_codec:
            video = container.add_stream(video_codec, rate=1, width=32, height=32)
            blank = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            for second in range(len(samples) // rate_hz):
                blank.pts = second
                container.mux(video.encode(blank))
            container.mux(video.encode(None))
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = rate_hz, 0
        container.mux(audio.encode(frame))
        container.mux(audio.encode(None))
    return path
