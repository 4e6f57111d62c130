"""Something to try the package on: run it to write `takes/`; `listen` is a model."""

from pathlib import Path

import numpy as np
import soundfile

RATE_HZ = 16000


def write_takes(folder):
    folder.mkdir()
    time_s = np.arange(RATE_HZ // 2) / RATE_HZ
    for label, pitch_hz in {"ping": 900, "thud": 90}.items():
        for take in range(6):
            tone = np.sin(2 * np.pi * pitch_hz * (1 + take / 10) * time_s)
            soundfile.write(
                folder / f"{label}_{take}.wav", tone * np.exp(-14 * time_s) / 2, RATE_HZ
            )


def listen(prompt):
    """Counts the times that the sound grows loud."""
    samples, rate_hz = soundfile.read(prompt.audio[0].path)
    is_loud = np.abs(samples).reshape(-1, rate_hz // 20).max(axis=1) > 0.1
    return str(np.sum(np.diff(is_loud.astype(int), prepend=0) == 1))


if __name__ == "__main__":
    write_takes(Path("takes"))
