"""The suite's own audio step."""

from collections.abc import Iterator

import numpy as np

from earmark import plugin

RATE_HZ = 16_000
_CLICK_FRAMES = 480


class ClickTrack(plugin.Recipe):
    """Short beeps at a steady tempo. The samples follow from the fields alone."""

    STEP = "click-track/1"

    frames: int
    first_frame: int
    period_frames: int
    pitch_hz: int

    @property
    def shape(self) -> plugin.Shape:
        return plugin.Shape(RATE_HZ, 1, self.frames)

    def blocks(self, locations: plugin.Locations) -> Iterator[plugin.Block]:
        phases = 2 * np.pi * self.pitch_hz * np.arange(_CLICK_FRAMES) / RATE_HZ
        click = 0.3 * np.hanning(_CLICK_FRAMES) * np.sin(phases)
        samples = np.zeros(self.frames)
        for start in range(self.first_frame, self.frames - _CLICK_FRAMES, self.period_frames):
            samples[start : start + _CLICK_FRAMES] = click
        yield samples[:, np.newaxis]
