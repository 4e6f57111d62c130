"""Convert first-order ambisonics (W, Y, Z, X with SN3D gains) to binaural audio."""

from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import model_validator

from earmark.audio.hrtf import Binaural, Head, convolved
from earmark.audio.samples import Block

# Above this frequency, first-order ambisonics cannot match the phase of the head's responses.
# Trying to match it would spoil the level difference between the ears.
_PHASE_LIMIT_HZ = 1200
_REGULARISATION = 1e-3


class FromAmbisonics(Binaural):
    """Decodes by magnitude least squares. The head faces the front of the microphone array."""

    STEP = "ambisonics/1"

    @model_validator(mode="after")
    def _is_first_order(self) -> Self:
        if (channels := self.of.shape.channels) != 4:
            raise ValueError(f"first-order ambisonics has 4 channels, not {channels}")
        return self

    def at_ears(self, dry: Block, head: Head) -> Block:
        ears: Block = convolved(dry[:, :, np.newaxis], _filters(head, self.shape.rate_hz)).sum(1)
        return ears


@lru_cache(maxsize=4)
def _filters(head: Head, rate_hz: int) -> Block:
    """Return the decoding filters, with the shape (taps, ambisonic channels, ears)."""
    x, y, z = head.directions.T
    encoder = np.stack([np.ones_like(x), y, z, x], axis=1)
    gram = np.einsum("da,db->ab", encoder, encoder) + _REGULARISATION * len(x) * np.eye(4)
    fit = np.einsum("ab,db->ad", np.linalg.inv(gram), encoder)
    taps = 2 * head.responses.shape[1]
    spectra = np.fft.rfft(head.responses.astype(np.float64), taps, axis=1)
    # Each bin continues the phase of the previous bin at the head's own delay. This keeps the
    # filter causal.
    advance = np.exp(-2j * np.pi * np.median(np.abs(head.responses).argmax(axis=1)) / taps)
    bins: list[Block] = []
    for index, target in enumerate(spectra.transpose(1, 0, 2)):
        if index * rate_hz / taps > _PHASE_LIMIT_HZ:
            phase = np.angle(np.einsum("da,ae->de", encoder, bins[-1]))
            target = np.abs(target) * np.exp(1j * phase) * advance
        bins.append(np.einsum("ad,de->ae", fit, target))
    return np.fft.irfft(np.array(bins), taps, axis=0)
