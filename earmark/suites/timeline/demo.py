"""The demo's recordings: tones over faint noise, with labels as Audacity saves them."""

import random
from pathlib import Path

from earmark import plugin

_RATE_HZ = 8000
_RECORDINGS, _LENGTH_S = 4, 220
#: Each sound's frequency, and its usual length in seconds.
_SOUNDS = {"beep": (1800, 0.6), "chime": (880, 1.5), "horn": (330, 3), "hum": (110, 5)}


def _write_recordings(folder: Path) -> None:
    for number in range(_RECORDINGS):
        generator, lines = random.Random(number), []
        noise = plugin.Noise(
            rate_hz=_RATE_HZ, frames=_LENGTH_S * _RATE_HZ, rms_dbfs=-50, seed=number
        )
        layers = [plugin.Layer(of=noise)]
        for label, (frequency_hz, usual_s) in _SOUNDS.items():
            start_s = generator.uniform(0, 20)
            while (end_s := start_s + usual_s * generator.uniform(0.6, 1.6)) < _LENGTH_S:
                layers.append(_event(frequency_hz, start_s, end_s))
                lines.append(f"{start_s:.3f}\t{end_s:.3f}\t{label}\n")
                start_s = end_s + 2 + generator.expovariate(1 / 16)
        path = folder / "recordings" / f"take-{number + 1}.wav"
        plugin.render(plugin.Mix(layers=layers), path)
        path.with_suffix(".txt").write_text("".join(lines), encoding="utf-8")


def _event(frequency_hz: float, start_s: float, end_s: float) -> plugin.Layer:
    frames, edge = round((end_s - start_s) * _RATE_HZ), _RATE_HZ // 50
    tone = plugin.Tone(rate_hz=_RATE_HZ, frames=frames, frequency_hz=frequency_hz, peak_dbfs=-18)
    faded = plugin.Fade(of=tone, in_frames=edge, out_frames=edge)
    return plugin.Layer(of=faded, start_frame=round(start_s * _RATE_HZ))


DEMO = plugin.Demo(plugin.shipped_manifest("demo-timeline.yaml"), write_sources=_write_recordings)
